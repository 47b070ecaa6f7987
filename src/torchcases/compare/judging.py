"""Making each kept call on both builds, and telling a difference from rounding."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from torchcases.compare.recording import RecordedCall
from torchcases.compare.replays import PRECISIONS, MadeTensor, Replayed
from torchcases.hunt.changes import MEMORY, NUMBER, WARNING, DrawChange, change_between
from torchcases.hunt.scope import DrawScope
from torchcases.hunt.sides import SLOW_TIMEOUT, BuildAnswer, Side, Sides
from torchcases.model.messages import cause
from torchcases.util.files import MIB
from torchcases.util.text import shorten
from torchcases.worker.batch import OTHER_FILLING

_BYTES_AT_ONCE = 200 * MIB  # of inputs. The good build's results wait on disk for the bad build's.
_NUDGES = 6
_NEIGHBOURS = 32  # on each side of the number that is furthest off
_AS_FAR = 1 / 4  # of the gap between the builds
_NOISE_OF_FLOAT64 = 1e-10
_MOST_PASSED_OVER = 40


@dataclass(frozen=True)
class CallVerdict:
    replayed: Replayed
    change: DrawChange | None = None
    gap: str = ""  # why it was not compared
    remark: str = ""


@dataclass(frozen=True)
class Replayer:
    """Both sides fill new memory alike, so that a build does not differ from itself."""

    sides: Sides
    scope: DrawScope

    def verdicts(self, calls: Sequence[RecordedCall]) -> Iterator[CallVerdict]:
        for batch in _batches(calls):
            replays = list(map(Replayed.of, batch))
            for replayed, answers in zip(replays, self.answers(replays), strict=True):
                verdict = self.verdict(replayed, *answers)
                if not (verdict.change or verdict.gap or _is_faithful(replayed, answers[0])):
                    verdict = replace(verdict, gap="made alone, it gives another result")
                yield verdict

    def answers(
        self, replays: Sequence[Replayed], note: str = ""
    ) -> list[tuple[BuildAnswer, BuildAnswer]]:
        programs = [each.pieces(note) for each in replays]
        alone = any(each.call.kept["settings"] for each in replays)
        return self.sides.compare(self.scope, programs, timeout=SLOW_TIMEOUT, alone=alone)

    def verdict(self, replayed: Replayed, good: BuildAnswer, bad: BuildAnswer) -> CallVerdict:
        if good.outcome != "ok":
            return CallVerdict(replayed, gap=f"made alone, it fails: {_said(good)}")
        if "SIGKILL" in bad.message or bad.stage == "reading":
            return CallVerdict(replayed, gap=f"its result could not be read: {_said(bad)}")
        change = change_between(good, bad)
        if change is None or change.kind in (WARNING, MEMORY):
            return CallVerdict(replayed)
        if change.fact != NUMBER:
            return CallVerdict(replayed, change)
        numbers = _Neighbourhood(self, replayed, change)
        varying = [side for side in (self.sides.good, self.sides.bad) if numbers.varies_on(side)]
        if len(varying) == 2:
            return CallVerdict(replayed, gap="each build differs from itself there")
        if varying:
            version = varying[0].runner.record.version
            return CallVerdict(replayed, change, remark=f"{version} also differs from itself.")
        if not numbers.is_rounding():
            return CallVerdict(replayed, change)
        if len(replayed.passed_over) == _MOST_PASSED_OVER:
            return CallVerdict(replayed, gap="rounding decides too many of its results")
        rest = replace(replayed, passed_over=(*replayed.passed_over, change.difference["of"]))
        return self.verdict(rest, *self.answers([rest])[0])


class _Neighbourhood:
    """The numbers around the one that is furthest off, as the call gives them under controls."""

    def __init__(self, replayer: Replayer, replayed: Replayed, change: DrawChange) -> None:
        self._replayer, self._replayed = replayer, replayed
        found = change.difference
        self._gap = _furthest([found["good"]], [found["bad"]])
        around = f"{max(0, found['at'] - _NEIGHBOURS)}:{found['at'] + _NEIGHBOURS}"
        self._note = f"unpacked(seen[{found['of']!r}][1])[{around}].tolist()"

    def varies_on(self, side: Side) -> bool:
        sides = side, replace(side, filling=OTHER_FILLING)
        first, second = (self._on(each, [self._replayed])[0] for each in sides)
        return self._is_as_far(first, second)

    def is_rounding(self) -> bool:
        """Whether the good build's own answer moves as far when its inputs are rounded otherwise.

        It does so at a kink too. There the builds differ in float64 as well, and that counts.
        """
        sides, replayed = self._replayer.sides, self._replayed
        share = PRECISIONS[replayed.coarsest_dtype]
        nudged = [replayed.with_tensors(partial(_nudged, share, seed)) for seed in range(_NUDGES)]
        wide = replayed.with_tensors(_widened)
        plain, good_wide, *moved = self._on(sides.good, [replayed, wide, *nudged])
        if not any(self._is_as_far(plain, each) for each in moved):
            return False
        if replayed.coarsest_dtype == "torch.float64" and self._gap < _NOISE_OF_FLOAT64:
            return True
        return not self._is_as_far(good_wide, self._on(sides.bad, [wide])[0])

    def _on(self, side: Side, replays: Sequence[Replayed]) -> list[list[float]]:
        programs = [each.pieces(self._note) for each in replays]
        answers = side.run(self._replayer.scope, programs, timeout=SLOW_TIMEOUT)
        return [each.note or [] for each in answers]

    def _is_as_far(self, one: Sequence[float], other: Sequence[float]) -> bool:
        return _furthest(one, other) >= _AS_FAR * self._gap


def _furthest(one: Sequence[float], other: Sequence[float]) -> float:
    """A run that failed has no numbers, and shows nothing."""
    pairs = ((a, b) for a, b in zip(one, other, strict=False) if repr(a) != repr(b))
    return max((abs(a - b) if math.isfinite(a - b) else math.inf for a, b in pairs), default=0)


def _nudged(share: float, seed: int, made: MadeTensor) -> MadeTensor:
    if not made.facts["stride"] and made.facts["shape"]:
        return made
    own_seed = seed * 1000 + sum(map(ord, made.name)) % 1000
    return replace(made, source=f"nudged({made.source}, {share}, {own_seed}).cpu()")


def _widened(made: MadeTensor) -> MadeTensor:
    dtype = "torch.complex128" if "complex" in made.facts["dtype"] else "torch.float64"
    return replace(made, source=f"{made.source}.to({dtype})") if made.is_continuous else made


def _is_faithful(replayed: Replayed, good: BuildAnswer) -> bool:
    """Whether the replay gave what the call gave in the program."""
    real = replayed.call.kept["digests"]
    if real is None:
        return True
    close = partial(math.isclose, rel_tol=1e-3, abs_tol=1e-6)
    return len(real) == len(good.note) and all(map(close, real, good.note))


def _said(answer: BuildAnswer) -> str:
    return shorten(f"{answer.type or answer.outcome}: {cause(answer.message)}", 160)


def _batches(calls: Sequence[RecordedCall]) -> Iterator[list[RecordedCall]]:
    batch: list[RecordedCall] = []
    size = 0
    for call in calls:
        batch.append(call)
        size += sum(each.stat().st_size for each in call.files)
        if size > _BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
