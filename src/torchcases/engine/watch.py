"""Watching one running script from outside: its output, its time and its memory."""

import os
import re
import select
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from torchcases.util.files import MIB
from torchcases.worker import processes
from torchcases.worker.wire import Wire

if TYPE_CHECKING:
    from torchcases.worker.protocol import Exited, Started

OUTPUT_KEPT = 8192  # bytes at each end
STDOUT_LIMIT = 16 * MIB  # where all of it is kept
_TICK = 0.05
# How long torch itself may take to unload, once all of the script's own code has finished.
_EXIT_GRACE = 10.0
# Time spent waiting for a core is free, up to this multiple of the timeout.
_MAX_STRETCH = 20
_DEATH_GRACE = 15.0


@dataclass
class Ending:
    status: int | None = None  # as waitpid gives it; None if the worker died first
    stopped_for: str = ""  # "time", "memory", "output" or "exit", if we ended it
    output: str = ""
    seconds: float = 0.0
    stdout: str = ""  # if it had a pipe of its own


class _CapturedOutput:
    def __init__(self, stdout: int | None) -> None:
        self._stdout = stdout
        self.whole_stdout = bytearray()
        self._head = self._tail = b""
        self._size = 0

    def read(self, pipe: int) -> bool:
        try:
            data = os.read(pipe, 1 << 16)
        except BlockingIOError:
            return False
        room = OUTPUT_KEPT - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-OUTPUT_KEPT:]
        self._size += len(data)
        if pipe == self._stdout and not self.is_too_long:
            self.whole_stdout += data
        return bool(data)

    @property
    def is_too_long(self) -> bool:
        return len(self.whole_stdout) > STDOUT_LIMIT

    def text(self) -> str:
        cut = self._size - len(self._head) - len(self._tail)
        gap = f"\n[{cut} bytes cut]\n".encode() if cut else b""
        return (self._head + gap + self._tail).decode(errors="backslashreplace")


class _ResourceUse:
    """A script's processes, and the time that they have had the chance to use."""

    def __init__(self, pid: int, server: int) -> None:
        self._pid, self._server = pid, server
        self._waited: dict[int, float] = {}
        self.start = self.last = time.monotonic()
        self.used = 0.0
        self.family: list[int] = []

    def tick(self) -> None:
        # Orphans are handed to the server. Its other children, the servers, share its session.
        self.family = [p for p in processes.children(self._server) if self._is_scripts(p)]
        for pid in self.family:
            self.family += processes.children(pid)
        starved = 0.0
        for pid in self.family:
            for task in processes.list_proc(f"{pid}/task"):
                if fields := processes.read_proc(f"{pid}/task/{task}/schedstat").split():
                    waited = int(fields[1]) / 1e9
                    starved = max(starved, waited - self._waited.get(task, 0.0))
                    self._waited[task] = waited
        now = time.monotonic()
        # A long gap between ticks means that we were stopped too, as in a suspended laptop.
        self.used += min(now - self.last, 1.0) - min(starved, 1.0)
        self.last = now

    def exceeds(self, limit: float) -> bool:
        def total(file: str, keys: str) -> int:
            texts = (processes.read_proc(f"{pid}/{file}") for pid in self.family)
            return 1024 * sum(int(n) for t in texts for n in re.findall(rf"(?:{keys}):\s*(\d+)", t))

        # Resident memory, because CUDA reserves far more address space than it ever uses. The
        # first sum is cheap, but counts a page once for each forked process that shares it.
        if total("status", "RssAnon|RssShmem|VmSwap") <= limit:
            return False
        return len(self.family) == 1 or total("smaps_rollup", r"\nPss|SwapPss") > limit

    def _is_scripts(self, pid: int) -> bool:
        try:
            return pid == self._pid or os.getsid(pid) != os.getsid(self._server)
        except OSError:
            return False


def watch(
    wire: Wire,
    server: int,
    pipe: int,
    *,
    timeout: float,
    memory: float,
    settled: Callable[[], bool],
    stdout: int | None = None,
) -> Ending:
    """Follow the script that `server` has just been asked to run, until it and its kin are gone."""
    ending, output = Ending(), _CapturedOutput(stdout)
    started: Started = wire.receive()
    pid = started["pid"]
    meter = _ResourceUse(pid, server)
    pipes = [pipe] if stdout is None else [stdout, pipe]
    sources: list[int] = [wire.socket.fileno(), *pipes]
    for each in pipes:
        os.set_blocking(each, False)
    stopped_at = settled_at = None
    try:
        while not wire.has_message:
            ready = _readable(sources)
            for each in pipes:
                if each in ready and not output.read(each):
                    sources.remove(each)
            if sources[0] in ready:
                break
            if time.monotonic() - meter.last < _TICK:
                continue
            meter.tick()
            if stopped_at is not None:
                if meter.last - stopped_at > 4 * _TICK:
                    processes.kill(pid)
                if meter.last - stopped_at > _DEATH_GRACE:
                    raise ConnectionError("the worker no longer answers")
                continue
            if settled_at is None and settled():
                settled_at = meter.used
            if meter.exceeds(memory):
                ending.stopped_for = "memory"
            elif output.is_too_long:
                ending.stopped_for = "output"
            elif settled_at is not None:
                ending.stopped_for = "exit" if meter.used - settled_at > _EXIT_GRACE else ""
            elif meter.used > timeout or meter.last - meter.start > _MAX_STRETCH * timeout:
                ending.stopped_for = "time"
            if ending.stopped_for:
                stopped_at = meter.last
                # SIGABRT first makes faulthandler say where a hung script was.
                processes.kill(
                    pid, signal.SIGABRT if ending.stopped_for == "time" else signal.SIGKILL
                )
        exited: Exited = wire.receive()
        ending.status = exited["status"]
    except OSError:
        processes.kill(pid)
    for _ in range(32):  # more than a pipe holds, but not for ever if a writer got away
        if not any(map(output.read, pipes)):
            break
    if output.is_too_long:
        ending.stopped_for = "output"
    else:
        ending.stdout = output.whole_stdout.decode(errors="backslashreplace")
    ending.output, ending.seconds = output.text(), time.monotonic() - meter.start
    return ending


def _readable(files: list[int]) -> list[int]:
    poll = select.poll()
    for file in files:
        poll.register(file, select.POLLIN)
    return [file for file, _ in poll.poll(_TICK * 1000)]
