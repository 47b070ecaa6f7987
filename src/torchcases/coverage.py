"""`coverage`: how much of a build's public API the variants cover."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from torchcases.builds.build import Target
from torchcases.engine.engine import Engine
from torchcases.engine.interpret import WORKER
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.errors import CannotRun, Exit
from torchcases.project import Project
from torchcases.util.text import count, printable
from torchcases.variants.catalogue import FOLDER, folder_for
from torchcases.variants.plan import expected_states
from torchcases.variants.question import Variant
from torchcases.variants.states import ABSENT, UNCHECKED
from torchcases.variants.triage import exclusions


def print_coverage(
    project: Project, engine: Engine, targets: Sequence[Target], *, by_api: bool
) -> Exit:
    variants, folder = project.variants(project.cases()), folder_for(project.root / FOLDER)
    catalogue, excluded = project.catalogue(folder), exclusions(folder).values()
    code = Exit.OK
    for target in targets:
        with engine.open(target, scripts=1) as runner:
            names = _public_routines(runner)
        status = dict.fromkeys(names, "lacking")
        status |= {name: "excluded" for name in names if any(e.fullmatch(name) for e in excluded)}
        status |= {name: "covered" for name in names if name in catalogue.apis}
        applying = [
            variant
            for variant in variants
            if (states := expected_states(variant.timeline("cpu"), runner.version, project.matrix))
            and states.isdisjoint({ABSENT, UNCHECKED})
        ]
        print(_describe(runner.record.version, status, applying, by_api=by_api))
        if "lacking" in status.values():
            code = Exit.SURPRISE
    return code


def _public_routines(runner: Runner) -> list[str]:
    with tempfile.NamedTemporaryFile("r") as file:
        script = Script(WORKER / "routines.py", default_env=(("TORCHCASES_ROUTINES", file.name),))
        seen = runner.observe(script)
        if seen.outcome != "ok":
            raise CannotRun(
                f"cannot list the routines of torch {runner.version}: {seen.describe()}"
            )
        return file.read().split()


def _describe(
    version: str, status: Mapping[str, str], applying: Sequence[Variant], *, by_api: bool
) -> str:
    """`status` says of each public routine whether it is "covered", "excluded" or "lacking"."""
    namespaces: dict[str, Counter[str]] = defaultdict(Counter)
    for name, word in status.items():
        namespaces[name.rpartition(".")[0]][word] += 1
    namespaces["all"] = Counter(status.values())
    lines = [f"{f'torch {version}':<24} {'covered':>8} {'excluded':>8} {'lacking':>8}"]
    lines += (
        f"{name:<24} {counts['covered']:>8} {counts['excluded']:>8} {counts['lacking']:>8}"
        for name, counts in namespaces.items()
    )
    questions: dict[str, list[str]] = defaultdict(list)
    for variant in applying:
        questions[variant.case.name].append(variant.api.name)
    questions["all"] = [variant.api.name for variant in applying]
    width = max(map(len, questions))
    lines += ["", f"{'question':<{width}} {'APIs':>8} {'variants':>8}"]
    lines += (f"{name:<{width}} {len(set(a)):>8} {len(a):>8}" for name, a in questions.items())
    if by_api:
        counts = Counter(questions["all"])
        lines.append("")
        lines += (
            f"{name}: {word}, {count(counts[name], 'variant')}" for name, word in status.items()
        )
    if lacking := [name for name, word in status.items() if word == "lacking"]:
        lines += ["", f"Neither in the catalogue nor excluded: {', '.join(lacking)}"]
    return printable("\n".join(lines))
