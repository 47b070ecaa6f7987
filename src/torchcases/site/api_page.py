"""All that is known of one API."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from torchcases.model.case import Case
from torchcases.model.versions import TorchVersion
from torchcases.scan.apis import full_name
from torchcases.scan.variants import family_of
from torchcases.site.case_apis import CaseApis
from torchcases.site.problems import Problem, describe_setting, with_failures
from torchcases.site.stretches import Stretch, stretches_of_failures
from torchcases.site.variant_sets import SetFailure, VariantSet, plainest
from torchcases.variants.account import describe_call
from torchcases.variants.states import OK, REFUSES

# What goes wrong with a base class or its methods goes wrong with each of these.
_SUBCLASSES = {
    "optim.Optimizer": re.compile(r"optim\.[A-Z]\w*"),
    "optim.lr_scheduler.LRScheduler": re.compile(r"optim\.lr_scheduler\.[A-Z]\w*"),
}


@dataclass(frozen=True)
class RefusedCall:
    """It works on other releases."""

    text: str
    stretch: Stretch


@dataclass
class ApiPage:
    name: str
    of_cases: dict[str, Problem] = field(default_factory=dict)  # by the case's name
    callers: list[Case] = field(default_factory=list)  # cases that only call it
    sets: list[VariantSet] = field(default_factory=list)
    relatives: list[str] = field(default_factory=list)  # such as nn.GELU for F.gelu

    @property
    def cases(self) -> list[Case]:
        return [problem.case for problem in self.of_cases.values() if problem.case]

    @property
    def variants(self) -> int:
        return sum(len(each.variants) for each in self.sets)

    @cached_property
    def problems(self) -> list[Problem]:
        failures = (failure for each in self.sets for failure in each.failures)
        return with_failures(self.of_cases.values(), failures)

    def bugs_on(self, release: TorchVersion) -> int:
        return sum(
            any(stretch.is_bug and stretch.holds_on(release) for stretch in problem.stretches)
            for problem in self.problems
        )

    @cached_property
    def tried(self) -> Counter[TorchVersion]:
        """How many of its variants apply to each release, on the CPU."""
        return totals((each.tried_on, len(each.variants)) for each in self.sets)

    @cached_property
    def failing(self) -> Counter[TorchVersion]:
        return totals((each.fails_on, len(each.variants)) for each in self.sets)

    @property
    def refusals(self) -> list[RefusedCall]:
        """The calls that one release refuses and another accepts."""
        alike: dict[Hashable, list[SetFailure]] = defaultdict(list)
        for each in self.sets:
            for timeline in each.example.timelines:
                if any(span.outcomes == (OK,) for span in timeline):
                    for span in (s for s in timeline if s.outcomes == (REFUSES,) and s.releases):
                        refusal = SetFailure(each, timeline, span, span.releases, None)
                        alike[each.example.case.name, timeline.device, span.ends].append(refusal)
        return [call for group in alike.values() for call in _refused_calls(group)]


def _refused_calls(refusals: Sequence[SetFailure]) -> Iterator[RefusedCall]:
    plain = plainest(refusals)
    for refusal in refusals:
        (stretch,) = stretches_of_failures([refusal])
        for variant in (each for each in refusal.variants.variants if each in plain):
            yield RefusedCall(f"{describe_call(variant)} {describe_setting(variant)}", stretch)


def totals(counts: Iterable[tuple[Iterable[TorchVersion], int]]) -> Counter[TorchVersion]:
    total: Counter[TorchVersion] = Counter()
    for versions, number in counts:
        for version in versions:
            total[version] += number
    return total


def api_pages(
    of_cases: Mapping[str, Problem],
    case_apis: Mapping[str, CaseApis],
    sets: Sequence[VariantSet],
    others: Iterable[str],
) -> dict[str, ApiPage]:
    """Both mappings are by the name of a case. `others` get a page with neither cases nor sets."""
    names = {*others, *(each.api for each in sets)}
    names.update(name for apis in case_apis.values() for name in apis.about)
    pages = {name: ApiPage(name) for name in sorted(names, key=lambda name: (name.lower(), name))}
    for each in sets:
        pages[each.api].sets.append(each)
    spellings, families = _grouped(pages, _operation), _grouped(pages, _family)
    for name, page in pages.items():
        page.relatives = [other for other in families[name] if other != name]
    for case_name, problem in of_cases.items():
        apis = case_apis[case_name]
        about = {*apis.about, *(each for name in apis.about for each in _subclasses(name, pages))}
        if not apis.triggers:  # triggers list their spellings, and may leave one out on purpose
            about.update(other for name in apis.about for other in spellings[name])
        for name in about:
            pages[name].of_cases[case_name] = problem
        for name in names.intersection(apis.called) - about:
            pages[name].callers += filter(None, [problem.case])
    return pages


def _subclasses(api: str, names: Iterable[str]) -> list[str]:
    patterns = [pattern for base, pattern in _SUBCLASSES.items() if api.startswith(base)]
    return [name for pattern in patterns for name in names if pattern.fullmatch(name)]


def _operation(name: str) -> str:
    """The same for F.cross_entropy and nn.CrossEntropyLoss."""
    return family_of(full_name(name)).removesuffix("loss")


def _family(name: str) -> str:
    """The same for nn.Conv1d and nn.Conv2d, and for a class and its methods."""
    owner = re.match(r"[\w.]+\.[A-Z]\w*(?=\.)", name)
    return re.sub(r"[123]d$", "", _operation(owner[0] if owner else name))


def _grouped(names: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    """For each name, all that have its key."""
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return {name: group for group in groups.values() for name in group}
