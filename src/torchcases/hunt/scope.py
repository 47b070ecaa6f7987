"""The definitions that a draw may use: the catalogue's modules and helpers, and a subject's."""

import ast
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from torchcases.errors import FileError
from torchcases.model.library import PACKAGE
from torchcases.model.statements import Statement, as_script, definers, reached, statements_of
from torchcases.reduce.direct.description import ANY_DEVICE
from torchcases.util.files import bundled, read_script

_MODULES = ("factors", "calls", "values", "contexts", "compilers", "descriptions", "controls")
_IMPORTS = "import math\nimport torch.nn as nn\nimport torch.nn.functional as F\n"


class DrawScope:
    """They share one namespace, as in a script."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        unique = {each.text: each for each in statements if not _is_from_catalogue(each)}
        self._statements = sorted(unique.values(), key=lambda each: not each.is_import)
        self._definers = definers(self._statements)
        self.names = self._definers.keys()
        self.definitions = cache(self._definitions)

    def with_file(self, path: Path, statements: Sequence[Statement]) -> "DrawScope":
        for statement in statements:
            for name in () if statement.is_import else statement.binds & self.names:
                problem = f"{name} would be defined twice, since the {PACKAGE} has it too."
                raise FileError(path, f"{problem} Rename it.", statement.nodes[0].lineno)
        return DrawScope([*self._statements, *statements])

    def value_of(self, name: str) -> ast.expr | None:
        """What is assigned to that name, if anything is."""
        nodes = (each.nodes[0] for each in self._definers.get(name, ()))
        return next((node.value for node in nodes if isinstance(node, ast.Assign)), None)

    def _definitions(self, names: frozenset[str], without: frozenset[str] = frozenset()) -> str:
        """The text that defines `names`, less the imports of `without`."""
        needed = reached(names, self._definers)
        kept = {each for each in needed if not (each.is_import and each.binds <= without)}
        return as_script(self._statements, kept)


def shared_scope(helpers: Sequence[Statement], device: str) -> DrawScope:
    paths = [bundled("cases") / PACKAGE / f"{module}.py" for module in _MODULES]
    own = [each for path in paths for each in statements_of(read_script(path), path)]
    if device != ANY_DEVICE:
        (fixed,) = statements_of(f"device = {device!r}\n", Path())
        own = [fixed if each.binds == fixed.binds else each for each in own]
    imports = statements_of(_IMPORTS, Path())
    return DrawScope([*imports, *(each for each in own if not _is_docstring(each)), *helpers])


def _is_from_catalogue(statement: Statement) -> bool:
    node = statement.nodes[0]
    return isinstance(node, ast.ImportFrom) and str(node.module).startswith(f"{PACKAGE}.")


def _is_docstring(statement: Statement) -> bool:
    return isinstance(statement.nodes[0], ast.Expr)
