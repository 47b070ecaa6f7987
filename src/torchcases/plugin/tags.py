"""Refusing a misspelt tag, in --tag or in -m."""

import re
from pathlib import Path

import pytest

from torchcases.model.load import case_folders, is_case_folder, load_corpus
from torchcases.model.shard import known_tags, refuse_misspelt

_OPERATORS = ("and", "or", "not")


def check_tags(config: pytest.Config) -> None:
    """Raises UsageError. A tag is right if a case beside the chosen ones has it."""
    marks = [
        word for word in re.findall(r"[^\s()]+", config.option.markexpr) if word not in _OPERATORS
    ]
    if len(config.option.tag) < 2 and len(marks) < 2:
        return
    roots = {_root_of(Path(argument.partition("::")[0]).resolve()) for argument in config.args}
    folders = [folder for root in roots if root.is_dir() for folder in case_folders(root)]
    tags = known_tags(load_corpus(folders).cases)
    refuse_misspelt(config.option.tag, tags)
    if not tags.isdisjoint(marks):
        registered = {re.split(r"[:(]", line)[0].strip() for line in config.getini("markers")}
        refuse_misspelt(marks, tags | registered)


def _root_of(path: Path) -> Path:
    folder = path if path.is_dir() else path.parent
    return folder.parent if is_case_folder(folder) else folder
