"""From what a script's process reported and how it ended, to an Observation."""

from __future__ import annotations

import json
import os
import re
import signal
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from torchcases import worker
from torchcases.engine.settings import Script
from torchcases.engine.source import ScriptText
from torchcases.engine.watch import STDOUT_LIMIT, Ending
from torchcases.model.devices import BY_NAME
from torchcases.model.observation import Observation
from torchcases.util.files import MIB
from torchcases.worker.protocol import UNWRITABLE

if TYPE_CHECKING:
    from torchcases.worker.protocol import End, Facts

WORKER = Path(worker.__file__).parent
_NO_MEMORY = re.compile(
    r"out of memory|can't allocate memory|cannot allocate memory|not enough memory|std::bad_alloc"
    r"|_STATUS_ALLOC_FAILED",
    re.I,
)
_AMOUNT = re.compile(r"tried to allocate (?:more than )?(\d+)[.\d]* ?(bytes|Gi?B|EB)", re.I)
_UNITS = {"b": 1, "g": 2**30, "e": 2**60}
_NO_DISK = re.compile(r"No space left on device|Disk quota exceeded|insufficient shared memory")
# Warnings from torch's own threads, and most of 1.0 to 1.4's, never pass through Python.
_NATIVE_WARNING = re.compile(r"^(?:\[W[^\]]*\] |\S+\.(?:cpp|h):\d+: )?(Warning: .*)", re.M)


@dataclass
class Attempt:
    """One process, as both sides saw it."""

    ending: Ending
    fresh: bool
    facts: Facts = field(default_factory=lambda: cast("Facts", {}))
    warnings: list[str] = field(default_factory=list)
    stack: str = ""  # faulthandler's; or, if the worker died, what the worker wrote

    @property
    def crashed(self) -> bool:
        """Also on the way out, unless we stopped a torch that was slow to unload."""
        ended_well = self.ending.status == 0 or self.ending.stopped_for == "exit"
        return "ending" not in self.facts or not ended_well

    @property
    def worker_fault(self) -> str:
        """The traceback, if it was the worker's own code that failed."""
        if self.ending.status is None or not self.facts.get("started"):
            said = self.stack if self.ending.status is None else self.ending.output
            return said if f'File "{WORKER}' in said else ""
        return self.facts.get("worker_fault", "")

    def read(self, report: bytes) -> None:
        for line in report.splitlines():
            try:
                self.facts.update(json.loads(line))
            except (ValueError, TypeError):
                continue  # killed in the middle of a line
            if "warning" in self.facts:
                self.warnings.append(self.facts.pop("warning"))


def interpret(
    attempt: Attempt, script: Script, source: ScriptText, device: str, memory_gib: float
) -> Observation:
    ending = attempt.ending
    said = attempt.facts.get("ending", {})
    if ending.stopped_for == "time":
        seen = _abrupt("hang", f"still running after {script.timeout:g} s", attempt, script, source)
    elif attempt.crashed:
        seen = _abrupt("crash", _cause_of_death(ending, bool(said)), attempt, script, source)
    elif "exit_through" in said and source.chose_to_exit(said["exit_through"]):
        seen = Observation(outcome="ok")
    else:
        seen = Observation(
            outcome=said["outcome"],
            type=said.get("type", ""),
            bases=tuple(said.get("bases", ())),
            message=said.get("message", ""),
            at=source.statements(said.get("lines", ())),
            traceback=said.get("traceback", ""),
        )
        if "exit_through" in said:
            seen = replace(seen, outcome="crash", message="sys.exit(0) was called inside a library")
    fault = _machine_fault(attempt, seen, memory_gib) or _script_fault(said, script)
    off_device = BY_NAME[device].is_gpu and bool(said) and not attempt.facts["touched_gpu"]
    # An error or a crash before the first use of the GPU may well be torch's: the judge decides.
    if not fault and off_device and seen.outcome in ("ok", "wrong"):
        fault = "the script never touched CUDA. Put its tensors on the device named in sys.argv[1]"
    return replace(
        seen,
        warnings=tuple(dict.fromkeys(attempt.warnings + _NATIVE_WARNING.findall(ending.output))),
        traceback=attempt.worker_fault or seen.traceback,
        output=ending.output,
        stdout=ending.stdout,
        fault=fault,
        seconds=round(ending.seconds, 3),
        fresh=attempt.fresh,
        off_device=off_device,
        slow_imports=tuple(attempt.facts.get("slow_imports", ())),
    )


def _abrupt(
    outcome: str, how: str, attempt: Attempt, script: Script, source: ScriptText
) -> Observation:
    frames = re.findall(r'^  File "(.*)", line (\d+) in (.*)', attempt.stack, re.M)[::-1]
    frames = [frame for frame in frames if Path(frame[0]).parent != WORKER]
    lines = [int(line) for file, line, _ in frames if file == str(script.path)]
    text = "".join(f'  File "{file}", line {line}, in {name}\n' for file, line, name in frames)
    stack = f"Stack (most recent call last):\n{text}" if text else ""
    return Observation(outcome=outcome, message=how, at=source.statements(lines), traceback=stack)


def _cause_of_death(ending: Ending, finished: bool) -> str:
    if ending.status is None:
        return "its worker died"
    code = os.waitstatus_to_exitcode(ending.status)
    when = " while exiting" if finished else ""
    if code >= 0:
        return f"left with status {code}{when or ' before its end'}"
    try:
        return f"killed by {signal.Signals(-code).name}{when}"
    except ValueError:
        return f"killed by signal {-code}{when}"


def _machine_fault(attempt: Attempt, seen: Observation, memory_gib: float) -> str:
    ending = attempt.ending
    if ending.stopped_for == "memory":
        return f"the script passed the cap of {memory_gib:g} GiB. Shrink it, or raise --max-memory"
    if ending.stopped_for == "output":
        return (
            f"the script prints over {STDOUT_LIMIT // MIB} MiB, which is too much to compare. "
            "Print a summary"
        )
    if attempt.worker_fault:
        return "torchcases' worker failed. Please report its traceback to torchcases"
    if ending.status is None:
        return (
            "the worker died while the script ran. Check that the script signals no other process"
        )
    code = os.waitstatus_to_exitcode(ending.status)
    if code == -signal.SIGKILL and not ending.stopped_for:
        return "the script was killed from outside, most likely for lack of memory"
    evidence = {"raises": seen.message, "crash": ending.output[-2000:]}.get(seen.outcome, "")
    if _ran_out_of_memory(seen, evidence):
        return "the script ran out of memory. Free some, shrink the script, or declare `needs`"
    if code == UNWRITABLE or _NO_DISK.search(evidence):
        return "the temporary folder or shared memory is full. Free some space, or set TMPDIR"
    if "no kernel image is available" in evidence:
        return "this build lacks a kernel for this GPU"
    if not attempt.facts.get("started"):
        return "the interpreter did not get as far as the script"
    return ""


def _ran_out_of_memory(seen: Observation, evidence: str) -> bool:
    # No script wants an exabyte. Such a size is a negative number or an overflow inside torch.
    amount = _AMOUNT.search(evidence)
    if amount and float(amount[1]) * _UNITS[amount[2][0].lower()] >= 2**60:
        return False
    kinds = {seen.type, *seen.bases}
    return bool({"MemoryError", "OutOfMemoryError"} & kinds or _NO_MEMORY.search(evidence))


def _script_fault(said: End, script: Script) -> str:
    kinds = {said.get("type"), *said.get("bases", ())}
    if "SyntaxError" in kinds and not said["lines"]:
        return f"this build's Python cannot parse the script: {said['message']}"
    if said.get("innermost") != str(script.path):
        return ""
    if "NameError" in kinds:
        return f"the script has a mistake: {said['message']}"
    if "ModuleNotFoundError" in kinds and not str(said["missing"]).startswith("torch."):
        return f"the script imports {said['missing']}, which this build does not have"
    return ""
