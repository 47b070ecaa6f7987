"""Releases that were not measured, though a timeline changes around them."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise

from torchcases.model.devices import CPU
from torchcases.model.suite import suite_of_cases
from torchcases.model.versions import TorchVersion
from torchcases.variants.question import Subject


def gaps_at_changes(subject: Subject) -> list[TorchVersion]:
    """On the CPU. A suite that lists its releases is asked for no others."""
    timeline, matrix = subject.timeline(CPU.name), subject.case.matrix
    gaps = [
        version
        for before, after in pairwise(timeline)
        if (before.describe(), before.fixed) != (after.describe(), after.fixed)
        for version in timeline.gap_before(after)
    ]
    suite = suite_of_cases(subject.case.path) if gaps else None
    if suite is None or not suite.torch or "all" in suite.torch:
        return gaps
    wanted = set()
    for word in suite.torch:
        with suppress(ValueError):  # a nightly
            wanted.add(matrix.version_named(word))
    return [version for version in gaps if version in wanted]


def torch_flags(versions: Iterable[TorchVersion]) -> str:
    return " ".join(f"--torch {version}" for version in versions)
