"""One worker and its scratch folder. It runs one script at a time."""

from __future__ import annotations

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING

from torchcases.builds.build import Build
from torchcases.engine.interpret import WORKER, Attempt
from torchcases.engine.invocation import Invocation
from torchcases.engine.settings import Script, Settings, environment
from torchcases.engine.watch import Ending, watch
from torchcases.errors import CannotRun
from torchcases.util.log import LOG
from torchcases.worker import processes
from torchcases.worker.wire import Wire

if TYPE_CHECKING:
    from torchcases.worker.protocol import Failed, Ready, ScriptJob

IMPORT_LIMIT = 600.0
# A server goes by what it has imported, in order. The bare one starts fresh interpreters.
Imports = tuple[str, ...]
BARE: Imports = ()
TORCH: Imports = ("torch",)
# Elsewhere, system libraries that torch loads do not survive a fork.
CAN_FORK = sys.platform == "linux"


class Interrupted(Exception):
    """The run is being stopped, so whatever was observed last means nothing."""


@dataclass
class _Server:
    wire: Wire
    pid: int = 0  # known once it is ready
    seconds: float = 0.0


class Worker:
    def __init__(
        self, build: Build, device: str, settings: Settings, announce: Callable[[str], None]
    ) -> None:
        self._build, self._device, self._settings = build, device, settings
        self._announce = announce
        self._servers: dict[Imports, _Server] = {}
        self._unloadable: set[Imports] = set()
        self._stopping = False
        # These three exist while the worker does.
        self._process: subprocess.Popen[bytes] | None = None
        self._root: Path
        self._stderr: IO[bytes]

    def prepare(self) -> None:
        """Start importing torch, without waiting for it."""
        self._request(TORCH)

    def import_seconds(self, imports: Imports) -> float | None:
        """How long the last of `imports` took, or None if no server can be had with them."""
        server = self._ready(imports)
        return server.seconds if server else None

    def run(self, script: Script, on: Imports, *, real_exit: bool = False) -> Attempt:
        # Twice, since the worker may have died between scripts, which is not this one's doing.
        for _ in range(2):
            try:
                attempt = self._run(script, on, real_exit)
                break
            except (ConnectionError, TimeoutError):
                self.close()
                attempt = Attempt(Ending(), fresh=on == BARE)
        if self._stopping:
            raise Interrupted
        return attempt

    def interrupt(self) -> None:
        """From any thread: make the worker kill its script and leave."""
        self._stopping = True
        for server in list(self._servers.values()):
            with suppress(OSError):
                server.wire.socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> str:
        """End the worker, and give what it wrote to stderr. The next script starts another."""
        servers, self._servers = self._servers, {}
        for server in servers.values():
            server.wire.socket.close()
        if (process := self._process) is None:
            return ""
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)
        if process.returncode != 0:
            # It could not tidy up after itself. Whatever it started still carries our HOME.
            processes.kill(process.pid)
            process.wait()
            for pid in processes.list_proc():
                if f"HOME={self._root}/home\0" in processes.read_proc(f"{pid}/environ"):
                    processes.kill(pid)
        processes.remove_tree(str(self._root))
        self._process = None
        with self._stderr as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 4000))
            said = file.read().decode(errors="backslashreplace").strip()
        LOG.debug("worker %d left with %s: %s", process.pid, process.returncode, said)
        return said

    def _run(self, script: Script, on: Imports, real_exit: bool) -> Attempt:
        if TORCH in self._servers:
            self._ready(TORCH)  # an import that is still under way needs the folders left alone
        if (server := self._ready(on)) is None:
            raise ConnectionError("the worker does not start")
        report, stack = self._root / "report", self._root / "stack"
        how = script.invocation or Invocation()
        of_device = self._settings.condition(self._device).device.script_arguments
        job: ScriptJob = {
            "script": os.path.realpath(script.path),
            "module": how.module,
            "instruments": how.instruments,
            "arguments": of_device if how.arguments is None else list(how.arguments),
            "folder": str(how.folder or self._root / "work"),
            "report": str(report),
            "stack": str(stack),
            "env": self._environment(self._settings.for_script(script)) if on == BARE else None,
            "real_exit": real_exit,
        }

        def so_far(ending: Ending) -> Attempt:
            attempt = Attempt(ending, on == BARE, stack=_read(stack).decode(errors="replace"))
            attempt.read(_read(report))
            return attempt

        self._wipe()
        pipe, their_stderr = os.pipe()
        stdout, their_stdout = os.pipe() if script.keeps_stdout else (None, os.dup(their_stderr))
        try:
            try:
                server.wire.send(job, their_stdout, their_stderr)
            finally:
                os.close(their_stdout)
                os.close(their_stderr)
            ending = watch(
                server.wire,
                server.pid,
                pipe,
                timeout=script.timeout,
                memory=self._settings.memory_gib * 2**30,
                settled=lambda: "settled" in so_far(Ending()).facts,
                stdout=stdout,
            )
        finally:
            os.close(pipe)
            if stdout is not None:
                os.close(stdout)
        attempt = so_far(ending)
        if ending.status is None:
            attempt.stack = self.close()
        return attempt

    def _ready(self, imports: Imports) -> _Server | None:
        """The server that has done `imports`, or None if one of them fails."""
        if imports in self._unloadable or (imports and not self._ready(imports[:-1])):
            return None
        server = self._request(imports)
        if server.pid:
            return server
        try:
            answer: Ready | Failed | None = server.wire.receive()
        except OSError:
            answer = None
        if answer and "pid" in answer:
            server.pid, server.seconds = answer["pid"], answer["seconds"]
            LOG.debug("server %d has %s after %.1f s", server.pid, imports, server.seconds)
            return server
        said = self.close() or "it died without a word"
        if self._stopping:
            raise Interrupted
        if imports == BARE:
            raise CannotRun(
                f"torchcases' worker does not start in {self._build.python}. "
                f"Please report this to torchcases:\n{said}"
            )
        self._unloadable.add(imports)
        effect = "every script runs fresh" if imports == TORCH else "each script imports it"
        cause = answer["error"] if answer else said
        self._announce(f"the worker could not preload {imports[-1]}, so {effect}: {cause}")
        return None

    def _request(self, imports: Imports) -> _Server:
        if self._stopping:
            raise Interrupted
        if imports not in self._servers:
            parent = self._ready(imports[:-1]) if imports else None
            ours, theirs = socket.socketpair()
            ours.settimeout(IMPORT_LIMIT)
            with theirs:
                if parent is None:
                    self._start(theirs.fileno())
                else:
                    self._wipe()
                    with suppress(OSError):  # the answer will be missing, which is reported
                        parent.wire.send({"module": imports[-1]}, theirs.fileno())
            self._servers[imports] = _Server(Wire(ours))
        return self._servers[imports]

    def _start(self, connection: int) -> None:
        try:
            self._stderr = tempfile.TemporaryFile()  # noqa: SIM115  (close() ends it)
            self._root = Path(tempfile.mkdtemp(prefix="torchcases-")).resolve()
        except OSError as error:
            raise no_scratch(error) from None
        self._wipe()
        self._process = subprocess.Popen(
            [self._build.python, WORKER / "boot.py", "serve", str(connection), self._root],
            env=self._environment(self._settings),
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=self._stderr,
            pass_fds=[connection],
            start_new_session=True,  # Ctrl-C reaches us alone, and we stop it in good order
        )

    def _environment(self, settings: Settings) -> dict[str, str]:
        return environment(settings, self._device, self._root, managed=self._build.managed)

    def _wipe(self) -> None:
        """New folders under the old names, so that a path that an import remembered stays good."""
        processes.remove_tree(str(self._root))
        try:
            self._root.mkdir(0o700)
            for name in ("work", "tmp", "home"):
                (self._root / name).mkdir()
        except OSError as error:
            raise no_scratch(error) from None


def no_scratch(error: OSError) -> CannotRun:
    return CannotRun(f"cannot make a temporary folder: {error}. Free some space, or set TMPDIR.")


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(1 << 20)
    except OSError:
        return b""


@contextmanager
def scratch_folder(files: Mapping[str, str]) -> Iterator[Path]:
    """A temporary folder with these files in it."""
    with ExitStack() as held:
        try:
            folder = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="torchcases-")))
            for name, text in files.items():
                (folder / name).write_text(text, encoding="utf-8")
        except OSError as error:
            raise no_scratch(error) from None
        yield folder.resolve()
