"""Running many variants in one process, each with globals of its own. See Batch in protocol.py."""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import json
import os
import re
import signal
import sys
import warnings
from types import CodeType
from typing import TYPE_CHECKING, Any

from .report import describe

if TYPE_CHECKING:
    from .protocol import Batch, BatchRow

_NEEDS_A_NEW_PROCESS = 75  # an exit status
_MOST_HANGS = 3
_WAIT_FACTOR = 12  # a script that uses no processor time hangs after this many timeouts
_M_PERTURB = -6
FILLING, OTHER_FILLING = 190, 85
# Two segments of the pool for small tensors, and one of the pool for those over 1 MiB.
_CARD_BLOCKS = (*[2**20] * 4, 20 * 2**20)


def main(launcher: str) -> None:
    folder = os.path.dirname(launcher)
    with open(os.path.join(folder, "batch.json")) as file:
        BatchRun(json.load(file), folder).run()


class BatchRun:
    def __init__(self, batch: Batch, folder: str) -> None:
        self._batch = batch
        self._script = os.path.join(folder, "variant.py")
        self._rows = os.path.join(folder, "rows")
        self._file = os.open(self._rows, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self._compiled: dict[int, CodeType] = {}

    def run(self) -> None:
        if not self._batch["fork"]:
            for group in self._batch["groups"]:
                self._run_here(group)
            return
        for module in self._batch["preload"]:
            with contextlib.suppress(Exception):  # a variant that needs it then meets the error
                importlib.import_module(module)
        hangs = 0
        for group in self._batch["groups"]:
            while group and hangs < _MOST_HANGS:
                start = os.path.getsize(self._rows)
                pid = os.fork()
                if pid == 0:
                    os._exit(self._run_here(group))
                status = os.waitpid(pid, 0)[1]
                with open(self._rows, "rb") as file:
                    file.seek(start)
                    group = group[file.read().count(b"\n") :]
                if group and status != _NEEDS_A_NEW_PROCESS << 8:
                    row = _death(status)
                    self._write(row)
                    group = group[1:]
                    if row["outcome"] == "hang":
                        hangs += 1

    def _run_here(self, group: list[list[int]]) -> int:
        fill_new_memory(self._batch["filling"])
        for pieces in group:
            if self._batch["fork"]:  # either signal ends the process, even inside native code
                signal.setitimer(signal.ITIMER_PROF, self._batch["timeout"])
                signal.setitimer(signal.ITIMER_REAL, self._batch["timeout"] * _WAIT_FACTOR)
            with warnings.catch_warnings():
                row = self._run_one(pieces)
            self._write(row)
            if re.search(self._batch["gpu_breakdown"], row.get("message", ""), re.I):
                return _NEEDS_A_NEW_PROCESS  # the GPU's context may be unusable now
        return 0

    def _run_one(self, pieces: list[int]) -> BatchRow:
        return self._execute(pieces, {"__name__": "__main__", "__file__": self._script})

    def _execute(self, pieces: list[int], names: dict[str, Any]) -> BatchRow:
        generator = getattr(sys.modules["torch"], "default_generator", None)
        if generator is not None:
            generator.manual_seed(0)
        for position, number in enumerate(pieces):
            try:
                if position == 0 and is_on_card():
                    _prepare_card()
                self._run_piece(number, names)
            except SystemExit:
                return {"outcome": "crash", "message": "sys.exit was called", "piece": position}
            except Exception as error:
                end = describe(error, self._script, with_traceback=False)
                return {
                    "outcome": end["outcome"],
                    "type": end["type"],
                    "message": end["message"][:600],
                    "piece": position,
                }
        return {"outcome": "ok"}

    def _run_piece(self, number: int, names: dict[str, Any]) -> None:
        if number not in self._compiled:
            text = self._batch["pieces"][number]
            self._compiled[number] = compile(text, self._script, "exec", dont_inherit=True)
        exec(self._compiled[number], names)

    def _write(self, row: BatchRow) -> None:
        os.write(self._file, json.dumps(row).encode() + b"\n")


def fill_new_memory(filling: int) -> None:
    """glibc then fills each new block, so a read of unset memory gives the same every time."""
    set_malloc_option(_M_PERTURB, filling)


def set_malloc_option(option: int, value: int) -> None:
    with contextlib.suppress(AttributeError):  # not every C library has mallopt
        ctypes.CDLL(None).mallopt(option, value)


def is_on_card() -> bool:
    return sys.argv[1:] == ["cuda"]


def _prepare_card() -> None:
    """Seed it, and fill the blocks that its allocator hands out next, as glibc fills the host's."""
    torch = sys.modules["torch"]
    with contextlib.suppress(AttributeError):  # an API that is gone is for the variants to report
        torch.cuda.manual_seed(0)
        blocks = [torch.empty(size, dtype=torch.uint8, device="cuda") for size in _CARD_BLOCKS]
        for block in blocks:
            block.fill_(FILLING)


def _death(status: int) -> BatchRow:
    if not os.WIFSIGNALED(status):
        return {"outcome": "crash", "message": f"left with status {os.WEXITSTATUS(status)}"}
    number = os.WTERMSIG(status)
    if number in (signal.SIGPROF, signal.SIGALRM):
        return {"outcome": "hang", "message": "still running at the timeout"}
    return {"outcome": "crash", "message": f"killed by {signal.Signals(number).name}"}
