"""A Python file or a notebook as one list of statements. Nothing in it is run."""

import ast
import contextlib
import io
import json
import re
import sys
import tokenize
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from torchcases.errors import FileError
from torchcases.util.files import MIB, decode_loosely, read_bytes, read_text

_MOST_CODE = 2 * MIB  # in one file, since a syntax tree takes up to 500 times as much
_LARGEST_NOTEBOOK = 256 * MIB  # most of which is pictures
_MOST_MAGICS = 500  # in one cell, since each costs another parse
_OTHER_CELL = re.compile(
    r"%%(bash|sh|script|sx|system|!|html|HTML|js|javascript|markdown|latex|svg|perl|ruby|R|sql)(\s|$)"
    r"|%%(write)?file (?!.*\.py\b)"
)
_PROMPT = re.compile(r"^\s*(>>>|\.\.\.:?|In \[\d+\]:)( |$)")
_PYTHON_CELL = re.compile(r"%%(time|timeit|capture|prun|debug|python3?|(write)?file .*\.py)\b")
# A magic that runs the Python after its options, with or without an assignment before it.
_RUNS_PYTHON = re.compile(r"(?<![\w)\]])%(time|timeit|prun|debug)\s+(-[nrpsl] ?\w+\s+|-\w+\s+)*")
_MAGIC = re.compile(
    r"(?P<start>\s*([^=#!%]+=\s*(?=[%!]))?)"
    r"([%!?].*|[/,;]\s*\w.*|[^#]*\?\s*|(pip3?|conda|cd|ls|cat|mkdir|rm|cp|mv|run|env|load_ext)\s.*)"
)


@dataclass
class NotebookCell:
    number: int | None  # among all of a notebook's cells, from 1
    offset: int  # the lines before it, in the statements' numbering
    text: str


@dataclass
class Source:
    statements: list[ast.stmt] = field(default_factory=list)
    cells: list[NotebookCell] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # of cells that were left out
    passed_over: int = 0  # cells of code that is not Python

    def locate(self, line: int) -> tuple[int | None, int]:
        """The cell, and the line in it."""
        cell = next(cell for cell in reversed(self.cells) if cell.offset < line)
        return cell.number, line - cell.offset

    def comments(self, word: str) -> Iterator[tuple[int, str, bool]]:
        """Each that holds `word`: its line, its text, and whether it has the line to itself."""
        for cell in (cell for cell in self.cells if word in cell.text):
            # The parser has accepted this text, and forgives a little more than the tokenizer.
            with contextlib.suppress(tokenize.TokenError, SyntaxError):
                for token in tokenize.generate_tokens(io.StringIO(cell.text).readline):
                    if token.type == tokenize.COMMENT and word in token.string:
                        is_alone = token.line.lstrip().startswith("#")
                        yield cell.offset + token.start[0], token.string, is_alone


def place_in_file(cell: int | None, line: int) -> str:
    return f"cell {cell}:{line}" if cell else str(line)


def read_source(path: Path) -> Source:
    """Raises FileError."""
    if path.suffix.lower() == ".ipynb":
        return _notebook(path)
    data = read_bytes(path, _MOST_CODE)
    try:
        return Source(parse(data).body, [NotebookCell(None, 0, decode_loosely(data))])
    except SyntaxError as error:
        if b"\0" in data:
            raise FileError(path, "is not UTF-8 text. Save it as UTF-8.") from None
        raise FileError(path, _problem(error), error.lineno) from None


def parse(code: str | bytes) -> ast.Module:
    """Raises SyntaxError, whatever is wrong."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except ValueError as error:
        raise SyntaxError(str(error)) from None
    except (RecursionError, MemoryError):
        raise SyntaxError("it is nested too deeply") from None


def _problem(error: SyntaxError) -> str:
    python = "{}.{}".format(*sys.version_info)
    return (
        f"does not parse as Python {python}: {error.msg}. Mend it, exclude it, "
        "or run torchcases on the Python that it needs."
    )


def _notebook(path: Path) -> Source:
    source, offset = Source(), 0
    cells, is_python = _code_cells(path)
    room = _MOST_CODE
    for number, text in cells:
        start = text.lstrip()
        if not is_python or _OTHER_CELL.match(start):
            source.passed_over += 1
            continue
        if len(text) > room:
            limit = f"the limit of {_MOST_CODE // MIB} MiB of code"
            source.problems.append(f"cell {number} takes it over {limit}. Move data into a file.")
            continue
        room -= len(text)
        try:
            tree, text = _parse_cell(text)
        except SyntaxError as error:
            if start.startswith("%%") and not _PYTHON_CELL.match(
                start
            ):  # a magic that we do not know
                source.passed_over += 1
                continue
            where = f"cell {number}, line {error.lineno or 1},"
            source.problems.append(f"{where} {_problem(error)}")
            continue
        source.statements += ast.increment_lineno(tree, offset).body
        source.cells.append(NotebookCell(number, offset, text))
        offset += text.count("\n") + 2  # with a gap, so that no comment reaches the next cell
    return source


def _code_cells(path: Path) -> tuple[list[tuple[int, str]], bool]:
    """Each with its number; and whether their language is Python."""
    try:
        notebook = json.loads(read_text(path, _LARGEST_NOTEBOOK))
        metadata, cells = notebook.get("metadata", {}), enumerate(notebook["cells"], 1)
        names = (
            metadata.get("language_info", {}).get("name"),
            metadata.get("kernelspec", {}).get("language"),
        )
        code = [(n, "".join(cell["source"])) for n, cell in cells if cell["cell_type"] == "code"]
        return code, "python" in next(filter(None, names), "python").lower()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise FileError(path, "is not a notebook in format 4. Save it again in Jupyter.") from None


def _parse_cell(text: str) -> tuple[ast.Module, str]:
    """Only a line that Python refuses is taken for a magic, so strings and `%` stay as they are."""
    lines = re.split(r"\r\n?|\n", text)
    first = next((line for line in lines if line.strip()), "")
    if any(re.match(r"\s*(>>>|In \[\d+\]:) ", line) for line in lines[:2]):  # pasted from a prompt
        lines = [_PROMPT.sub("", line) for line in lines]
        first = next((line for line in lines if line.strip()), "")
    # IPython takes the first line's indentation off every line.
    lines = [line.removeprefix(first[: len(first) - len(first.lstrip())]) for line in lines]
    for _ in range(_MOST_MAGICS):
        try:
            return parse(text := "\n".join(lines)), text
        except SyntaxError as error:
            if not _replace_magic(lines, error.lineno or 1):
                raise
    return parse(text := "\n".join(lines)), text


def _replace_magic(lines: list[str], line: int) -> bool:
    """The one at `line`, or the nearest above: a stray quote in it is noticed only later."""
    for number in reversed(range(min(line, len(lines)))):
        if not (magic := _MAGIC.fullmatch(lines[number])):
            continue
        start = magic["start"]
        if runs := _RUNS_PYTHON.match(lines[number], len(start)):
            lines[number] = start + lines[number][runs.end() :]
            return True
        last = number
        while lines[last].endswith("\\") and last + 1 < len(lines):
            last += 1
        lines[number : last + 1] = [f"{start}input()"] + [""] * (last - number)
        return True
    return False
