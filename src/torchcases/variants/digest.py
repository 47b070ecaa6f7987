"""A digest of a variant's code, which comments, docstrings and formatting leave as it is."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache

_HAS_DOCSTRING = ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def digest_of(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:6]


@cache
def structure(code: str) -> str:
    """Code that does not parse stands for itself."""
    try:
        return _dump(ast.parse(code.strip()))
    except (SyntaxError, ValueError):
        return code


@cache
def names_read(code: str) -> frozenset[str]:
    try:
        nodes = ast.walk(ast.parse(code.strip()))
    except (SyntaxError, ValueError):
        return frozenset()
    return frozenset(node.id for node in nodes if isinstance(node, ast.Name))


def _dump(node: object) -> str:
    """As ast.dump, but alike on every Python, since newer ones add fields that are empty."""
    if isinstance(node, list):
        return f"[{','.join(map(_dump, node))}]"
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if not isinstance(node, ast.AST):
        return str(node)
    fields = dict(ast.iter_fields(node))
    if isinstance(node, _HAS_DOCSTRING) and ast.get_docstring(node) is not None and node.body[1:]:
        fields["body"] = node.body[1:]
    if isinstance(node, ast.JoinedStr):
        fields["values"] = [part for part in node.values if getattr(part, "value", None) != ""]
    filled = (f"{name}={_dump(value)}" for name, value in fields.items() if value)
    return f"{type(node).__name__}({','.join(filled)})"
