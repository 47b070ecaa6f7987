"""`coverage`: how much of a build's public API the variants cover, and a hunt reaches."""

import json
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from torchcases.builds.build import Target
from torchcases.engine.engine import Engine
from torchcases.engine.interpret import WORKER
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.errors import CannotRun, Exit
from torchcases.hunt.arguments import values_of
from torchcases.hunt.probing import probed
from torchcases.hunt.reach import full_name, names_used, parameters_drawn
from torchcases.hunt.sides import Side
from torchcases.hunt.subjects import subjects_of
from torchcases.project import Project
from torchcases.util.text import count, printable
from torchcases.variants.catalogue import FOLDER, Catalogue, folder_for
from torchcases.variants.plan import expected_states
from torchcases.variants.question import Variant
from torchcases.variants.states import ABSENT, UNCHECKED
from torchcases.variants.triage import exclusions
from torchcases.worker.batch import FILLING

_WORDS = _COVERED, _EXCLUDED, _LACKING = "covered", "excluded", "lacking"
_Status = Mapping[str, str]  # one of _WORDS for each name


def print_coverage(
    project: Project, engine: Engine, targets: Sequence[Target], *, by_api: bool
) -> Exit:
    """Only a gap in the variants fails."""
    catalogue = project.catalogue(folder_for(project.root / FOLDER))
    code = Exit.OK
    for target in targets:
        with engine.open(target, scripts=1) as runner:
            routines, members = _public_names(runner)
            status = _status(routines, catalogue.apis, exclusions(catalogue.folder).values())
            lines = _of_variants(project, runner, status, by_api=by_api)
            if runner.record.numpy:
                lines += ["", *_of_hunt(catalogue, runner, [*routines, *members])]
        print(printable("\n".join(lines)))
        if _LACKING in status.values():
            code = Exit.SURPRISE
    return code


def _of_variants(project: Project, runner: Runner, status: _Status, *, by_api: bool) -> list[str]:
    questions: dict[str, list[str]] = defaultdict(list)
    applying = [v for v in project.variants(project.cases()) if _applies(v, project, runner)]
    for variant in applying:
        questions[variant.case.name].append(variant.api.name)
    questions["all"] = [variant.api.name for variant in applying]
    width = max(map(len, questions))
    lines = _table(f"torch {runner.record.version}", status)
    lines += ["", f"{'question':<{width}} {'APIs':>8} {'variants':>8}"]
    lines += (f"{name:<{width}} {len(set(a)):>8} {len(a):>8}" for name, a in questions.items())
    if by_api:
        counts = Counter(questions["all"])
        lines.append("")
        lines += (
            f"{name}: {word}, {count(counts[name], 'variant')}" for name, word in status.items()
        )
    return lines + _lacking("Neither in the catalogue nor excluded", status)


def _applies(variant: Variant, project: Project, runner: Runner) -> bool:
    states = expected_states(variant.timeline("cpu"), runner.version, project.matrix)
    return bool(states and states.isdisjoint({ABSENT, UNCHECKED}))


def _of_hunt(catalogue: Catalogue, runner: Runner, public: Sequence[str]) -> list[str]:
    used, listed = names_used(catalogue), values_of(catalogue)
    reasons = exclusions(catalogue.folder, "undrawn").values()
    drawn = {name for name in public if name in catalogue.apis or full_name(name) in used}
    names = _status(public, drawn, reasons)
    has_values: dict[str, bool] = {}
    for programs in probed(subjects_of(catalogue, "cpu"), Side(runner, FILLING), "cpu"):
        has_values |= parameters_drawn(programs, listed)
    parameters = _status(has_values, {name for name in has_values if has_values[name]}, reasons)
    lines = [*_table("names that a hunt uses", names), "", *_table("its parameters", parameters)]
    return lines + _lacking("Neither drawn nor excluded", {**names, **parameters})


def _public_names(runner: Runner) -> list[list[str]]:
    """The routines that could have an entry, and the members of other namespaces."""
    with tempfile.NamedTemporaryFile("r") as file:
        script = Script(WORKER / "routines.py", default_env=(("TORCHCASES_ROUTINES", file.name),))
        seen = runner.observe(script)
        if seen.outcome != "ok":
            raise CannotRun(
                f"cannot list the routines of torch {runner.version}: {seen.describe()}"
            )
        return list(json.load(file))


def _status(
    names: Iterable[str], covered: Collection[str], reasons: Collection[re.Pattern[str]]
) -> _Status:
    def word(name: str) -> str:
        if name in covered:
            return _COVERED
        return _EXCLUDED if any(each.fullmatch(name) for each in reasons) else _LACKING

    return {name: word(name) for name in names}


def _table(title: str, status: _Status) -> list[str]:
    namespaces: dict[str, Counter[str]] = defaultdict(Counter)
    for name, word in status.items():
        namespaces[name.rpartition(".")[0]][word] += 1
    namespaces["all"] = Counter(status.values())
    width = max(24, *map(len, namespaces))
    rows = {title: _WORDS} | {
        name: tuple(str(counts[word]) for word in _WORDS) for name, counts in namespaces.items()
    }
    return [" ".join([name.ljust(width), *(c.rjust(8) for c in row)]) for name, row in rows.items()]


def _lacking(title: str, status: _Status) -> list[str]:
    lacking = [name for name, word in status.items() if word == _LACKING]
    return ["", f"{title}: {', '.join(lacking)}"] if lacking else []
