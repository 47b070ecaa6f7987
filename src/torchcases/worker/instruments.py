"""What is put around someone's own program before it starts. See Instruments in protocol.py."""

from __future__ import annotations

import functools
import importlib
import json
import os
import random
import resource
import sys
import threading
import time
from typing import TYPE_CHECKING, Any, Callable

from .processes import read_proc

if TYPE_CHECKING:
    from .protocol import Instruments, RunUsage

_SEED = 0
_EVERY_LOSS_UNTIL = 7  # bits. Of later steps fewer and fewer are kept, so the list stays short.


class CutOff(BaseException):
    """The program has made as many steps as were asked for."""


def _clock() -> float:
    """Seconds, less those that this thread has waited for a core."""
    waited = read_proc("thread-self/schedstat").split()[1:2]
    return time.perf_counter() - sum(map(int, waited)) / 1e9


class Instrumented:
    def __init__(self, wanted: Instruments) -> None:
        self._wanted = wanted
        self._steps = 0
        self._losses: list[tuple[int, float]] = []
        self._start = _clock()
        self._importing = 0.0  # seconds
        self._thread = threading.local()  # has its depth in imports, and their processor time
        self._watcher: Any = None
        self._after_import: dict[str, Callable[[Any], None]] = {
            "torch": self._set_up_torch,
            "numpy": self._set_up_numpy,
        }
        self._follow_imports()
        if wanted.get("seeds"):
            random.seed(_SEED)
        if "calls" in wanted:
            watching = importlib.import_module(f"{__package__}.watching.watcher")
            self._watcher = watching.CallWatcher(wanted)
        for name in [each for each in self._after_import if each in sys.modules]:
            self._after_import.pop(name)(sys.modules[name])

    def compiled(self, source: bytes, path: str) -> Any:
        if self._watcher:
            return self._watcher.compiled(source, path, vars(sys.modules["__main__"]))
        return compile(source, path, "exec", dont_inherit=True)

    def finish(self, error: BaseException | None) -> None:
        if self._watcher:
            self._watcher.finish(error)
        if "usage" in self._wanted:
            whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
            usage: RunUsage = {
                "seconds": _clock() - self._start - self._importing,
                "peak_kib": max(resource.getrusage(each).ru_maxrss for each in whose),
                "steps": self._steps,
                "losses": self._losses,
                "is_cut_off": isinstance(error, CutOff),
            }
            with open(self._wanted["usage"], "w") as file:
                json.dump(usage, file)

    def _processor_seconds(self) -> float:
        """This thread's, without its imports."""
        importing: float = getattr(self._thread, "importing", 0.0)
        return time.thread_time() - importing

    def _follow_imports(self) -> None:
        """torch is not imported beforehand, since a program may first set variables for it."""
        machinery: Any = importlib.import_module("importlib._bootstrap")
        find_and_load, thread = machinery._find_and_load, self._thread

        def load(name: str, *more: Any) -> Any:
            outer = getattr(thread, "depth", 0)
            is_timed = not outer and threading.current_thread() is threading.main_thread()
            start = _clock() if is_timed else 0
            working = self._processor_seconds()
            is_new = name not in sys.modules
            thread.depth = outer + 1
            try:
                module = find_and_load(name, *more)
            finally:
                thread.depth = outer
                thread.importing = time.thread_time() - working
                if is_timed:
                    self._importing += _clock() - start
            if is_new and name in self._after_import:
                self._after_import.pop(name)(module)
            return module

        # Python leaves the frames of such a file out when it finds the line to blame for a warning.
        if hasattr(load.__code__, "replace"):
            load.__code__ = load.__code__.replace(co_filename=find_and_load.__code__.co_filename)
        machinery._find_and_load = load

    def _set_up_numpy(self, numpy: Any) -> None:
        if self._wanted.get("prints_whole") and hasattr(numpy, "set_printoptions"):
            numpy.set_printoptions(threshold=sys.maxsize)
        if self._wanted.get("seeds"):
            numpy.random.seed(_SEED)
            # `default_rng()` takes its seed from this.
            numpy.random.bit_generator.randbits = random.Random(_SEED).getrandbits

    def _set_up_torch(self, torch: Any) -> None:
        if self._wanted.get("prints_whole") and hasattr(torch, "set_printoptions"):
            torch.set_printoptions(threshold=sys.maxsize)
        if self._wanted.get("seeds"):
            torch.manual_seed(_SEED)
        if "usage" in self._wanted or "most_steps" in self._wanted:
            torch.autograd.backward = self._counting(torch.autograd.backward, torch)
        if self._watcher:
            self._watcher.start(lambda: self._steps, self._processor_seconds)

    def _counting(self, backward: Any, torch: Any) -> Any:
        """A step is a backward pass. One inside another, as of a checkpoint, is none."""
        pid, is_inside = os.getpid(), False

        @functools.wraps(backward)
        def counted(tensors: Any, *more: Any, **named: Any) -> Any:
            nonlocal is_inside
            if is_inside or os.getpid() != pid:
                return backward(tensors, *more, **named)
            if self._steps == self._wanted.get("most_steps"):
                raise CutOff
            self._steps += 1
            if type(tensors) is torch.Tensor and tensors.is_floating_point():
                self._note_loss(tensors)
                if "nudge" in self._wanted:
                    tensors = tensors * (1 + self._wanted["nudge"])
            is_inside = True
            try:
                return backward(tensors, *more, **named)
            finally:
                is_inside = False

        return counted

    def _note_loss(self, loss: Any) -> None:
        gap = 1 << max(0, self._steps.bit_length() - _EVERY_LOSS_UNTIL)
        if self._steps % gap == 0 and loss.device.type != "meta":
            self._losses.append((self._steps, float(loss.detach().sum())))
