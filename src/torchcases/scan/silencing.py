"""The findings that a project has chosen not to see: by a comment, or in pyproject.toml."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from torchcases.errors import suggest
from torchcases.model.case import CheckId
from torchcases.model.table import Table
from torchcases.scan.features import FEATURES
from torchcases.scan.sources import Source, place_in_file
from torchcases.util.files import decode_loosely, read_bytes

EVERY_CASE = "*"
_SECTION = "tool.torchcases.scan"
_COMMENT = re.compile(r"torchcases:\s*ignore(?![\w-])\s*(?P<rest>[^#]*)")
_NAMES = re.compile(r"\[(([^\[\]]|\[[^\[\]]*\])*)")


@dataclass(frozen=True)
class ScanSettings:
    """[tool.torchcases.scan]. Its patterns are relative to `folder`."""

    folder: Path = Path("/")
    exclude: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    per_file: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    unused: tuple[str, ...] = ()  # features

    def excludes(self, path: Path) -> bool:
        return any(self._covers(pattern, path) for pattern in self.exclude)

    def ignored_in(self, path: Path) -> set[str]:
        own = (names for pattern, names in self.per_file.items() if self._covers(pattern, path))
        return set(self.ignore).union(*own)

    def _covers(self, pattern: str, path: Path) -> bool:
        """A pattern covers all that is in a folder. Without a slash, it holds at any depth."""
        relative = Path(os.path.relpath(path, self.folder))
        names = [str(relative), *map(str, relative.parents[:-1])]
        if "/" not in pattern.rstrip("/"):
            names += relative.parts
        return any(fnmatchcase(name, os.path.normpath(pattern).lstrip("/")) for name in names)


class ScanSettingsFinder:
    """A file's settings are in the nearest pyproject.toml above it that has any."""

    def __init__(self, cases: Collection[str]) -> None:
        self._cases = cases
        self._by_folder: dict[Path, ScanSettings] = {}

    def of(self, path: Path) -> ScanSettings:
        """Raises FileError."""
        folder = Path(os.path.abspath(path)).parent
        if folder not in self._by_folder:
            own = self._read(folder / "pyproject.toml")
            is_top = folder == folder.parent
            self._by_folder[folder] = own or (ScanSettings() if is_top else self.of(folder))
        return self._by_folder[folder]

    def _read(self, path: Path) -> ScanSettings | None:
        text = decode_loosely(read_bytes(path)) if os.path.isfile(path) else ""
        if "torchcases" not in text:  # another project's file, or a template, need not be valid
            return None
        table = Table.parse(text, path)
        for key in _SECTION.split("."):
            if key not in table.data:
                return None
            table = table.table(key, "{ ... }")
        table = Table(table.data, path, text, (_SECTION, 0))
        table.allow(["exclude", "ignore", "per-file-ignores", "unused"])
        per_file = {}
        if "per-file-ignores" in table.data:
            files = table.table("per-file-ignores", '{ "train.py" = ["clamp_grad_boundary"] }')
            per_file = {pattern: self._names(files, pattern) for pattern in files.data}
        exclude, unused = table.strings("exclude"), table.strings("unused", FEATURES)
        return ScanSettings(path.parent, exclude, self._names(table, "ignore"), per_file, unused)

    def _names(self, table: Table, key: str) -> tuple[str, ...]:
        for name in table.strings(key):
            if problem := _unknown(name, self._cases):
                table.fail(key, problem)
        return table.strings(key)


def read_comments(
    source: Source, cases: Collection[str]
) -> tuple[Mapping[int, set[str]], list[tuple[str, str]]]:
    """The names that comments give, by line; and the place and the problem of each bad one.

    A comment on a line of its own is for the next.
    """
    found: dict[int, set[str]] = defaultdict(set)
    problems = []
    for line, text, is_alone in source.comments("torchcases:"):
        for comment in _COMMENT.finditer(text):
            names = _names_in(comment["rest"].strip())
            found[line + 1 if is_alone else line].update(names)
            own = [_unknown(name, cases) for name in names] or ["write ignore[NAME]."]
            place = place_in_file(*source.locate(line))
            problems += [(place, problem) for problem in own if problem]
    return found, problems


def _names_in(text: str) -> list[str]:
    """Text without brackets gives none: `ignore NAME` is not meant to silence every case."""
    if not text:
        return [EVERY_CASE]
    bracketed = _NAMES.match(text)
    names = (name.strip(" \"'") for name in bracketed[1].split(",")) if bracketed else ()
    return list(filter(None, names))


def _unknown(name: str, cases: Collection[str]) -> str:
    if name == EVERY_CASE or CheckId.named(name).case in cases:
        return ""
    remedy = suggest(name, cases) or " `torchcases list` shows them."
    return f"there is no case named {name!r}.{remedy}"
