"""Running one script as `python script.py` would, forked or fresh, and reporting how it ended."""

from __future__ import annotations

import atexit
import builtins
import contextlib
import faulthandler
import gc
import os
import runpy
import sys
import threading
import traceback
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import TYPE_CHECKING, NoReturn

from .instruments import CutOff, Instrumented
from .protocol import SLOW_MODULES
from .report import ReportFile, describe, touched_gpu, watch_warnings

if TYPE_CHECKING:
    from .preload import Preload
    from .protocol import End, ScriptJob


def run(job: ScriptJob, preload: Preload | None) -> None:
    report = ReportFile(job["report"])
    try:
        _run(job, report, preload)
    except Exception:  # the script's own are caught inside
        report.add({"worker_fault": traceback.format_exc()})
        os._exit(1)


def _run(job: ScriptJob, report: ReportFile, preload: Preload | None) -> None:
    script, pid = job["script"], os.getpid()
    report.add({"started": True})
    faulthandler.enable(os.open(job["stack"], os.O_WRONLY | os.O_CREAT), all_threads=False)
    sys.argv = [script, *job["arguments"]]
    sys.path[0] = os.getcwd() if job["module"] else os.path.dirname(script)
    _become_main(script)
    watch_warnings(report.warn)
    if preload:
        preload.enter(script, report, job["real_exit"])

    ending: End = {"outcome": "ok"}
    instrumented = Instrumented(job["instruments"]) if job["instruments"] else None
    try:
        _execute(job, instrumented)
    except BaseException as error:
        if os.getpid() != pid:
            _fail_as_python_would(error)
        if not isinstance(error, CutOff):
            ending = describe(error, script)
        if instrumented:
            instrumented.finish(error)
    else:
        if os.getpid() != pid:
            return  # a copy that the script forked: only the original speaks
        if instrumented:
            instrumented.finish(None)
    slow = [name for name in SLOW_MODULES if name in sys.modules]
    report.add({"ending": ending, "touched_gpu": touched_gpu(), "slow_imports": slow})

    _shut_down()
    report.add({"settled": True})
    if job["real_exit"]:
        gc.unfreeze()
    elif preload and not _has_leftovers():
        os._exit(0)  # all that is left is to unload torch, which takes up to two seconds


def _execute(job: ScriptJob, instrumented: Instrumented | None) -> None:
    if job["module"]:
        # A module usually ends by sys.exit, which may stand in any of its files.
        try:
            runpy.run_module(job["module"], run_name="__main__", alter_sys=True)
        except SystemExit as leaving:
            if leaving.code not in (None, 0):
                raise
        return
    with open(job["script"], "rb") as file:
        source = file.read()
    if instrumented:
        code = instrumented.compiled(source, job["script"])
    else:
        code = compile(source, job["script"], "exec", dont_inherit=True)
    exec(code, vars(sys.modules["__main__"]))


def _fail_as_python_would(error: BaseException) -> NoReturn:
    if isinstance(error, SystemExit):
        raise error
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    sys.excepthook(type(error), error.with_traceback(frames), frames)
    raise SystemExit(1)


def _become_main(script: str) -> None:
    """A real `__main__`, as pickling and spawned DataLoader workers need."""
    main = ModuleType("__main__")
    vars(main).update(
        __file__=script,
        __builtins__=builtins,
        __loader__=SourceFileLoader("__main__", script),
        __cached__=None,
        __annotations__={},
    )
    sys.modules["__main__"] = main
    if "__mp_main__" in sys.modules:
        sys.modules["__mp_main__"] = main


def _shut_down() -> None:
    """The steps of Python's exit in which a script's own code can still crash or hang."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    if threading.active_count() == 1:  # a daemon thread may still be using the script's globals
        for name in ("__main__", "__mp_main__"):
            sys.modules.pop(name, None)
        gc.collect()
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()


def _has_leftovers() -> bool:
    """Whether any of the script's code could run during a real exit."""
    if threading.active_count() > 1:
        return True
    # Everything from before the fork is frozen, so these are the script's objects alone.
    kinds = set(map(type, gc.get_objects()))
    return any(kind.__module__ == "__main__" and hasattr(kind, "__del__") for kind in kinds)
