"""A difference's script, which passes on the good build and fails on the bad one."""

import shutil
from dataclasses import replace
from pathlib import Path

from torchcases.compare.judging import CallVerdict, Replayer
from torchcases.compare.replays import Replayed
from torchcases.engine.settings import Script
from torchcases.engine.worker import scratch_folder
from torchcases.hunt.changes import FACTS, NUMBER, DrawChange
from torchcases.hunt.scripts import IMPORTED, noting_numbers, stated_numbers
from torchcases.hunt.sides import SLOW_TIMEOUT
from torchcases.reduce.direct.description import (
    Close,
    Equal,
    Expectation,
    Returns,
    Unwritable,
    WrittenCall,
)
from torchcases.reduce.direct.script import script_of
from torchcases.reduce.layout import formatted, with_sorted_imports
from torchcases.reduce.tree import undefined_names
from torchcases.util.files import unwritable

_SCRIPT = "difference.py"


def script_for(replayer: Replayer, found: CallVerdict) -> str:
    """Of a call that needs no file. Nothing if no script shows it in fresh interpreters."""
    text = _written(replayer, found, found.replayed)
    with scratch_folder({_SCRIPT: text}) as folder:
        return text if text and _holds(replayer, folder / _SCRIPT) else ""


def script_with_data(replayer: Replayer, found: CallVerdict, path: Path) -> str:
    """The script to be put at `path`. The user's tensors are copied beside that."""
    call = found.replayed.call
    suffixes = [f".{number}.pt" for number in range(len(call.files))]
    reading = Replayed.of(call, lambda n: f"torch.load(__file__[:-3] + {suffixes[n]!r})")
    text = _written(replayer, found, reading)
    with scratch_folder({_SCRIPT: text}) as folder:
        for file, suffix in zip(call.files, suffixes, strict=True):
            (folder / _SCRIPT).with_suffix(suffix).symlink_to(file)
        if not text or not _holds(replayer, folder / _SCRIPT):
            return ""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for file, suffix in zip(call.files, suffixes, strict=True):
            shutil.copyfile(file, path.with_suffix(suffix))
    except OSError as error:
        raise unwritable(path.parent, error) from None
    return text


def _written(replayer: Replayer, found: CallVerdict, replayed: Replayed) -> str:
    assert found.change
    try:
        expectation = _expectation(replayer, found.replayed, found.change)
    except Unwritable:
        return ""
    written = WrittenCall(
        operands=(),
        steps=tuple(replayed.set_up),
        expression=replayed.expression,
        expectation=expectation,
        context=replayed.call.kept["context"],
        afterwards=replayed.backward,
    )
    draw = found.change.difference.get("of", "")
    if draw in replayed.call.kept["next_draws"] and isinstance(expectation, Close):
        once = replace(expectation, got=expectation.got.replace(draw, "next_draw"))
        written = replace(written, expectation=once, afterwards=f"next_draw = {draw}")
    needed = frozenset(undefined_names(script_of(written)))
    definitions = replayer.scope.definitions(needed, IMPORTED).strip()
    return formatted(with_sorted_imports(script_of(replace(written, definitions=definitions))))


def _expectation(replayer: Replayer, replayed: Replayed, change: DrawChange) -> Expectation:
    found = change.difference
    if change.fact == NUMBER:
        ((good, bad),) = replayer.answers([replayed], noting_numbers(found["of"]))
        if not (good.note and bad.note):
            raise Unwritable("it does not run again")
        return stated_numbers(found, good.note, bad.note)
    if change.fact:
        return Equal(FACTS[change.fact][1].format(found["of"]), repr(found["good"]))
    return Returns(f"Instead: {change.bad}")


def _holds(replayer: Replayer, path: Path) -> bool:
    sides = replayer.sides.good, replayer.sides.bad
    good, bad = (side.runner.observe(Script(path, SLOW_TIMEOUT), fresh=True) for side in sides)
    return good.outcome == "ok" and bad.outcome != "ok" and not (good.fault or bad.fault)
