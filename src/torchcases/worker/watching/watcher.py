"""Which code is rewritten, and the hooks that it calls until torch is there."""

from __future__ import annotations

import builtins
import functools
import importlib
import operator
import os
import re
import subprocess
import sys
from multiprocessing import process
from typing import TYPE_CHECKING, Any, Callable

from .log import CallLog
from .places import Places
from .rewriting import CALLEE, INDEXED, OPERATE, hook_imports, rewrite_function, rewritten

if TYPE_CHECKING:
    from ..protocol import Instruments

_NEVER_CALL_TORCH = ("torch", "torchgen", "functorch", "triton", "numpy", "_pytest")
_USES_TORCH = re.compile(rb"^\s*(?:import|from) torch\b", re.M)
_STARTS_PYTHON = re.compile(r"(?:^|[\s/'])(?:python[\d.]*|torchrun)['\s]")
_FUNCTIONS = vars(operator)

_calls: Any = None  # the WatchedCalls, once torch is imported
_Tensor: Any = ()
_is_compiling: Callable[[], bool] = bool


# torch.compile traces these three. Each then does only what the program wrote.
def _callee(function: Any) -> Any:
    if _is_compiling() or _calls is None:
        return function
    return _calls.in_place_of(function)


def _operate(name: str, left: Any, right: Any = None) -> Any:
    is_unary = name in ("neg", "invert")
    if (isinstance(left, _Tensor) or isinstance(right, _Tensor)) and not _is_compiling():
        return _calls.operate(name, (left,) if is_unary else (left, right))
    return _FUNCTIONS[name](left) if is_unary else _FUNCTIONS[name](left, right)


def _indexed(value: Any) -> Any:
    if isinstance(value, _Tensor) and not _is_compiling():
        return _Indexed(value)
    return value


class _Indexed:
    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor

    def __getitem__(self, index: Any) -> Any:
        return _calls.operate("getitem", (self._tensor, index))

    def __setitem__(self, index: Any, value: Any) -> None:
        _calls.operate("setitem", (self._tensor, index, value))


HOOKS = {CALLEE: _callee, OPERATE: _operate, INDEXED: _indexed}


def _relays(torch: Any) -> list[Any]:
    """The functions of torch's that hand a call on: to a module, an optimizer or a collation."""
    scaler = getattr(torch, "GradScaler", torch.cuda.amp.GradScaler)
    fetch = torch.utils.data._utils.fetch
    return [
        *(torch.nn.Module._call_impl, torch.nn.Sequential.forward),
        *(scaler.step, scaler._maybe_opt_step),
        *(fetch._MapDatasetFetcher.fetch, fetch._IterableDatasetFetcher.fetch),
    ]


class CallWatcher:
    def __init__(self, wanted: Instruments) -> None:
        self._wanted = wanted
        self._places = Places(wanted["projects"])
        self._log = CallLog(wanted["calls"], keeps_tensors=wanted["keeps_tensors"])
        vars(builtins).update(HOOKS)  # for code that runs with other globals, as under -m
        hook_imports(functools.lru_cache(None)(self._is_wanted), HOOKS)
        self._notice_new_interpreters()

    def compiled(self, source: bytes, path: str, names: dict[str, Any]) -> Any:
        names.update(HOOKS)
        return rewritten(source, path)

    def start(self, steps: Callable[[], int], clock: Callable[[], float]) -> None:
        """torch has just been imported."""
        global _calls, _Tensor, _is_compiling
        torch: Any = sys.modules["torch"]
        calls = importlib.import_module(f"{__package__}.calls")
        focus = self._wanted.get("focus")
        _calls = calls.WatchedCalls(self._log, self._places, steps, clock, focus)
        _Tensor = torch.Tensor
        for relay in _relays(torch):
            rewrite_function(relay, HOOKS)
        for owner in (torch._utils, getattr(torch, "compiler", None)):
            _is_compiling = getattr(owner, "is_compiling", _is_compiling)

    def finish(self, error: BaseException | None) -> None:
        if _calls:
            _calls.finish(error)

    def _is_wanted(self, name: str, path: str) -> bool:
        if self._places.is_own(path):
            return True
        is_ours = path.startswith(os.path.dirname(os.path.dirname(__file__)))
        if is_ours or name.partition(".")[0] in _NEVER_CALL_TORCH:
            return False
        with open(path, "rb") as file:
            return bool(_USES_TORCH.search(file.read()))

    def _notice_new_interpreters(self) -> None:
        """A forked process is watched as this one is. A new interpreter is not."""
        multiprocess: Any = process.BaseProcess
        popen: Any = subprocess.Popen
        start, create = multiprocess.start, popen.__init__

        def note() -> None:
            place = self._places.of(sys._getframe())
            place["within"] = ""
            self._log.note_gap("a new Python process", place, "only forks are watched")

        def noticed_start(child: Any) -> None:
            start(child)
            if getattr(child._popen, "method", "fork") != "fork":
                note()

        def noticed_create(child: Any, args: Any, *more: Any, **named: Any) -> None:
            is_by_the_program = not self._places.is_called_by_torch(sys._getframe(1))
            if is_by_the_program and _STARTS_PYTHON.search(f"{args} "):
                note()
            create(child, args, *more, **named)

        multiprocess.start, popen.__init__ = noticed_start, noticed_create
