"""Running programs on the good build and on the bad one."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from torchcases.builds.build import Target
from torchcases.engine.batches import NO_SPINNING
from torchcases.engine.engine import Engine
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.engine.worker import CAN_FORK, scratch_folder
from torchcases.errors import CannotRun
from torchcases.hunt.programs import READING
from torchcases.hunt.scope import DrawScope
from torchcases.model.messages import GPU_BREAKDOWN
from torchcases.variants.template import BACKWARD, FORWARD, SET_UP, Piece
from torchcases.worker.batch import FILLING, OTHER_FILLING
from torchcases.worker.drawing import LIBRARY

if TYPE_CHECKING:
    from torchcases.worker.protocol import BatchRow, Drawing

TIMEOUT, SLOW_TIMEOUT = 3.0, 60.0  # seconds of processor time for one draw
PRELOAD = ("_torchcases_worker.compiler",)
_LAUNCHER = """\
import importlib
import torch
importlib.import_module("_torchcases_worker.drawing").main(__file__)
"""
_WORD = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
Pieces = Sequence[Piece]


@dataclass(frozen=True, slots=True)
class BuildAnswer:
    """What one build did with one program."""

    outcome: str
    stage: str = ""  # where it raised
    type: str = ""
    message: str = ""
    warnings: Sequence[str] = ()
    printed: str = ""
    difference: dict[str, Any] = field(default_factory=dict)  # from the other build
    note: Any = None
    is_random: bool = False  # it drew from a GPU's generator

    @property
    def tests_nothing(self) -> bool:
        return self.outcome in ("crash", "hang") or self.stage in (SET_UP, READING)

    @property
    def has_result(self) -> bool:
        return self.outcome == "ok" or self.stage == BACKWARD


_PLAIN = BuildAnswer("ok")
_NOT_RUN = BuildAnswer("hang", message="it was not run")


@dataclass(frozen=True)
class Side:
    runner: Runner
    filling: int

    def run(
        self,
        scope: DrawScope,
        programs: Sequence[Pieces],
        *,
        timeout: float = TIMEOUT,
        alone: bool = False,
        keep_in: Path | None = None,
        compare_with: Path | None = None,
    ) -> list[BuildAnswer]:
        """With `alone`, each has a process of its own. An empty program is not run."""
        answers = {number: _NOT_RUN for number, pieces in enumerate(programs) if not pieces}
        files = {"keep_in": str(keep_in or ""), "compare_with": str(compare_with or "")}
        while left := {n: pieces for n, pieces in enumerate(programs) if n not in answers}:
            answers |= self._launch(scope, left, timeout, alone, files)
        return [answers[number] for number in range(len(programs))]

    def _launch(
        self,
        scope: DrawScope,
        programs: dict[int, Pieces],
        timeout: float,
        alone: bool,
        files: dict[str, str],
    ) -> dict[int, BuildAnswer]:
        """The answers of one program at least."""
        numbers: dict[Piece, int] = {}
        listed = [
            [number, *(numbers.setdefault(piece, len(numbers)) for piece in pieces)]
            for number, pieces in programs.items()
        ]
        drawing: Drawing = {
            "groups": [[each] for each in listed] if alone else [listed],
            "pieces": [piece.text for piece in numbers],
            "watched": [n for piece, n in numbers.items() if piece.stage in (FORWARD, BACKWARD)],
            "timeout": timeout,
            "fork": CAN_FORK,
            "preload": [],
            "gpu_breakdown": GPU_BREAKDOWN,
            "filling": self.filling,
            "keep_in": files["keep_in"],
            "compare_with": files["compare_with"],
        }
        names = frozenset(["difference", *_WORD.findall("\n".join(drawing["pieces"]))])
        library = scope.definitions(names.intersection(scope.names))
        texts = {"batch.json": json.dumps(drawing), f"{LIBRARY}.py": library}
        with scratch_folder({**texts, "launch.py": _LAUNCHER, "rows": ""}) as folder:
            limit = 60 + 4 * timeout * len(programs)
            script = Script(folder / "launch.py", limit, preload=PRELOAD, preloads_on_nightly=True)
            ending = self.runner.observe(script)
            rows = (folder / "rows").read_text().split("\n")[:-1]
        if ending.outcome in ("raises", "wrong"):  # the draws' own errors never get this far
            raise CannotRun(
                f"the hunt cannot start on torch {self.runner.record.version}. If you have edited "
                f"the catalogue, mend this there:\n{ending.traceback}"
            )
        answers = {
            number: _answer(row, pieces)
            for (number, pieces), row in zip(programs.items(), rows, strict=False)
        }
        if (
            len(rows) < len(programs) and ending.outcome != "ok"
        ):  # it was stopped, as for its memory
            answers[list(programs)[len(rows)]] = BuildAnswer(ending.outcome, message=ending.message)
        return answers


@dataclass(frozen=True)
class Sides:
    """They fill new memory differently, so that a read of unset memory shows."""

    good: Side
    bad: Side

    @staticmethod
    def of(good: Runner, bad: Runner) -> Sides:
        return Sides(Side(good, FILLING), Side(bad, OTHER_FILLING))

    @property
    def are_on_two_devices(self) -> bool:
        return self.good.runner.device != self.bad.runner.device

    def refilled(self) -> Sides:
        return Sides(replace(self.good, filling=OTHER_FILLING), replace(self.bad, filling=FILLING))

    def compare(
        self,
        scope: DrawScope,
        programs: Sequence[Pieces],
        *,
        timeout: float = TIMEOUT,
        alone: bool = False,
        on_bad: Sequence[Pieces] = (),
    ) -> list[tuple[BuildAnswer, BuildAnswer]]:
        """`on_bad` has the programs for the bad side, if those are others."""
        with scratch_folder({"kept": ""}) as folder:
            kept = folder / "kept"
            good = self.good.run(scope, programs, timeout=timeout, alone=alone, keep_in=kept)
            wanted = [
                () if answer.tests_nothing else pieces
                for answer, pieces in zip(good, on_bad or programs, strict=True)
            ]
            bad = self.bad.run(scope, wanted, timeout=timeout, alone=alone, compare_with=kept)
        return list(zip(good, bad, strict=True))


@contextmanager
def opened(engine: Engine, targets: Sequence[Target], devices: Sequence[str]) -> Iterator[Sides]:
    """A nightly is forked too, since every finding is confirmed in fresh interpreters."""
    settings = replace(engine.settings, env={**dict(NO_SPINNING), **engine.settings.env})
    with ExitStack() as held:
        runners = []
        for target, device in zip(targets, devices, strict=True):
            build = replace(held.enter_context(engine.acquire(target)), fresh=False)
            runner = held.enter_context(Runner(build, device, settings))
            if runner.unusable:
                raise CannotRun(f"{runner.unusable}. Choose another build.")
            if not runner.record.numpy:
                raise CannotRun(f"{build.python} has no numpy that torch can use. Install one.")
            runners.append(runner)
        yield Sides.of(*runners)


def _answer(line: str, pieces: Pieces) -> BuildAnswer:
    if line == '{"outcome": "ok"}':
        return _PLAIN
    row: BatchRow = json.loads(line)
    return BuildAnswer(
        "raises" if row["outcome"] == "wrong" else row["outcome"],
        pieces[row["piece"]].stage if "piece" in row else "",
        row.get("type", ""),
        row.get("message", ""),
        row.get("warnings", ()),
        row.get("printed", ""),
        row.get("difference", {}),
        row.get("note"),
        row.get("is_random", False),
    )
