"""What a watched run left in its folder. worker/watching/log.py has the layout."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from torchcases.engine.invocation import PYTEST
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.engine.usage import MeasuredRun, instrumented, measured_run

if TYPE_CHECKING:
    from torchcases.worker.protocol import Instruments
    from torchcases.worker.watching.log import (
        CallGap,
        CallPlace,
        FailedCall,
        KeptCall,
        SeenCall,
        TensorFacts,
        TimedCalls,
    )

Site = tuple[str, int, str]


def site_of(api: str, place: CallPlace) -> Site:
    """The same on two builds, though their libraries' lines and an API's namespace may differ."""
    return place["file"], place["line"], api.rpartition(".")[2]


@dataclass(frozen=True)
class KeptGradient:
    output: str  # such as `result[0]`
    facts: TensorFacts
    file: Path


@dataclass(frozen=True)
class RecordedCall:
    kept: KeptCall
    file: Path  # of its tensors
    gradients: tuple[KeptGradient, ...]

    @property
    def site(self) -> Site:
        return site_of(self.kept["api"], self.kept["place"])

    @property
    def line(self) -> tuple[str, int, str]:
        """The user's, with the library's if the call stands there."""
        place = self.kept["place"]
        return place["file"], place["line"], place["within"]

    @property
    def files(self) -> list[Path]:
        return [self.file, *(each.file for each in self.gradients)]


@dataclass(frozen=True)
class WatchedRun:
    run: MeasuredRun
    calls: list[RecordedCall]  # in the program's order, as the next are
    seen: list[SeenCall]
    gaps: list[CallGap]
    timed: list[TimedCalls]
    failure: FailedCall | None  # the call whose error ended the program

    @property
    def sites(self) -> set[Site]:
        return {site_of(each["api"], each["place"]) for each in self.seen}


def watched_run(runner: Runner, script: Script, folder: Path, how: Instruments) -> WatchedRun:
    """`folder` is made here, and must outlive the result."""
    folder.mkdir()
    started = script.invocation
    if started and started.module == PYTEST:  # or else pytest compiles the tests in its own way
        arguments = (*(started.arguments or ()), "--assert=plain")
        script = replace(script, invocation=replace(started, arguments=arguments))
    run = measured_run(runner, instrumented(script, {**how, "calls": str(folder)}))

    def read(pattern: str) -> dict[Path, Any]:
        """A process that was killed may have left an empty one."""
        texts = {path: path.read_text() for path in sorted(folder.glob(pattern))}
        return {path: json.loads(text) for path, text in texts.items() if text}

    gradients = read("*.gradient")
    calls = []
    for path, kept in read("*.call").items():
        paths = {y: path.with_suffix(f".{at}.gradient") for at, y in enumerate(kept["outputs"])}
        own = (
            KeptGradient(output, gradients[each], Path(f"{each}.pt"))
            for output, each in paths.items()
            if each in gradients
        )
        calls.append(RecordedCall(kept, path.with_suffix(".pt"), tuple(own)))
    return WatchedRun(
        run,
        sorted(calls, key=lambda each: each.kept["when"]),
        sorted(read("*.seen").values(), key=lambda each: each["when"]),
        list(read("*.gap").values()),
        next(iter(read("seconds").values()), []),
        next(iter(read("failure").values()), None),
    )
