"""All that the pages are made from, read once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from torchcases.diff.changes import resolve
from torchcases.errors import FileError
from torchcases.model.case import Case
from torchcases.model.matrix import load_matrix
from torchcases.model.results import Results
from torchcases.model.versions import TorchVersion
from torchcases.scan.apis import full_name
from torchcases.scan.variants import family_of
from torchcases.site.case_apis import CaseApis, apis_of
from torchcases.site.grid import Grid, Row
from torchcases.site.variant_sets import VariantSet, variant_sets
from torchcases.variants.load import Questions, has_variants


@dataclass
class ApiPage:
    name: str
    cases: list[Case] = field(default_factory=list)
    callers: list[Case] = field(default_factory=list)  # cases that only call it
    sets: list[VariantSet] = field(default_factory=list)
    relatives: list[str] = field(default_factory=list)  # such as nn.GELU for F.gelu

    @property
    def variants(self) -> int:
        return sum(len(each.variants) for each in self.sets)

    @cached_property
    def tried(self) -> Counter[TorchVersion]:
        """How many of its variants apply to each release, on the CPU."""
        return _total((each.tried_on, len(each.variants)) for each in self.sets)

    @cached_property
    def failing(self) -> Counter[TorchVersion]:
        return _total((each.fails_on, len(each.variants)) for each in self.sets)


def _total(counts: Iterable[tuple[Iterable[TorchVersion], int]]) -> Counter[TorchVersion]:
    total: Counter[TorchVersion] = Counter()
    for versions, number in counts:
        for version in versions:
            total[version] += number
    return total


class SiteData:
    """A file that cannot be read goes to `errors`, and the rest is shown without it."""

    def __init__(self, results: Results, cases: Sequence[Case]) -> None:
        self.results, self.matrix = results, load_matrix()
        self.cases = sorted(cases, key=lambda case: case.name)
        self.grid = Grid(results, self.matrix)
        self.recorded = Grid(Results(), self.matrix)  # the timelines alone
        self._rows: dict[tuple[str, str], Row] = {}
        self.releases = {version: self._name(version) for version in self.matrix.listed()}
        variants, self.errors = Questions().variants(self.cases)
        self.sets = variant_sets(variants, self.matrix.listed())
        self.buggy_sets = [each for each in self.sets if each.has_bug]
        self.case_apis = {case.name: self._apis_of(case) for case in self.cases}
        self.apis = self._apis()
        self.sets_of_case: dict[str, list[VariantSet]] = defaultdict(list)
        for each in self.sets:
            self.sets_of_case[each.case.name].append(each)

    def recorded_row(self, case: Case, device: str) -> Row:
        if (case.name, device) not in self._rows:
            self._rows[case.name, device] = self.recorded.row(case, device)
        return self._rows[case.name, device]

    def _name(self, version: TorchVersion) -> str:
        """A release goes by its minor in URLs, so that a link outlives the next patch."""
        is_its_minor = resolve(version.minor, self.matrix).listed == version
        return version.minor if is_its_minor else str(version)

    def _apis_of(self, case: Case) -> CaseApis:
        try:
            return CaseApis() if has_variants(case) else apis_of(case)
        except FileError as error:
            self.errors.append(error)
            return CaseApis()

    def _apis(self) -> dict[str, ApiPage]:
        names = {each.api for each in self.sets}
        names.update(name for apis in self.case_apis.values() for name in apis.about)
        found = {
            name: ApiPage(name) for name in sorted(names, key=lambda name: (name.lower(), name))
        }
        for each in self.sets:
            found[each.api].sets.append(each)
        for case in self.cases:
            apis = self.case_apis[case.name]
            for name in apis.about:
                found[name].cases.append(case)
            for name in names.intersection(apis.called):
                found[name].callers.append(case)
        families = defaultdict(list)
        for name in found:
            families[family_of(full_name(name))].append(name)
        for family in families.values():
            for name in family:
                found[name].relatives = [other for other in family if other != name]
        return found
