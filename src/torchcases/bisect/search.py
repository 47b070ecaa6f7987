"""The search itself. Every run is in a fresh interpreter."""

import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from torchcases.bisect.candidates import Candidate
from torchcases.bisect.outputs import BisectedOutputs
from torchcases.bisect.times import BisectedTimes
from torchcases.builds.resolve import IndexFailure
from torchcases.engine.certainty import observe_fresh, repeats
from torchcases.engine.engine import Engine
from torchcases.engine.needs import first_unmet, package_skip
from torchcases.engine.projects import lack_shown_by
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.errors import CannotRun, Error, Unsteady, UsageError
from torchcases.model.messages import choose_fragment
from torchcases.model.observation import Observation
from torchcases.model.results import BuildRecord
from torchcases.model.versions import TorchVersion
from torchcases.printout.sampling import printing_whole
from torchcases.printout.tokens import Tolerance
from torchcases.util.text import printable, shorten

Trait = Callable[[Observation], object]


def _message(seen: Observation) -> str:
    # A failed check prints values, and a hang its seconds: both differ from run to run.
    return choose_fragment([seen.message]) if seen.outcome in ("raises", "crash") else ""


def _warnings(seen: Observation) -> set[str]:
    return {choose_fragment([warning]) for warning in seen.warnings}


_TRAITS: tuple[Trait, ...] = (
    lambda seen: seen.outcome,
    lambda seen: (seen.outcome, seen.type),
    lambda seen: (seen.outcome, seen.type, seen.at),
    lambda seen: (seen.outcome, seen.type, seen.at, _message(seen)),
)


def telling_trait(good: Observation, bad: Observation) -> Trait | None:
    """The coarsest trait in which they differ, so that a rewording on the way is passed over."""
    if broken := set(bad.broken_since(good)):
        return lambda seen: broken <= set(seen.passed_tests)
    for trait in _TRAITS:
        if trait(good) != trait(bad):
            return trait
    if differing := _warnings(good) ^ _warnings(bad):
        return lambda seen: (seen.outcome, _warnings(seen) & differing)
    return None


def alike(one: Observation, other: Observation) -> bool:
    """Whether the two end in the same way, whatever they warn of."""
    return _TRAITS[-1](one) == _TRAITS[-1](other)


@dataclass(frozen=True)
class Experiment:
    """What is run on each build."""

    script: Script
    engine: Engine
    needs: tuple[str, ...] = ()
    tolerance: Tolerance | None = None  # if what it prints is compared
    is_timed: bool = False

    def following(
        self, timeout: float | None, tolerance: Tolerance | None, *, is_timed: bool
    ) -> "Experiment":
        script = replace(self.script, timeout=timeout or self.script.timeout)
        engine = replace(self.engine, settings=replace(self.engine.settings, fresh=True))
        script = printing_whole(script) if tolerance else script
        return Experiment(script, engine, self.needs, tolerance, is_timed)


@dataclass(frozen=True)
class Trial:
    """One build, and what the script did there. The build is held while it may be an end."""

    candidate: Candidate
    build: BuildRecord
    seen: Observation
    runner: Runner
    held: ExitStack

    @property
    def version(self) -> TorchVersion:
        return self.candidate.version


@dataclass
class Search:
    """Use it in a `with`. `good` may be older or newer than `bad`."""

    experiment: Experiment
    good: Trial = field(init=False)
    bad: Trial = field(init=False)
    sought: Trial = field(init=False)  # the bad end that was given
    trait: Trait = field(init=False)
    unusable: dict[TorchVersion, str] = field(default_factory=dict)
    tried: int = 0
    _held: ExitStack = field(default_factory=ExitStack)
    # What tells builds apart besides how the script ends.
    follower: BisectedOutputs | BisectedTimes | None = field(init=False, default=None)

    def __enter__(self) -> "Search":
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    @property
    def ends(self) -> tuple[Trial, Trial]:
        """Older first."""
        forward = self.good.version < self.bad.version
        return (self.good, self.bad) if forward else (self.bad, self.good)

    def start(self, good: Candidate, bad: Candidate) -> None:
        script, tolerance = self.experiment.script, self.experiment.tolerance
        if tolerance:
            self.follower = BisectedOutputs(script, tolerance, good.version, bad.version)
        elif self.experiment.is_timed:
            self.follower = BisectedTimes(script, good.version, bad.version)
        self.good = self._try(good)
        self.bad = self.sought = self._try(bad)
        if self._is_followed_as_bad(self.bad):
            self._confirm_follower()
        trait = telling_trait(self.good.seen, self.bad.seen)
        if self._is_followed_as_bad(self.bad) and alike(self.good.seen, self.bad.seen):
            trait = _no_trait  # the follower tells them apart, so a warning must not mislead
        if trait is None:
            raise self._no_change()
        self.trait = trait

    def narrow(self, candidates: Iterable[Candidate]) -> None:
        """Halve until none of `candidates` that can run is left between the ends."""
        remaining = sorted(candidates, key=lambda candidate: candidate.version)
        while True:
            low, high = (end.version for end in self.ends)
            remaining = [
                c for c in remaining if low < c.version < high and c.version not in self.unusable
            ]
            if not remaining:
                return
            middle = remaining[len(remaining) // 2]
            try:
                trial = self._try(middle)
            except IndexFailure:
                raise
            except CannotRun as error:
                self.unusable[middle.version] = str(error)
                _say(f"{middle.version}: stepped around: {shorten(str(error), 200)}")
                continue
            if self._is_like_good(trial):
                passed, self.good = self.good, trial
            else:
                passed, self.bad = self.bad, trial
            passed.held.close()

    def confirm(self) -> None:
        for end in self.ends:
            for again in repeats(end.runner, self.experiment.script):
                _require_sound(again, end.runner)
                if self.trait(again) != self.trait(end.seen):
                    raise Unsteady(
                        f"the script is flaky on {end.version}: first {end.seen.describe(80)}, "
                        f"then {again.describe(80)}. No boundary can be trusted until it is steady."
                    )
                if self.follower:  # an end that ran long ago may print a slow clock
                    self.follower.add_run(end.version, again)
        self._confirm_follower()
        # A place that has turned out to vary may be the one by which the ends were told apart.
        if self._is_like_good(self.bad):
            raise self._no_change()

    def _is_like_good(self, trial: Trial) -> bool:
        same_trait = self.trait(trial.seen) == self.trait(self.good.seen)
        return same_trait and not self._is_followed_as_bad(trial)

    def _is_followed_as_bad(self, trial: Trial) -> bool:
        return self.follower is not None and self.follower.is_bad(trial.version)

    def _confirm_follower(self) -> None:
        if self.follower:
            for end in self.ends:
                self.follower.confirm(end.version, end.runner)

    def _no_change(self) -> Error:
        if remedy := lack_shown_by(self.good.seen):
            return CannotRun(f"it fails on both builds: {self.good.seen.describe(200)}. {remedy}")
        if error := self.follower and self.follower.no_change():
            return error
        notes = list(self.follower.notes()) if self.follower else []
        problem = (
            f"the script does the same on {self.good.version} and {self.bad.version} "
            f"({self.good.seen.describe(120)}), so there is no change to find. Widen the "
            "range, or look for one that came and went with `torchcases sweep`."
        )
        if not self.follower and self.good.seen.output != self.bad.seen.output:
            notes.append("To compare what it prints, add --output.")
        return UsageError("\n".join([problem, *notes]))

    def _try(self, candidate: Candidate) -> Trial:
        experiment = self.experiment
        with ExitStack() as held:
            runner = held.enter_context(experiment.engine.open(candidate.target, scripts=1))
            if runner.unusable:
                raise CannotRun(runner.unusable)
            if need := first_unmet(runner, experiment.needs):
                raise CannotRun(f"the case needs {need}, which torch {candidate.version} lacks.")
            seen = observe_fresh(runner, experiment.script)
            if skip := package_skip(runner, seen):
                raise CannotRun(skip.reason)
            _require_sound(seen, runner)
            if self.follower:
                self.follower.add(candidate.version, runner, seen)
            self.tried += 1
            _say(f"{candidate.version}: {seen.describe(100)}")
            kept = self._held.enter_context(held.pop_all())
        return Trial(candidate, runner.record, seen, runner, kept)


def _no_trait(seen: Observation) -> None:
    """The same for every run."""


def _require_sound(seen: Observation, runner: Runner) -> None:
    if seen.fault:
        problem = f"the script says nothing about torch {runner.version}: {seen.fault}"
        raise CannotRun(". ".join(filter(None, [problem, lack_shown_by(seen)])))


def _say(line: str) -> None:
    print(printable(f"Bisecting {line}"), file=sys.stderr, flush=True)
