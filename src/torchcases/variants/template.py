"""A case's script, cut into the assignments that a variant may replace and the code between."""

import ast
import hashlib
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from torchcases.errors import FileError
from torchcases.util.files import read_script
from torchcases.variants.catalogue import Values
from torchcases.variants.digest import digest_of, structure

SET_UP, FORWARD, REFERENCE, BACKWARD = "set-up", "forward", "reference", "backward"
_STAGE = re.compile(r"# (Forward|Reference|Backward)\b")


class Piece(NamedTuple):
    text: str
    stage: str
    name: str = ""  # that it assigns


class Template:
    def __init__(self, path: Path) -> None:
        text = read_script(path)
        try:
            body = ast.parse(text).body
        except SyntaxError as error:
            problem = f"is not valid Python: {error.msg}. Mend it."
            raise FileError(path, problem, error.lineno) from None
        self.pieces = _cut(text.splitlines(keepends=True), body)
        self.names = frozenset(piece.name for piece in self.pieces if piece.name)
        self.functions = frozenset(n.name for n in body if isinstance(n, ast.FunctionDef))
        is_docstring = ast.get_docstring(ast.Module(body, [])) is not None
        # A statement's stage counts, since it decides the state of a variant that fails there.
        self.structure = digest_of(
            _stage_at(node.lineno, text) + structure(ast.unparse(node))
            for node in (body[1:] if is_docstring else body)
        )
        code = (
            (piece.stage, line)
            for piece in self.pieces
            for line in piece.text.splitlines()
            if line.strip() and not line.strip().startswith("#")
        )
        self.text_digest = hashlib.sha256(ascii(list(code)).encode()).hexdigest()

    def fill(self, values: Values, helpers: Sequence[str]) -> list[Piece]:
        """The helpers go before the first assignment that is replaced."""
        filled: list[Piece] = []
        for piece in self.pieces:
            if piece.name in values:
                filled += (Piece(text, SET_UP) for text in helpers)
                helpers = ()
                piece = Piece(f"{piece.name} = {values[piece.name].strip()}\n", piece.stage)
            filled.append(piece)
        return filled


def _stage_at(line: int, text: str) -> str:
    marks = (mark[1] for each in text.splitlines()[:line] if (mark := _STAGE.match(each)))
    return "".join(marks)


def _cut(lines: Sequence[str], body: Sequence[ast.stmt]) -> list[Piece]:
    """Only the first assignment of a name, and only in the set-up, can be replaced."""
    starts: dict[int, str] = {0: ""}
    marks = {n: m[1].lower() for n, line in enumerate(lines) if (m := _STAGE.match(line))}
    for node in body:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], end_lineno=int(end)):
                if name not in starts.values() and end <= min(marks, default=len(lines)):
                    starts[node.lineno - 1] = name
                    starts[end] = ""
    edges = sorted({*starts, *marks, len(lines)})
    pieces, stage = [], SET_UP
    for start, stop in pairwise(edges):
        stage = marks.get(start, stage)
        pieces.append(Piece("".join(lines[start:stop]), stage, starts.get(start, "")))
    return pieces
