"""A process that forks on request: to run a script, or to become a server with one more import.

The first server has no torch, and starts fresh interpreters. No server does any tensor work or asks
about CUDA, since either would break the children that it forks afterwards.
"""

from __future__ import annotations

import contextlib
import gc
import json
import os
import resource
import select
import signal
import socket
import sys
import time
import traceback
from typing import TYPE_CHECKING

from . import processes
from .preload import Preload
from .wire import Wire

if TYPE_CHECKING:
    from .protocol import Exited, Failed, Load, Ready, ScriptJob, Started


def serve(connection: int, root: str) -> tuple[ScriptJob, Preload]:
    """Serve until the host goes. Returns only in a child, which must then run the job."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for number in (signal.SIGHUP, signal.SIGQUIT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)  # nohup's choices are not the script's
    signal.signal(signal.SIGINT, signal.default_int_handler)
    wire = Wire(socket.socket(fileno=connection))
    preload = Preload(root)
    first = os.getpid()
    servers: set[int] = set()
    processes.adopt_orphans()
    try:
        _send(wire, {"pid": first, "seconds": 0.0})
        while True:
            request: Load | ScriptJob = wire.receive()
            files = [wire.take_file() for _ in range(2 if "script" in request else 1)]
            pid = os.fork()
            if pid == 0:
                wire.socket.close()
                if "script" in request:
                    _detach(request, *files)
                    return request, preload
                wire, servers = Wire(socket.socket(fileno=files[0])), set()
                _grow(wire, preload, request["module"])
                continue
            for file in files:
                os.close(file)
            if "script" in request:
                _send(wire, {"pid": pid})
                status = _wait(pid, wire)
                processes.kill_children(spare=servers)
                _send(wire, {"status": status})
            else:
                servers.add(pid)
    except ConnectionError:
        # The host has closed its end, or died. Either way nothing may stay behind.
        processes.kill_children()
        if os.getpid() == first:
            processes.remove_tree(root)
        os._exit(0)


def _send(wire: Wire, message: Ready | Failed | Started | Exited) -> None:
    wire.send(message)


def _grow(wire: Wire, preload: Preload, module: str) -> None:
    processes.adopt_orphans()
    start = time.monotonic()
    try:
        preload.load(module)
    except BaseException:
        _send(wire, {"error": traceback.format_exc()})
        os._exit(1)
    # Children then neither scan these objects nor copy the pages that hold them.
    gc.freeze()
    preload.hold_finalizers()
    sys.stdout.flush()
    _send(wire, {"pid": os.getpid(), "seconds": time.monotonic() - start})


def _detach(job: ScriptJob, stdout: int, stderr: int) -> None:
    for pipe, number in ((stdout, 1), (stderr, 2)):
        os.dup2(pipe, number)
        os.close(pipe)
    os.setsid()
    os.chdir(job["folder"])
    with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "w") as file:
        file.write("1000")  # if the kernel must kill something, let it be the script
    if job["env"] is not None:
        boot = os.path.join(os.path.dirname(__file__), "boot.py")
        # Without the variables, which may be secret: anyone can read a command line.
        command = [sys.executable, boot, "run", json.dumps({**job, "env": {}})]
        os.execve(sys.executable, command, job["env"])


def _wait(pid: int, wire: Wire) -> int:
    """The child's exit status. The host is silent meanwhile, so a readable socket has closed."""
    woken, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    try:
        while True:
            done, status = os.waitpid(pid, os.WNOHANG)
            if done:
                return status
            host = wire.socket.fileno()
            if host in select.select([woken, host], [], [])[0]:
                processes.kill(pid)
                raise ConnectionError("the host has gone")
            os.read(woken, 512)
    finally:
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.close(woken)
        os.close(waker)
