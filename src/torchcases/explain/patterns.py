"""The matcher's patterns and tables, which are kept as data in patterns.toml."""

import re
import tomllib
from importlib.resources import files
from types import SimpleNamespace
from typing import Any


def read_data(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text("utf-8"))


TABLES = read_data("patterns.toml")
SENTENCES: dict[str, str] = TABLES["sentences"]
K = SimpleNamespace(**TABLES["constants"])  # named as in the site's JavaScript


def regex(source: str) -> re.Pattern[str]:
    """With the ASCII meaning of a word and a digit, since that is JavaScript's."""
    return re.compile(source, re.ASCII)


def pattern(name: str) -> re.Pattern[str]:
    return regex("|".join(TABLES["patterns"][name]))
