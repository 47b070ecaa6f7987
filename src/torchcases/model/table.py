"""Typed access to a TOML table, with errors that give the file, the line and the remedy."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from torchcases.errors import FileError, suggest
from torchcases.model.versions import TorchVersion, parse_version

# Strings and comments, so that the lines inside a string are not taken for headers or keys.
_TOKENS = re.compile(
    r'''"""(?:\\[\s\S]|[^\\])*?"{3,5}|"(?:\\.|[^"\\\n])*"'''
    r"""|'''[\s\S]*?'{3,5}|'[^'\n]*'|#.*"""
)


@dataclass(frozen=True, repr=False)
class _Decimal:
    """An unquoted decimal as it was typed, since as a float 2.10 is 2.1."""

    text: str

    def __repr__(self) -> str:
        return self.text


def find_line(text: str, key: str, section: tuple[str, int] | None = None) -> int | None:
    """The line that sets `key`, at the top or in the nth `[[section]]`; else the header's line."""
    here: tuple[str, int] | None = None
    seen: dict[str, int] = {}
    header = None
    text = _TOKENS.sub(lambda token: token[0].replace("\n", "\n#"), text)
    for number, line in enumerate(text.split("\n"), 1):
        if opened := re.match(r"\s*\[\[?\s*\"?([\w.-]+)\"?\s*\]", line):
            seen[opened[1]] = seen.get(opened[1], -1) + 1
            here = opened[1], seen[opened[1]]
            if section is None and opened[1] == key:
                return number
            header = number if here == section else header
        elif here == section and re.match(rf"""\s*["']?{re.escape(key)}["']?\s*=""", line):
            return number
    return header


@dataclass(frozen=True)
class Table:
    data: dict[str, Any]
    path: Path
    text: str
    section: tuple[str, int] | None = None
    parent_key: str = ""

    @classmethod
    def parse(cls, text: str, path: Path) -> Table:
        try:
            return cls(tomllib.loads(text, parse_float=_Decimal), path, text)
        except (ValueError, RecursionError) as error:
            where = re.search(r" \(at line (\d+), column \d+\)", str(error))
            line = int(where[1]) if where else None
            cause = str(error).replace(where[0], "") if where else str(error)
            remedy = _syntax_remedy(text.split("\n")[line - 1] if line else "")
            raise FileError(path, f"not valid TOML: {cause}. {remedy}", line) from None

    def fail(self, key: str, problem: str) -> NoReturn:
        line = find_line(self.text, self.parent_key or key, self.section)
        raise FileError(self.path, problem, line)

    def allow(self, keys: Sequence[str], misplaced: Sequence[str] = (), move: str = "") -> None:
        for key in self.data:
            if key not in keys:
                remedy = f" {move}" if key in misplaced else suggest(key, keys)
                remedy = remedy or f" The keys here are: {', '.join(keys)}."
                self.fail(key, f"unknown key {key!r}.{remedy}")

    def require(self, key: str, example: str) -> None:
        if key not in self.data:
            self.fail(key, f"{key} is missing. Add a line such as {key} = {example}")

    def string(self, key: str, choices: Sequence[str] = ()) -> str:
        return self._string(key, self.data[key], choices) if key in self.data else ""

    def strings(self, key: str, choices: Sequence[str] = ()) -> tuple[str, ...]:
        value = self.data.get(key, [])
        items = value if isinstance(value, list) else [value]
        return tuple(dict.fromkeys(self._string(key, item, choices) for item in items))

    def flag(self, key: str) -> bool:
        value = self.data.get(key, False)
        if not isinstance(value, bool):
            self.fail(key, f"{key} is {value!r}. Write true or false, without quotes.")
        return value

    def number(self, key: str, *, most: int, whole: bool = False) -> float | None:
        if (value := self.data.get(key)) is None:
            return None
        number = float(value.text) if isinstance(value, _Decimal) and not whole else value
        if type(number) not in (int, float) or not 0 < number <= most:
            kind = "a whole number" if whole else "a number"
            self.fail(key, f"{key} is {value!r}. Write {kind} above 0 and up to {most}, unquoted.")
        return float(number)

    def version(self, key: str) -> TorchVersion:
        value = self.data[key]
        if isinstance(value, _Decimal):
            self.fail(
                key,
                f"{key} = {value} is a number, and as a number 2.10 equals 2.1. "
                f'Put it in quotes: {key} = "{value}"',
            )
        try:
            return parse_version(value if isinstance(value, str) else "")
        except ValueError:
            self.fail(key, f'{key} is {value!r}. Write a torch version, such as "2.4.1".')

    def releases(self, key: str) -> tuple[TorchVersion, ...]:
        """Oldest first. Each must be whole, since elsewhere 2.1 means the matrix's 2.1.2."""
        for text in self.strings(key):
            if not re.fullmatch(r"v?[0-9]+\.[0-9]+\.[0-9]+", text.strip()):
                self.fail(key, f'{key} holds {text!r}. Write a whole release, such as "2.1.0".')
        return tuple(sorted(set(map(parse_version, self.strings(key)))))

    def tables(self, key: str) -> list[Table]:
        value = self.data.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            self.fail(key, f"{key} must be a list of entries. Start each with a line [[{key}]].")
        return [Table(item, self.path, self.text, (key, n)) for n, item in enumerate(value)]

    def table(self, key: str, example: str) -> Table:
        if not isinstance(self.data[key], dict):
            self.fail(key, f"{key} must be a table, such as {key} = {example}")
        return Table(self.data[key], self.path, self.text, self.section, key)

    def _string(self, key: str, value: object, choices: Sequence[str]) -> str:
        if not isinstance(value, str):
            self.fail(key, f"{key} holds {value!r}, which is not text. Put text in quotes.")
        if not value.strip():
            self.fail(key, f"{key} is empty. Fill it in or remove it.")
        if choices and value not in choices:
            remedy = suggest(value, choices) or f" Choose from: {', '.join(choices)}."
            self.fail(key, f"{key} cannot be {value!r}.{remedy}")
        return value


def _syntax_remedy(line: str) -> str:
    if bare := re.match(r"\s*(since|until|earliest)\s*=\s*(v?\d[^\s#]*)", line):
        return f'Put the version in quotes: {bare[1]} = "{bare[2]}"'
    if bare := re.match(r"\s*(\w*measured\w*)\s*=.*[\s\[,=]v?\d", line):
        return f'Put each version in quotes: {bare[1]} = ["2.1.0"]'
    if re.search("=\\s*\\[?[\u2018\u2019\u201c\u201d]|[\u2019\u201d]\\]?\\s*$", line):
        return "Replace the curly quotes with straight ones."
    if "\xa0" in line:
        return "Replace the no-break spaces, which come with text from a web page, with plain ones."
    if line.startswith("```"):
        return "Remove the Markdown fence."
    if re.search(r"=\s*(True|False)\b", line):
        return "Write true and false in lower case."
    if re.search(r"=\s*\{(?!.*[^,\s]\s*\})", line):
        return "Keep a table in braces on one line, with no comma after its last item."
    if "\\" in line:
        return "Put text that holds a backslash in 'single quotes'."
    return "Check the quotes and brackets, and that no key is set twice."
