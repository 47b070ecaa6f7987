"""Variants that fare alike, and their failures."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from torchcases.model.devices import CPU
from torchcases.model.timeline import Span, Timeline
from torchcases.model.versions import TorchVersion
from torchcases.variants.question import Variant
from torchcases.variants.triage import Ruling


@dataclass(frozen=True)
class VariantSet:
    variants: Sequence[Variant]

    @property
    def example(self) -> Variant:
        """Its API, case, timelines and rulings are those of all."""
        return self.variants[0]

    @property
    def api(self) -> str:
        return self.example.api.name

    @cached_property
    def failures(self) -> list["SetFailure"]:
        return list(_failures_of(self))

    @property
    def has_bug(self) -> bool:
        return bool(self.failures)

    @property
    def tried_on(self) -> list[TorchVersion]:
        """On the CPU."""
        return [version for span in self.example.timeline(CPU.name) for version in span.releases]

    @property
    def fails_on(self) -> list[TorchVersion]:
        return [v for span in self.example.timeline(CPU.name) if span.bug for v in span.releases]


def variant_sets(variants: Iterable[Variant]) -> list[VariantSet]:
    groups: dict[Hashable, list[Variant]] = defaultdict(list)
    for variant in variants:
        groups[variant.case.name, variant.api.name, variant.history, variant.rulings].append(
            variant
        )
    return list(map(VariantSet, groups.values()))


@dataclass(frozen=True)
class SetFailure:
    """The releases of one span on which a set fails for one cause."""

    variants: VariantSet
    timeline: Timeline
    span: Span
    releases: Sequence[TorchVersion]
    ruling: Ruling | None

    @property
    def cause(self) -> Hashable:
        """Without a ruling, the variants of one entry that fail alike are taken for one bug."""
        if self.ruling:
            return self.ruling.bug
        return self.variants.example.api.entry, self.summary

    @property
    def summary(self) -> str:
        return f"{self.timeline.device} {self.span.first_to_last} {' '.join(self.span.symptoms)}"


def plainest(failures: Iterable[SetFailure]) -> list[Variant]:
    """Their variants, but for those that only add choices to another one."""
    choices = {
        variant: set(variant.label.split("-")[1:])
        for failure in failures
        for variant in failure.variants.variants
    }
    return [
        variant
        for variant, own in choices.items()
        if not any(other.case is variant.case and some < own for other, some in choices.items())
    ]


def _failures_of(variants: VariantSet) -> Iterator[SetFailure]:
    example = variants.example
    for timeline in example.timelines:
        for span in (each for each in timeline if each.bug):
            by_ruling: dict[Ruling | None, list[TorchVersion]] = defaultdict(list)
            for version in span.releases:
                ruling = example.ruling_on(version, timeline.device)
                # A ruling with no case is about the newest failure. An older one may differ.
                is_outdated = ruling and not ruling.case and span.ends
                by_ruling[None if is_outdated else ruling].append(version)
            for ruling, releases in by_ruling.items():
                yield SetFailure(variants, timeline, span, releases, ruling)
