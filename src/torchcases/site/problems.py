"""The problems that pages list: one for each case, and one for each other cause of failures."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from torchcases.model.case import Case
from torchcases.model.devices import BY_NAME
from torchcases.model.versions import TorchVersion
from torchcases.site.stretches import (
    Stretch,
    describe_symptoms,
    same_minor,
    stretches_of_case,
    stretches_of_failures,
)
from torchcases.site.variant_sets import SetFailure, plainest
from torchcases.util.text import count
from torchcases.variants.account import describe_choices
from torchcases.variants.question import Variant
from torchcases.variants.triage import Ruling

SECTIONS = {
    "silent": "Silent bugs",
    "loud": "Bugs that raise, crash or hang",
    "changes": "What torch changed on purpose",
    "mistakes": "Common mistakes",
}
_IMPACTS = ("training", "", "curiosity")  # the worst first
_MOST_SETTINGS = 2  # in a title


@dataclass(frozen=True)
class Problem:
    """It has a case, or failures of variants, or both."""

    case: Case | None
    of_case: Sequence[Stretch]
    failures: Sequence[SetFailure]

    @cached_property
    def of_variants(self) -> list[Stretch]:
        """Those that add to what the case's own timeline has measured."""
        measured = {(s.device, v) for s in self.of_case if not s.is_reported for v in s.known}
        stretches = stretches_of_failures(self.failures)
        return [s for s in stretches if not {(s.device, v) for v in s.known} <= measured]

    @property
    def stretches(self) -> list[Stretch]:
        return [*self.of_case, *self.of_variants]

    @property
    def ruling(self) -> Ruling | None:
        return self.failures[0].ruling if self.failures else None

    @property
    def is_triaged(self) -> bool:
        return bool(self.case or self.ruling)

    @property
    def example(self) -> Variant:
        return self.failures[0].variants.example

    @property
    def anchor(self) -> str:
        """The same on the page of each of its APIs."""
        if self.case:
            return self.case.name
        text = self.ruling.text if self.ruling else self.failures[0].summary
        return re.sub(r"[^\w.]+", "-", text)

    @property
    def title(self) -> str:
        if self.case:
            return self.case.title
        if self.ruling:
            return self.ruling.text
        symptoms = describe_symptoms(self.failures[0].span.symptoms)
        settings = list(dict.fromkeys(map(describe_setting, plainest(self.failures))))
        if len(settings) > _MOST_SETTINGS:
            settings[_MOST_SETTINGS:] = [f"in {count(len(settings) - _MOST_SETTINGS, 'more way')}"]
        return f"{self.example.api.name} gives {symptoms} {'; also '.join(settings)}"

    @property
    def apis(self) -> list[str]:
        """Of its variants."""
        return list(dict.fromkeys(each.variants.api for each in self.failures))

    @property
    def size(self) -> int:
        return len({variant.name for each in self.failures for variant in each.variants.variants})

    @property
    def section(self) -> str:
        if bugs := [stretch for stretch in self.stretches if stretch.is_bug]:
            return "silent" if any(stretch.is_silent for stretch in bugs) else "loud"
        return "changes" if self.case and self.case.kind == "behaviour-change" else "mistakes"

    @property
    def sound_devices(self) -> list[str]:
        """In words, those on which its case has a record, and never had the bug."""
        if self.case is None or self.case.kind != "framework-bug":
            return []
        found = []
        for timeline in map(self.case.timeline, self.case.devices):
            device = BY_NAME[timeline.device]
            is_hit = any(each.timeline.device == device.name for each in self.failures)
            if timeline.releases and not is_hit and not any(span.bug for span in timeline):
                releases = ", ".join(map(str, timeline.releases))
                found.append(f"{device.label} with {releases}" if device.is_gpu else "the CPU")
        return found

    def holds_on(self, release: TorchVersion) -> bool:
        return any(stretch.holds_on(release) for stretch in self.stretches)

    def is_known_in_minor(self, release: TorchVersion) -> bool:
        return any(same_minor(stretch.known, release) for stretch in self.stretches)

    def was_measured_on(self, release: TorchVersion) -> bool:
        return any(stretch.was_measured_on(release) for stretch in self.stretches)

    def on(self, release: TorchVersion, *, with_patches: bool) -> "Problem":
        """The part of it that bears on that release, which may have no stretches."""
        bears = Stretch.touches if with_patches else Stretch.holds_on
        failures = [each for each in self.failures if same_minor(each.releases, release)]
        return replace(
            self,
            of_case=[stretch for stretch in self.of_case if bears(stretch, release)],
            failures=[each for each in failures if with_patches or release in each.releases],
        )


def describe_setting(variant: Variant) -> str:
    choices = describe_choices(variant)
    return f"with {choices}" if choices else f"in {variant.case.name}"


def problem_of(case: Case) -> Problem:
    """A question has none of its own, since its scripts are but one of its variants."""
    return Problem(case, [] if case.has_variants else list(stretches_of_case(case)), [])


def with_failures(of_cases: Iterable[Problem], failures: Iterable[SetFailure]) -> list[Problem]:
    """Each failure joins the problem of its bug's case, or those of the same cause."""
    causes: dict[Hashable, list[SetFailure]] = defaultdict(list)
    for failure in failures:
        causes[failure.cause].append(failure)
    found = [replace(p, failures=causes.pop(p.case.name, [])) for p in of_cases if p.case]
    for group in causes.values():
        ruling = group[0].ruling
        found.append(Problem(ruling.case if ruling else None, [], group))
    return sorted((problem for problem in found if problem.stretches), key=_rank)


def _rank(problem: Problem) -> tuple[bool, int]:
    return not problem.is_triaged, _IMPACTS.index(problem.case.impact if problem.case else "")


def by_section(problems: Iterable[Problem]) -> dict[str, list[Problem]]:
    found: dict[str, list[Problem]] = {section: [] for section in SECTIONS}
    for problem in problems:
        found[problem.section].append(problem)
    return found
