"""From measurements to a case's symptoms.toml."""

from collections.abc import Collection, Mapping, Sequence

import tomlkit

from torchcases.model.symptoms import Symptoms, is_same, symptom_of
from torchcases.model.timeline import Entry, entry_at
from torchcases.model.versions import TorchVersion
from torchcases.record.derive import Measurements

_HEAD = "How repro.py fails from each release on. `torchcases record` writes this file."


def derive_symptoms(
    old: Symptoms,
    entries: Sequence[Entry],
    measured: Measurements,
    listed: Sequence[TorchVersion],
    unsteady: Collection[str] = (),
) -> Symptoms:
    """Releases that were not measured keep their old symptom, and one that varied stays empty."""
    found: dict[TorchVersion, str] = {}
    previous: tuple[Entry, str] | None = None
    for version in sorted({*old, *listed, *measured}):
        entry = entry_at(entries, version)
        if entry is None or entry.outcomes not in (("wrong",), ("crash",), ("hang",)):
            continue
        known = [text for since, text in old.items() if entry.since <= since <= version][-1:]
        if version in measured and known != [""]:
            seen = [symptom_of(each) for each in measured[version].repro]
            is_steady = all(is_same(seen[0], text) for text in seen)
            if not is_steady or any(is_same(seen[0], text) for text in unsteady):
                known = [""]
            elif seen[0] and not (known and is_same(known[0], seen[0])):
                known = seen[:1]
        if known and not (previous and previous[0] is entry and is_same(previous[1], known[0])):
            found[version], previous = known[0], (entry, known[0])
    return found


def as_toml(symptoms: Mapping[str, Symptoms]) -> str:
    """Nothing, if there are none."""
    tables = {
        device: {str(version): text for version, text in rows.items()}
        for device, rows in sorted(symptoms.items())
        if rows
    }
    return f"# {_HEAD}\n{tomlkit.dumps(tables)}" if tables else ""
