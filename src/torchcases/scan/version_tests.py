"""Comparisons of torch's version with a constant, as values."""

import ast

from packaging.version import InvalidVersion, Version

from torchcases.scan.inquiries import VersionBound
from torchcases.scan.values import Imported, Inquiry, Items, Literal, Value

ATTRIBUTE = Imported("torch.__version__")
INSTALLED = Inquiry(is_of_version=True, is_the_version=True)
PARSERS = {
    "packaging.version.parse",
    "packaging.version.Version",
    "pkg_resources.parse_version",
    "distutils.version.LooseVersion",
}


def parsed(value: Value) -> Value | None:
    """What one of the PARSERS gives, if that can be compared."""
    if _is_installed(value):
        return INSTALLED
    return value if isinstance(value, Literal) else None


def compared(op: type[ast.cmpop], left: Value, right: Value) -> Inquiry | None:
    is_torch_first = _is_installed(left)
    if not (is_torch_first or _is_installed(right)):
        return None
    if not (bound := _constant(right if is_torch_first else left)):
        return None
    return Inquiry(
        if_true=(VersionBound(op, bound, is_torch_first, answer=True),),
        if_false=(VersionBound(op, bound, is_torch_first, answer=False),),
    )


def _is_installed(value: Value) -> bool:
    return value == ATTRIBUTE or (isinstance(value, Inquiry) and value.is_the_version)


def _constant(value: Value) -> Version | None:
    """Of a text, or of a tuple such as (2, 5)."""
    parts = value.values if isinstance(value, Items) else [value]
    texts = [str(each.value) if isinstance(each, Literal) else "?" for each in parts]
    try:
        return Version(".".join(texts))
    except InvalidVersion:
        return None
