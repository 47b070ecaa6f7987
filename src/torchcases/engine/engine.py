"""Checks and builds in, results out. Every front end is an adapter around this."""

import datetime
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

from torchcases.builds.build import Build, Target
from torchcases.builds.driver import acquire
from torchcases.builds.targets import ReleaseTarget, choose_targets
from torchcases.engine.cases import check_all
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Settings, default_jobs
from torchcases.engine.variants import VariantChecks
from torchcases.errors import CannotRun, UsageError
from torchcases.model.case import SCRIPTS, Case, CheckId
from torchcases.model.matrix import Matrix
from torchcases.model.results import BuildRecord, Result, Results, Run
from torchcases.util.text import printable
from torchcases.variants.question import Subject, Variant

T = TypeVar("T")
Checks = Sequence[tuple[Case, str]]  # each with the name of a script


@dataclass(frozen=True)
class Engine:
    device: str
    settings: Settings
    discard: bool = False
    as_nightly: bool = False
    strict: bool = False
    repeat: int = 1
    shard: str = ""  # only noted in the results: whoever chooses the checks applies it
    with_variants: bool = False  # likewise
    selection: str = ""  # likewise

    def torch_words(
        self, torch: Sequence[str], pythons: Sequence[str], default: Sequence[str] = ()
    ) -> Sequence[str]:
        """`torch`; or if no build is named, the suite's builds, or else `default`."""
        if torch or pythons:
            return torch
        suite = self.settings.suite
        return suite.torch if suite and suite.torch else default

    def targets(
        self,
        matrix: Matrix,
        torch: Sequence[str],
        pythons: Sequence[str],
        default: Sequence[str] = (),
    ) -> list[Target]:
        """With no build named anywhere, the torch installed here."""
        torch = self.torch_words(torch, pythons, default)
        return choose_targets(torch, pythons, self.device, matrix, env=self.settings.env)

    def target(self, matrix: Matrix, word: str) -> Target:
        """For --good and --bad: `word` is as for --torch, or else the path of an interpreter."""
        if word == "all":
            raise UsageError("--good and --bad each take one build, such as 2.4 or latest.")
        is_path = os.sep in word or word.startswith("python")
        (target,) = self.targets(matrix, [] if is_path else [word], [word] if is_path else [])
        return target

    def check(
        self,
        wanted: Mapping[Target, Sequence[Subject]],
        title: str = "",
        scripts: Sequence[str] = SCRIPTS,
    ) -> Results:
        """Judge each build's subjects. A build that cannot be used gives a run with an error."""

        def work(target: Target, runner: Runner) -> Run:
            cases = [each for each in wanted[target] if isinstance(each, Case)]
            variants = [each for each in wanted[target] if isinstance(each, Variant)]
            futures = self.start(runner, [(c, s) for c in cases for s in scripts if s in c.scripts])
            results = [future.result() for future in futures.values()]
            checks = VariantChecks(runner, variants, as_nightly=self.as_nightly)
            checks.run(self.repeat)
            results += checks.results().values()
            return replace(self.new_run(target.label, runner), results=results)

        done: dict[Target, Run | CannotRun] = {}
        self.each(list(wanted), work, done, title, must_be_usable=False)
        return Results(runs=[self.as_run(target, done[target]) for target in wanted])

    @contextmanager
    def acquire(self, target: Target) -> Iterator[Build]:
        """The build, with the suite's packages over it. Raises CannotRun."""
        suite = self.settings.suite
        if suite and isinstance(target, ReleaseTarget):
            target = replace(target, source=suite.source)
        with ExitStack() as held:
            build = held.enter_context(acquire(target, self.device, discard=self.discard))
            if suite and suite.packages:
                from torchcases.builds.packages import with_packages  # slow to import

                search_path = self.settings.env.get("PYTHONPATH")
                layer = with_packages(build, suite, search_path, discard=self.discard)
                build = held.enter_context(layer)
            yield build

    @contextmanager
    def open(self, target: Target, scripts: int) -> Iterator[Runner]:
        """One build, ready for that many scripts. Raises CannotRun."""
        with (
            self.acquire(target) as build,
            Runner(build, self.device, self.settings, scripts) as runner,
        ):
            yield runner

    def start(self, runner: Runner, checks: Checks) -> dict[CheckId, Future[Result]]:
        futures = check_all(runner, checks, as_nightly=self.as_nightly, repeat=self.repeat)
        ids = (CheckId(case.name, script) for case, script in checks)
        return dict(zip(ids, futures, strict=True))

    def new_run(self, label: str, runner: Runner | None = None) -> Run:
        """A run with no results yet. Without a runner, nothing is known of its build."""
        condition = runner.condition if runner else self.settings.condition(self.device)
        return Run(
            build=runner.record if runner else BuildRecord(version=label),
            device=condition.device.name,
            label=label,
            started=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            as_nightly=self.as_nightly,
            strict=self.strict,
            threads=condition.threads,
            env=dict(condition.without_secrets().env),
            shard=self.shard,
            selection=self.selection,
            variants=self.with_variants,
            notes=tuple(runner.notes) if runner else (),
        )

    def as_run(self, target: Target, outcome: Run | CannotRun) -> Run:
        if isinstance(outcome, Run):
            return outcome
        return replace(self.new_run(target.label), error=str(outcome))

    def on_every_build(
        self, targets: Sequence[Target], work: Callable[[Target, Runner], None], title: str
    ) -> None:
        """For `record`. Raises CannotRun unless every build did the work."""
        done: dict[Target, CannotRun | None] = {}
        self.each(targets, work, done, title)
        for error in filter(None, done.values()):
            raise CannotRun(f"{error} Nothing was recorded.")

    def each(
        self,
        targets: Sequence[Target],
        work: Callable[[Target, Runner], T],
        done: dict[Target, T | CannotRun],
        title: str,
        *,
        must_be_usable: bool = True,
    ) -> None:
        """Fill `done` as builds finish, so that an interrupted caller keeps what it has.

        With a title, progress and each fallback go to standard error. With `must_be_usable`, a
        build on which no script can run counts as one that could not run.
        """
        jobs = self.settings.jobs or default_jobs(self.device)
        # Builds run side by side with one worker each, so that each torch is imported once.
        at_once = 1 if self.discard else max(1, min(jobs, len(targets)))
        settings = replace(self.settings, jobs=max(1, jobs // at_once))
        running: dict[Future[T], tuple[Target, Runner]] = {}

        def finish(target: Target, outcome: T | CannotRun, notes: Sequence[str] = ()) -> None:
            done[target] = outcome
            state = " could not run" if isinstance(outcome, CannotRun) else ""
            lines = [f"{title} [{len(done)}/{len(targets)}] {target.label}{state}", *notes]
            if title:
                print(printable("\n  ".join(lines)), file=sys.stderr)

        def collect() -> None:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                target, runner = running.pop(future)
                try:
                    finish(target, future.result(), runner.notes)
                except CannotRun as error:
                    finish(target, error)

        def on_one(target: Target, runner: Runner, held: ExitStack) -> T:
            with held, runner:
                if must_be_usable and runner.unusable:
                    raise CannotRun(runner.unusable)
                return work(target, runner)

        with ThreadPoolExecutor(at_once) as threads:
            try:
                for target in targets:
                    while len(running) >= at_once:
                        collect()
                    held = ExitStack()
                    try:  # on this thread, so that Ctrl-C stops an install
                        build = held.enter_context(self.acquire(target))
                    except CannotRun as error:
                        finish(target, error)
                        continue
                    runner = Runner(build, self.device, settings)
                    running[threads.submit(on_one, target, runner, held)] = target, runner
                while running:
                    collect()
            finally:
                for _, runner in running.values():
                    runner.interrupt()
