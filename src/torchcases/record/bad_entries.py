"""Finding the entries whose new variants would be recorded as absent, and so test nothing."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence

from torchcases.errors import Error
from torchcases.model.observation import Observation
from torchcases.model.versions import TorchVersion
from torchcases.util.text import shorten
from torchcases.variants.history import States
from torchcases.variants.question import Variant
from torchcases.variants.states import ABSENT, is_missing_api
from torchcases.variants.template import REFERENCE

_MISTAKES = ("NameError", "SyntaxError")


def bad_entries(
    variants: Sequence[Variant],
    timelines: Mapping[Variant, Mapping[TorchVersion, States]],
    fix_errors: Mapping[Variant, tuple[TorchVersion, Observation]],
) -> Iterator[tuple[list[Variant], Error]]:
    """For each bad entry, its new and changed variants, and one error."""
    new = [variant for variant in timelines if not variant.is_confirmed]
    never_start = {variant for variant in new if _is_absent(timelines[variant])}
    # An entry is blamed only if it fails in every question, since most APIs lack out=, for one.
    sound_calls = {variant.call for variant in variants if variant.is_confirmed}
    sound_calls |= {variant.call for variant in new if variant not in never_start}

    def is_the_entrys_fault(variant: Variant) -> bool:
        _, seen = fix_errors[variant]
        if seen.type in _MISTAKES:
            return True
        if variant not in never_start:
            return False
        if seen.outcome == "wrong" or seen.stage == REFERENCE:
            return True
        is_excused = is_missing_api(seen) or variant.call in sound_calls or _was_absent(variant)
        return not is_excused

    by_entry: dict[Hashable, list[Variant]] = defaultdict(list)
    for variant in new:
        by_entry[variant.api.table.path, variant.api.table.section].append(variant)
    for group in by_entry.values():
        if faulty := [v for v in group if v in fix_errors and is_the_entrys_fault(v)]:
            yield group, _error(faulty[0], *fix_errors[faulty[0]])


def _is_absent(timeline: Mapping[TorchVersion, States]) -> bool:
    return all(ABSENT in states for states in timeline.values())


def _was_absent(variant: Variant) -> bool:
    """Before its scripts changed."""
    return bool(variant.history.states) and _is_absent(variant.history.on("cpu"))


def _error(variant: Variant, version: TorchVersion, seen: Observation) -> Error:
    said = shorten(f"{seen.type or seen.outcome}: {seen.message}", 300)
    return variant.api.error(
        f"even the fixed twin fails on torch {version}, in its {seen.stage or 'run'}: {said}. "
        "Mend the entry, or drop the variant in triage.toml. "
        f"`torchcases show '{variant.name}'` prints the script."
    )
