"""What the corpus knows of a difference."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from torchcases.compare.results import ProgramDifference
from torchcases.engine.worker import scratch_folder
from torchcases.errors import UsageError
from torchcases.explain.answer import answer_for
from torchcases.explain.match import Matcher
from torchcases.explain.render import as_text
from torchcases.model.matrix import AskedRelease
from torchcases.model.versions import TorchVersion
from torchcases.project import Project
from torchcases.scan.concerns import Query
from torchcases.scan.findings import scan
from torchcases.scan.removed import REMOVED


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
    files = {name: f"{number}.py" for number, name in enumerate(scripts)}
    with scratch_folder({files[name]: text for name, text in scripts.items()}) as folder:
        findings = scan([folder], project, Query(old, new, device), jobs=1).findings
    of_randomness = {case.name for case in project.cases() if "random" in case.tags}
    for each in (each for each in differences if each.id in scripts):
        names = [
            finding.problem.name
            for finding in findings
            if Path(finding.file).name == files[each.id]
            and _bare(finding.place.api) == _bare(each.api)
        ]
        if "manual_seed" in scripts[each.id]:  # it draws, which a case about NaN does not explain
            names = [name for name in names if name in of_randomness]
        each.cases = [name for name in dict.fromkeys(names) if not name.startswith(REMOVED)]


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
