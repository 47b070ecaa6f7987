"""Getting the measurements for `record`: from builds here, or from another machine's results."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from torchcases.builds.build import Target
from torchcases.engine.certainty import (
    OTHER_ALLOCATOR_AND_KERNELS,
    agree,
    ends_to_confirm,
    rounds_to_record,
)
from torchcases.engine.engine import Engine
from torchcases.engine.needs import lack_of
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.errors import CannotRun, shown
from torchcases.model.case import Case
from torchcases.model.devices import CPU
from torchcases.model.observation import Observation
from torchcases.model.results import Result, Run, Verdict
from torchcases.model.symptoms import is_same, symptom_of
from torchcases.model.timeline import Entry
from torchcases.model.versions import TorchVersion, is_source_build, parse_version
from torchcases.record.derive import Measurement, Refusal
from torchcases.record.request import RecordRequest
from torchcases.record.symptoms import derive_symptoms
from torchcases.worker.protocol import SLOW_MODULES

_SampleKey = tuple[str, TorchVersion, str]  # case, version, script


@dataclass
class Samples:
    """Observations on one device."""

    seen: dict[_SampleKey, list[Observation]] = field(default_factory=lambda: defaultdict(list))
    mid_cycle: set[TorchVersion] = field(default_factory=set)  # source builds, not those releases

    def __post_init__(self) -> None:
        self._versions: tuple[int, list[TorchVersion]] = 0, []  # for that many keys

    def of(self, case: Case) -> dict[TorchVersion, Measurement]:
        if self._versions[0] != len(self.seen):
            self._versions = len(self.seen), sorted({version for _, version, _ in self.seen})
        versions = (version for version in self._versions[1] if applies(case, version))
        runs = {v: [self.seen.get((case.name, v, s), []) for s in case.scripts] for v in versions}
        return {version: Measurement(*each) for version, each in runs.items() if all(each)}

    def preload_of(self, case: Case) -> tuple[str, ...]:
        """What the case's `preload` should be."""
        return case.preload

    def unsteady_symptoms(self, case: Case) -> Sequence[str]:
        return ()


def applies(case: Case, version: TorchVersion) -> bool:
    return not case.timeline(CPU.name).has_ended(version) and (
        case.earliest is None or version >= case.earliest
    )


class Sampler(Samples):
    """Samples that are taken here."""

    def __init__(self, engine: Engine, targets: Sequence[Target], request: RecordRequest) -> None:
        super().__init__()
        self._request = request
        self._engine, self._targets = engine, targets
        self._target_of: dict[TorchVersion, Target] = {}
        self._may_preload: set[TorchVersion] = set()
        self._preloads: dict[str, tuple[str, ...]] = {}  # where they differ from the case's own
        self._unsteady: dict[str, list[str]] = defaultdict(list)

    def measure(self, cases: Sequence[Case]) -> None:
        def work(target: Target, runner: Runner) -> None:
            self._measure_on(target, runner, cases)

        self._engine.on_every_build(self._targets, work, "Measuring")

    def measure_also(self, cases: Mapping[Target, Sequence[Case]]) -> dict[Target, CannotRun]:
        """Measure on further builds, and give those that could not run."""

        def work(target: Target, runner: Runner) -> None:
            self._measure_on(target, runner, cases[target])

        done: dict[Target, CannotRun | None] = {}
        self._engine.each(list(cases), work, done, "Measuring patch releases")
        return {target: error for target, error in done.items() if error}

    def _measure_on(self, target: Target, runner: Runner, cases: Sequence[Case]) -> None:
        self._request.require_fit(runner)
        self._target_of[runner.version] = target
        if runner.probed.mid_cycle:
            self.mid_cycle.add(runner.version)
        if runner.probed.may_preload(cases[0].matrix.latest) and not runner.settings.fresh:
            self._may_preload.add(runner.version)
        rounds = rounds_to_record(len(self._targets), fresh=self._engine.settings.fresh)
        fit = [c for c in cases if applies(c, runner.version) and not lack_of(runner, c)]
        wanted = [(case, script) for case in fit for script in case.scripts]
        list(runner.map(lambda pair: self._sample(runner, *pair, rounds), wanted))

    def confirm(self, timelines: Sequence[tuple[Case, Sequence[Entry]]]) -> None:
        """Put what is new to fresh interpreters: the ends of ranges, symptoms and preloads."""
        device = self._engine.device
        tasks: dict[Target, list[Callable[[Runner], object]]] = defaultdict(list)

        def add(version: TorchVersion, task: Callable[..., object], *facts: object) -> None:
            tasks[self._target_of[version]].append(lambda runner: task(runner, *facts))

        for case, entries in timelines:
            measured = self.of(case)
            for version, script in ends_to_confirm(case.entries(device), entries, list(measured)):
                if script in case.scripts:
                    add(version, self._fresh_sample, case, script)
            old = case.symptoms.get(device, {})
            if not self._engine.discard:  # its builds are gone
                for version, text in derive_symptoms(old, entries, measured, ()).items():
                    if text and version in measured and old.get(version) != text:
                        add(version, self._check_symptom, case, text)
            versions = self._may_preload.intersection(measured)
            runs = (seen for v in versions for seen in (*measured[v].repro, *measured[v].fixed))
            slow = {module for seen in runs for module in seen.slow_imports}
            if case.name not in self._preloads and not slow <= set(case.preload):
                modules = (*(m for m in SLOW_MODULES if m in slow), *case.preload)
                self._preloads[case.name] = modules = tuple(dict.fromkeys(modules))
                for version in versions:
                    for script in case.scripts:
                        add(version, self._try_preload, replace(case, preload=modules), script)

        def work(target: Target, runner: Runner) -> None:
            list(runner.map(lambda task: task(runner), tasks[target]))

        self._engine.on_every_build(list(tasks), work, "Confirming")

    def preload_of(self, case: Case) -> tuple[str, ...]:
        return self._preloads.get(case.name, case.preload)

    def unsteady_symptoms(self, case: Case) -> Sequence[str]:
        return self._unsteady[case.name]

    def _sample(self, runner: Runner, case: Case, which: str, rounds: int) -> None:
        runs = self.seen[case.name, runner.version, which]
        script = replace(Script.of(case, which), preload=())
        may_preload = case.preload and runner.version in self._may_preload
        if may_preload and (fork := self._try_preload(runner, case, which)):
            runs.append(fork)
            script = Script.of(case, which)
        # Hangs take a whole timeout each, so they are left to the confirmation.
        while len(runs) < rounds and not (runs and runs[0].outcome == "hang"):
            runs.append(runner.observe(script))

    def _try_preload(self, runner: Runner, case: Case, which: str) -> Observation | None:
        """A preloaded fork's answer, if a fresh interpreter gives it too. If not, none is kept."""
        fork = runner.observe(Script.of(case, which))
        finished = fork.outcome not in ("crash", "hang")
        release_lacks_them = (
            finished and not fork.slow_imports and {*case.preload} <= {*SLOW_MODULES}
        )
        if fork.fresh or release_lacks_them or agree(fork, self._fresh_sample(runner, case, which)):
            return fork
        self._preloads[case.name] = ()
        return None

    def _fresh_sample(self, runner: Runner, case: Case, which: str) -> Observation:
        runs = self.seen[case.name, runner.version, which]
        if not any(seen.fresh for seen in runs):
            runs.append(runner.observe(Script.of(case, which), fresh=True))
        return next(seen for seen in runs if seen.fresh)

    def _check_symptom(self, runner: Runner, case: Case, text: str) -> None:
        # It gets a second thread too, since a symptom must also hold under `run --threads`.
        script = replace(
            Script.of(case, "repro"),
            default_env=OTHER_ALLOCATOR_AND_KERNELS,
            threads=case.threads or 2,
        )
        seen = runner.observe(script, fresh=True)
        if not is_same(text, symptom_of(seen)):
            self._unsteady[case.name].append(text)


def adopt(
    case: Case, rows: Iterable[tuple[Path, Run, Result]], request: RecordRequest
) -> dict[str, Samples]:
    """The case's observations by device, from its results and the file and run of each."""
    found: dict[str, Samples] = defaultdict(Samples)
    for path, run, result in rows:
        if not result.observed or result.script not in case.scripts:
            continue
        where = f"{result.script}.py on {run.build.version} in {shown(path)}"
        if problem := request.why_unfit(run.build.version, run.condition):
            raise Refusal(f"{where}: {problem}")
        if result.digest not in ("", case.digest(result.script)):
            raise Refusal(f"{where} is not today's script. Run the case again there.")
        if result.verdict in (Verdict.FLAKY, Verdict.BROKEN_CASE):
            raise Refusal(f"{where} is {result.verdict}: {result.reason}.")
        key = case.name, parse_version(run.build.version), result.script
        found[run.device].seen[key].append(result.observed)
        if is_source_build(run.build.version):
            found[run.device].mid_cycle.add(key[1])
    return found
