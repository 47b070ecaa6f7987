"""All that the pages are made from, read once."""

from collections import defaultdict

from torchcases.errors import FileError
from torchcases.model.case import Case
from torchcases.model.results import Results
from torchcases.model.versions import TorchVersion
from torchcases.project import Project, built_in
from torchcases.site.api_page import api_pages
from torchcases.site.case_apis import CaseApis, apis_of
from torchcases.site.grid import Grid, Row
from torchcases.site.names import removed_apis
from torchcases.site.problems import problem_of, with_failures
from torchcases.site.variant_sets import VariantSet, variant_sets


class SiteData:
    """A file that cannot be read goes to `errors`, and the rest is shown without it."""

    def __init__(self, results: Results, project: Project) -> None:
        self.results, self.matrix = results, project.matrix
        self._project, self.errors = project, project.errors
        self.cases = sorted(project.cases(), key=lambda case: case.name)
        self.questions = [case for case in self.cases if case.has_variants]
        self.grid = Grid(results, self.matrix)
        self.recorded = Grid(Results(), self.matrix)  # the timelines alone
        self._rows: dict[tuple[str, str], Row] = {}
        self.releases = {version: self._name(version) for version in self.matrix.listed()}
        self.sets = variant_sets(project.variants(self.cases))
        self.buggy_sets = [each for each in self.sets if each.has_bug]
        self.failures = [failure for each in self.buggy_sets for failure in each.failures]
        self.case_apis = {case.name: self._apis_of(case) for case in self.cases}
        of_cases = {case.name: problem_of(case) for case in self.cases}
        self.problems = with_failures(of_cases.values(), self.failures)
        self.problem_of_case = {each.case.name: each for each in self.problems if each.case}
        # A team's site is about its own cases.
        self.removed = set(removed_apis() if project.root == built_in("cases") else ())
        self.apis = api_pages(of_cases, self.case_apis, self.sets, self.removed)
        self.sets_of_question: dict[str, list[VariantSet]] = defaultdict(list)
        for each in self.sets:
            self.sets_of_question[each.example.case.name].append(each)

    def recorded_row(self, case: Case, device: str) -> Row:
        if (case.name, device) not in self._rows:
            self._rows[case.name, device] = self.recorded.row(case, device)
        return self._rows[case.name, device]

    def _name(self, version: TorchVersion) -> str:
        """A release goes by its minor in URLs, so that a link outlives the next patch."""
        is_its_minor = self.matrix.version_named(version.minor) == version
        return version.minor if is_its_minor else str(version)

    def _apis_of(self, case: Case) -> CaseApis:
        try:
            return apis_of(case)
        except FileError as error:
            self._project.note(error)
            return CaseApis()
