"""What the corpus knows of a difference."""

from collections.abc import Sequence
from contextlib import suppress

from torchcases.compare.results import ProgramDifference
from torchcases.engine.worker import scratch_folder
from torchcases.errors import CannotRun, UsageError
from torchcases.explain.answer import answer_for
from torchcases.explain.match import Matcher
from torchcases.explain.render import as_text
from torchcases.model.matrix import AskedRelease
from torchcases.model.versions import TorchVersion
from torchcases.project import Project
from torchcases.scan.concerns import Query
from torchcases.scan.findings import Finding, scan


def add_cases(
    differences: Sequence[ProgramDifference],
    project: Project,
    versions: Sequence[TorchVersion],
    device: str,
) -> None:
    """Those that change between the releases, and that `scan` finds at the call in its script."""
    scripts = {each.id: each.script for each in differences if each.script}
    old, new = (_release(project, each) for each in versions)
    if not scripts or old == new:
        return
    files = {f"{number}.py": text for number, text in enumerate(scripts.values())}
    with scratch_folder(files) as folder, suppress(CannotRun):
        findings = scan([folder], project, Query(old, new, device), jobs=1).findings
        for each in (each for each in differences if each.script):
            file = f"/{list(scripts).index(each.id)}.py"
            own = (f for f in findings if f.file.endswith(file) and _fits(f, each))
            each.cases = list(dict.fromkeys(finding.problem.name for finding in own))


def _fits(finding: Finding, difference: ProgramDifference) -> bool:
    """Other random numbers are explained only by a case that is about those."""
    is_random = "manual_seed" in str(difference.script)
    if is_random and "random" not in finding.problem.case.tags:
        return False
    return _bare(finding.place.api) == _bare(difference.api)


def _release(project: Project, version: TorchVersion) -> AskedRelease:
    """A nightly, or a release that is newer than the timelines, goes by the nearest that is not."""
    with suppress(UsageError):
        return project.matrix.release_named(str(version))
    return project.matrix.release_named(str(project.matrix.nearest(version).version))


def _bare(api: str) -> str:
    """The same for `nn.Linear`, `F.linear` and `Tensor.__add__` against `torch.add`."""
    names = [each for each in api.split(".") if each not in ("step", "forward")]
    return names[-1].replace("_", "").lower()


def add_explanation(
    failure: ProgramDifference, traceback: str, project: Project, version: TorchVersion
) -> None:
    release = str(_release(project, version).asked)
    answer = answer_for(traceback, Matcher(project.cases()), torch=release)
    failure.explanation = as_text(answer, 1)
    failure.cases += [each.case.name for each in answer.matches[:1]]
