"""The four answers to "are we sure?", side by side. See docs/verdicts.md.

| Who    | First answer  | Believed when                                                     |
|--------|---------------|-------------------------------------------------------------------|
| run    | a fork        | it is as expected, or fresh interpreters say so too (`VerdictCounts`) |
| record | several forks | they agree, and so does a fresh run at each end of a new range    |
| sweep  | a fresh run   | always, but for a hang (`observe_fresh`)                          |
| bisect | a fresh run   | as for sweep, and both ends of the boundary repeat it (`repeats`) |

Variants first run in batches. `run` believes a group of surprises when fresh runs repeat a sample
of it (`sample_of_group`). `record` runs a variant alone at each end of a failure.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.model.condition import Variables
from torchcases.model.messages import choose_fragment
from torchcases.model.observation import Observation
from torchcases.model.results import Verdict
from torchcases.model.symptoms import is_same, symptom_of
from torchcases.model.timeline import Entry, entry_at
from torchcases.model.versions import TorchVersion

CONFIRMATIONS = 2  # fresh runs
_PATIENCE = 2  # times the timeout, after a hang: one slow moment must not decide anything
T = TypeVar("T")
_GROUP_SAMPLE = 4
_SAMPLES = 12  # runs of a script over all builds, at least, so that a flaky one shows
# Allocator settings that expose a read of stray memory. What lies past a block's end is fixed by
# details such as the length of PATH, so only another heap is a new chance to see such a bug.
# glibc writes marker bytes after every block. Before 2.34 it has no such library, and needs none.
GUARDED: Variables = (("LD_PRELOAD", "libc_malloc_debug.so.0"), ("MALLOC_CHECK_", "3"))
_SCRIBBLED = ("MALLOC_PERTURB_", "165")
HEAPS: tuple[Variables, ...] = (
    GUARDED,
    # Blocks that glibc caches are never scribbled on.
    (_SCRIBBLED, ("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0")),
    (_SCRIBBLED, ("PYTHONMALLOC", "malloc")),
)
# Another heap and other kernels. `record` keeps only a symptom that survives both, since one that
# comes from stray memory or from the vector width would differ on the next machine.
OTHER_ALLOCATOR_AND_KERNELS = (*HEAPS[1], ("ATEN_CPU_CAPABILITY", "default"))


@dataclass
class VerdictCounts:
    """The rule of `run`: the runs of one script on one build, by verdict."""

    runner: Runner
    script: Script
    verdict_of: Callable[[Observation], Verdict]
    seen: dict[Verdict, tuple[Observation, int]] = field(default_factory=dict)  # and how often

    def sample(self, *, fresh: bool = False) -> None:
        self.count(self.runner.observe(self.script, fresh=fresh))

    def count(self, observation: Observation) -> None:
        verdict = self.verdict_of(observation)
        self.seen[verdict] = observation, self.seen.get(verdict, (None, 0))[1] + 1

    @property
    def is_surprising(self) -> bool:
        return any(verdict.fails(strict=True) for verdict in self.seen)

    @property
    def disagrees(self) -> bool:
        """A bug that is declared to come and go gives two verdicts, and neither is a surprise."""
        return len(self.seen) > 1 and self.is_surprising

    def confirm(self) -> str:
        """Put a surprise to fresh interpreters. Gives a note if they overrule it."""
        if not self.is_surprising or self.disagrees:
            return ""
        ((verdict, (first, times)),) = self.seen.items()
        if first.outcome == "hang":
            self.script = replace(self.script, timeout=_PATIENCE * self.script.timeout)
        # A tight deadline or the machine may have misled us, and a bug may hide for once.
        excused = first.outcome == "hang" or bool(first.fault)
        if not first.fresh or excused:
            self.seen.clear()
        for _ in range(CONFIRMATIONS):
            self.sample(fresh=True)
        if verdict in self.seen:
            return ""
        for _ in range(CONFIRMATIONS):  # make sure that overruling it is not chance
            self.sample(fresh=True)
        if not (excused or verdict is Verdict.RESOLVED or self._forks_repeat(verdict)):
            self.seen[verdict] = first, times
            return ""
        return f"the first run gave {first.describe(80)}, but fresh interpreters do not; they count"

    def _forks_repeat(self, verdict: Verdict) -> bool:
        """Only what new workers show every time is the fork's doing. Anything rarer is flaky."""
        again = (self.runner.observe(self.script, new_worker=True) for _ in range(CONFIRMATIONS))
        return all(self.verdict_of(seen) is verdict for seen in again)


def sample_of_group(group: Sequence[T]) -> Sequence[T]:
    """Spread over the group, since its neighbours are variants of one API."""
    return group[:: -(-len(group) // _GROUP_SAMPLE)]


def rounds_to_record(builds: int, *, fresh: bool) -> int:
    return CONFIRMATIONS if fresh else max(CONFIRMATIONS, _SAMPLES // builds)


def ends_to_confirm(
    old: Sequence[Entry], new: Sequence[Entry], versions: Sequence[TorchVersion]
) -> set[tuple[TorchVersion, str]]:
    """Which scripts `record` must run fresh, and where."""

    def ranges(entries: Sequence[Entry]) -> set[tuple[Entry, TorchVersion, TorchVersion]]:
        covered = {e: [v for v in versions if entry_at(entries, v) is e] for e in entries}
        return {(entry, inside[0], inside[-1]) for entry, inside in covered.items() if inside}

    ends = {version for _, *both in ranges(new) - ranges(old) for version in both}
    inside = [version for version in versions if entry_at(new, version)]
    outermost = ends.intersection(inside[:1] + inside[-1:])
    return {(v, "repro") for v in ends} | {(v, "fixed") for v in outermost}


def agree(fork: Observation, fresh: Observation) -> bool:
    """Whether they differ in nothing that a timeline can hold. `record` asks before a preload."""

    def facts(seen: Observation) -> object:
        words = choose_fragment([seen.message]) if seen.outcome == "raises" else ""
        return seen.outcome, seen.type, seen.at, words, set(seen.warnings), seen.fault

    return facts(fork) == facts(fresh) and is_same(symptom_of(fork), symptom_of(fresh))


def observe_fresh(runner: Runner, script: Script) -> Observation:
    seen = runner.observe(script, fresh=True)
    if seen.outcome == "hang":
        seen = runner.observe(replace(script, timeout=_PATIENCE * script.timeout), fresh=True)
    return seen


def repeats(runner: Runner, script: Script) -> Iterator[Observation]:
    return (observe_fresh(runner, script) for _ in range(CONFIRMATIONS))


def describe_heap(heap: Variables) -> str:
    return " ".join(f"{name}={value}" for name, value in heap)
