"""How a script fails where it raises nothing: the values that its check showed, or where it died.

`record` keeps them in symptoms.toml, beside the case. See docs/cases.md.
"""

import math
import re
from collections.abc import Mapping
from pathlib import Path

from torchcases.model.case import DEVICES
from torchcases.model.observation import Observation
from torchcases.model.table import Table
from torchcases.model.versions import TorchVersion, parse_version
from torchcases.util.files import read_text
from torchcases.util.text import shorten

FILE = "symptoms.toml"
# Each holds from its release until the next. An empty one means that nothing can be compared.
Symptoms = Mapping[TorchVersion, str]

_ADDRESS = re.compile(r"0x[0-9a-fA-F]+")
_VALUE = re.compile(
    r"(?<![\w.])(?:[-+]?\d+\.?\d*(?:e[-+]?\d+)?|(?:[-+]?inf|nan|True|False|None)(?![a-ik-z]))"
)
_MOST_VALUES = 24
# Three digits are kept, and rounding differs between processors.
_RELATIVE, _ABSOLUTE = 0.02, 1e-4


def symptom_of(seen: Observation) -> str:
    statement = shorten(seen.at[-1], 80) if seen.at else ""
    if seen.outcome == "crash":
        return f"{seen.message} at {statement}" if statement else seen.message
    if seen.outcome == "hang":
        return statement
    if seen.outcome != "wrong":
        return ""
    # The values alone, since the words around them change with Python's and numpy's versions.
    message = _ADDRESS.sub("", seen.message)
    values = _VALUE.findall(message)[:_MOST_VALUES]
    return " ".join(map(_rounded, values)) or shorten(message, 120)


def is_same(one: str, other: str) -> bool:
    ours, theirs = one.split(), other.split()
    return len(ours) == len(theirs) and all(map(_is_close, ours, theirs))


def read_symptoms(folder: Path) -> dict[str, Symptoms]:
    path = folder / FILE
    if not path.is_file():
        return {}
    top = Table.parse(read_text(path), path)
    top.allow(DEVICES)
    return symptom_tables(top)


def symptom_tables(top: Table) -> dict[str, Symptoms]:
    found: dict[str, Symptoms] = {}
    for name, rows in top.data.items():
        try:
            symptoms = {parse_version(version): text for version, text in rows.items()}
        except (ValueError, AttributeError):
            symptoms = {}
        if not symptoms or not all(isinstance(text, str) for text in symptoms.values()):
            top.fail(name, "is damaged. Delete it, and record the case again.")
        found[name] = dict(sorted(symptoms.items()))
    return found


def _rounded(value: str) -> str:
    try:
        return f"{float(value) + 0.0:.3g}"  # adding zero drops the sign of -0.0
    except ValueError:
        return value


def _is_close(one: str, other: str) -> bool:
    try:
        close = math.isclose(float(one), float(other), rel_tol=_RELATIVE, abs_tol=_ABSOLUTE)
    except ValueError:
        close = False
    return close or one == other
