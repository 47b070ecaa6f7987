"""What a script's process tells the host: the Facts of protocol.py."""

from __future__ import annotations

import contextlib
import dis
import json
import os
import sys
import traceback
import warnings
from types import TracebackType
from typing import TYPE_CHECKING, Any, Callable

from .protocol import UNWRITABLE

if TYPE_CHECKING:
    from .protocol import End, Facts

_MAX_WARNINGS = 50
_HERE = os.path.dirname(__file__)


class ReportFile:
    current: ReportFile  # this process's own, for the probe

    def __init__(self, path: str) -> None:
        ReportFile.current = self
        self._path = path
        self._warned: set[str] = set()

    def add(self, facts: Facts) -> None:
        # Opened each time, because scripts close descriptors that they do not own.
        try:
            file = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
            os.write(file, json.dumps(facts).encode() + b"\n")
            os.close(file)
        except OSError:
            os._exit(UNWRITABLE)

    def warn(self, text: str) -> None:
        if text not in self._warned and len(self._warned) < _MAX_WARNINGS:
            self._warned.add(text)
            self.add({"warning": text})


_show_warning = warnings.showwarning


def watch_warnings(note: Callable[[str], None]) -> None:
    """Note each warning that is shown. The filters stay, so we see what a user would."""

    def show(message: Warning | str, category: type[Warning], *more: Any, **named: Any) -> None:
        note(f"{category.__name__}: {_clip(_text(message), 2000)}")
        _show_warning(message, category, *more, **named)

    warnings.showwarning = show


def describe(error: BaseException, script: str, with_traceback: bool = True) -> End:
    steps: list[TracebackType] = []
    step = error.__traceback__
    while step is not None:
        file = step.tb_frame.f_code.co_filename
        if file == script or os.path.dirname(file) != _HERE:  # the probe is a script of ours
            steps.append(step)
        step = step.tb_next
    files = [step.tb_frame.f_code.co_filename for step in steps]
    own = [step for step, file in zip(steps, files) if file == script]
    text = type(error).__name__
    if with_traceback:
        with contextlib.suppress(Exception):
            first = steps[0] if steps else None
            text = "".join(traceback.format_exception(type(error), error, first))
    lines = [step.tb_lineno for step in own][-20:]
    if isinstance(error, SystemExit):
        if error.code not in (None, 0):
            return {"outcome": "crash", "message": f"called sys.exit({error.code!r:.200})"}
        modules = (str(step.tb_frame.f_globals.get("__name__")) for step in steps)
        through = [name.partition(".")[0] for name in modules if name != "__main__"]
        return {"outcome": "ok", "lines": lines, "traceback": text, "exit_through": through}
    return {
        "outcome": "wrong" if _is_failed_check(error, steps, script) else "raises",
        "type": type(error).__name__,
        "bases": [base.__name__ for base in type(error).__mro__[1:-1]],
        "message": _clip(_text(error), 8000),
        "lines": lines,
        "innermost": files[-1] if files else "",
        "missing": getattr(error, "name", None) if isinstance(error, ImportError) else None,
        "traceback": _clip(text, 16000),
    }


def touched_gpu() -> bool:
    cuda = sys.modules.get("torch.cuda")
    if hasattr(cuda, "is_initialized"):
        return bool(cuda and cuda.is_initialized())
    return bool(getattr(cuda, "_initialized", False))


def _is_failed_check(error: BaseException, steps: list[TracebackType], script: str) -> bool:
    if not isinstance(error, AssertionError):
        return False
    for step in reversed(steps):
        code = step.tb_frame.f_code
        if os.path.dirname(code.co_filename) == os.path.dirname(script):
            if step is steps[-1]:
                # Native code leaves no frame, so ask whether the script itself did the raising.
                return dis.opname[code.co_code[step.tb_lasti]] == "RAISE_VARARGS"
            below = steps[steps.index(step) + 1 :]
            modules = (f"{s.tb_frame.f_globals.get('__name__')}." for s in below)
            called = next(
                (m for m in modules if m.startswith(("torch.", "numpy.", "unittest."))), ""
            )
            return called.startswith(("torch.testing.", "numpy.testing.", "unittest."))
    return False


def _text(thing: object) -> str:
    try:
        return str(thing)
    except BaseException:
        return "<its __str__ failed>"


def _clip(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[{len(text) - limit} characters cut]\n{text[-limit // 2 :]}"
