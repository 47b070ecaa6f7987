"""failures.toml: how each known failure of a variant shows on the CPU. `record` writes it.

With it, a second fault in a variant that fails already does not pass for the known one.
"""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from torchcases.model.observation import Observation
from torchcases.model.symptoms import Symptoms, is_same, symptom_of, symptom_tables
from torchcases.model.table import Table
from torchcases.model.versions import TorchVersion
from torchcases.util.files import read_text
from torchcases.variants.history import SIZE_LIMIT

FILE = "failures.toml"
# By label. Each symptom holds from its release until the next, and an empty one is not compared.
Failures = Mapping[str, Symptoms]
_HEAD = "# How each variant fails, from each release on. `torchcases record` writes this.\n"
_MOST_VALUES = 8


def failure_of(seen: Observation) -> str:
    """Its kind, which is an error's type or the worst of its values; then the first of those."""
    if seen.outcome == "raises":
        return seen.type
    if seen.outcome != "wrong":
        return ""
    kind = next(
        (word for word in ("nan", "inf") if re.search(rf"\b{word}\b", seen.message)), "finite"
    )
    return " ".join([kind, *symptom_of(seen).split()[:_MOST_VALUES]])


def shared_part(one: str, other: str) -> str:
    """What two runs of one failure agree on: all of it, its kind, or nothing."""
    if is_same(one, other):
        return one
    kind = one.partition(" ")[0]
    return kind if kind == other.partition(" ")[0] else ""


def failure_on(symptoms: Symptoms, version: TorchVersion) -> str:
    return next((text for since, text in reversed(list(symptoms.items())) if since <= version), "")


def read_failures(folder: Path) -> dict[str, Symptoms]:
    path = folder / FILE
    if not path.is_file():
        return {}
    return symptom_tables(Table.parse(read_text(path, SIZE_LIMIT), path))


def failures_as_toml(failures: Failures) -> str:
    """Nothing, if there are none."""
    rows = (
        f"{json.dumps(label)} = {{ {', '.join(_pair(*pair) for pair in symptoms.items())} }}\n"
        for label, symptoms in sorted(failures.items())
        if symptoms
    )
    text = "".join(rows)
    return text and _HEAD + text


def _pair(since: TorchVersion, symptom: str) -> str:
    return f'"{since}" = {json.dumps(symptom, ensure_ascii=False)}'
