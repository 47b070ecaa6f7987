"""The one way to run scripts: a pool of workers for one build on one device."""

from __future__ import annotations

import queue
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from torchcases.builds.build import Build
from torchcases.engine.interpret import WORKER, Attempt, interpret
from torchcases.engine.projects import observe_program
from torchcases.engine.settings import Script, Settings, default_jobs, inductor_variables
from torchcases.engine.source import ScriptText
from torchcases.engine.worker import BARE, CAN_FORK, IMPORT_LIMIT, TORCH, Worker, scratch_folder
from torchcases.errors import CannotRun
from torchcases.model.condition import Condition, Variables
from torchcases.model.devices import ROCM, Device
from torchcases.model.observation import Observation
from torchcases.model.results import BuildRecord, build_from_json
from torchcases.model.versions import TorchVersion, is_source_build, parse_version
from torchcases.util.log import LOG, start_log
from torchcases.util.text import printable, shorten

PROBE = Script(WORKER / "probe.py", timeout=IMPORT_LIMIT)


@dataclass(frozen=True)
class Probed:
    record: BuildRecord
    version: TorchVersion
    device: Device
    unusable: str

    @property
    def mid_cycle(self) -> bool:
        return is_source_build(self.record.version)

    def may_preload(self, until: TorchVersion | None) -> bool:
        """Not on a torch that is still being written, nor on one newer than `until`."""
        released = not self.mid_cycle and not self.version.night
        return self.device.may_preload and released and (until is None or self.version <= until)


def read_probe(attempt: Attempt, build: Build, condition: Condition) -> Probed:
    """Raises CannotRun."""
    if "probe" not in attempt.facts:
        raise _failure(attempt, build)
    facts = attempt.facts["probe"]
    record = build_from_json({**facts["build"], "origin": build.origin, "packages": build.packages})
    name = f"torch {record.version}"
    if facts.get("asserts_off"):
        raise CannotRun("Python's asserts are off, so no check could fail. Drop PYTHONOPTIMIZE.")
    is_elsewhere = not Path(facts["file"]).is_relative_to((build.base or build.python).parents[1])
    if build.managed and is_elsewhere and "PYTHONPATH" in condition.variables:
        raise CannotRun(
            f"the torch at {facts['file']} would be tested in place of the build that was asked "
            "for. Take it off the PYTHONPATH in --env, or test it with --python."
        )
    try:
        version = parse_version(record.version)
    except ValueError:
        raise CannotRun(f"{name} has a version that no timeline can place.") from None
    if facts.get("no_gpu"):
        cause = "it is a CPU-only build. Choose a CUDA build"
        if record.cuda:
            cause = f"it finds none. Check that the driver supports CUDA {record.cuda}"
        raise CannotRun(f"{name} cannot use a GPU: {cause}, or use --device cpu.")
    if facts.get("numpy_unusable") and not build.managed:  # in ours, that would be torch's fault
        record = replace(record, numpy=None)
    unusable = ""
    if facts.get("no_kernels"):
        unusable = f"{name} has no kernels for {record.gpu} (sm_{record.gpu_arch})"
    return Probed(record, version, ROCM if facts.get("rocm") else condition.device, unusable)


def _failure(attempt: Attempt, build: Build) -> CannotRun:
    said = attempt.facts.get("ending", {})
    ours = attempt.worker_fault
    # The probe raises again whatever torch raises, so any other error of its own is a mistake.
    if said.get("innermost") == str(PROBE.path) and said["type"] != "RuntimeError":
        ours = said["traceback"]
    if ours:
        return CannotRun(f"torchcases' worker failed. Please report this to torchcases:\n{ours}")
    cause = said.get("message", attempt.ending.output)
    return CannotRun(
        f"torch does not work in {build.python}: "
        f"{shorten(printable(cause), 400) or 'importing it crashes'}. "
        "Reinstall it there, or choose another build."
    )


T = TypeVar("T")
R = TypeVar("R")


class Runner:
    """Use it in a `with`: entering probes the build, and leaving ends every process."""

    record: BuildRecord
    version: TorchVersion
    unusable = ""  # why no script can run here, though nothing is wrong with the build
    probed: Probed

    def __init__(self, build: Build, device: str, settings: Settings, scripts: int = 99) -> None:
        """`scripts` is how many there are, so that a short run starts no idle worker."""
        start_log()
        self.build, self.device, self.settings = build, device, settings
        self.condition = settings.condition(device)
        # Each package that is missing, and each way in which the run fell back on something slower.
        self.notes: list[str] = list(build.lacking)
        self._fresh = settings.fresh or build.fresh or not CAN_FORK
        self._startup = 0.0  # the time that a fresh interpreter gets on top, to import torch
        jobs = max(1, min(settings.jobs or default_jobs(device), scripts))
        self._workers = [Worker(build, device, settings, self._announce) for _ in range(jobs)]
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(jobs)
        self._under: dict[Variables, Runner] = {}

    def __enter__(self) -> Self:
        try:
            self._prepare()
            self._probe()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        for worker in self._workers:
            worker.close()
        for other in self._under.values():
            other.__exit__()

    def under(self, variables: Variables) -> Runner:
        """The same build with more variables, whose scripts fork too. It ends with this one."""
        if variables and variables not in self._under:
            settings = replace(self.settings, env={**dict(variables), **self.settings.env})
            self._under[variables] = Runner(self.build, self.device, settings, len(self._workers))
            self._under[variables].__enter__()
        return self._under.get(variables, self)

    def stop(self) -> None:
        """Interrupt, and wait until each piece of work has kept what it has."""
        self.interrupt()
        self._threads.shutdown()

    def interrupt(self) -> None:
        """From any thread: kill what is running, and start nothing more."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.interrupt()
        for other in list(self._under.values()):
            other.interrupt()

    def observe(
        self, script: Script, *, fresh: bool = False, new_worker: bool = False
    ) -> Observation:
        """Run a script once. Any thread may call this. A new worker has a new hash seed."""
        if script.text:
            with scratch_folder({script.path.name: script.text}) as folder:
                written = replace(script, path=folder / script.path.name, text="")
                return self.observe(written, fresh=fresh, new_worker=new_worker)
        if script.invocation:
            observe = partial(self._observe, fresh=True, new_worker=new_worker)
            return observe_program(script, script.invocation, observe)
        return self._observe(script, fresh=fresh, new_worker=new_worker)

    def _observe(self, script: Script, *, fresh: bool, new_worker: bool) -> Observation:
        source = ScriptText(script.path)
        if script.uses_inductor:
            script = replace(
                script, default_env=(*inductor_variables(self.build.python), *script.default_env)
            )
        own = self.settings.for_script(script).condition(self.device)
        # A fork has its worker's variables, since torch read them when it was imported.
        differs = own.variables != self.settings.condition(self.device).variables
        fresh = fresh or self._fresh or script.fresh or differs or not source.forkable
        worker = self._idle.get()
        try:
            if new_worker:
                worker.close()
            attempt = None if fresh else self._fork(worker, script)
            if attempt is None:
                attempt = worker.run(replace(script, timeout=script.timeout + self._startup), BARE)
        finally:
            self._idle.put(worker)
        seen = interpret(attempt, script, source, self.device, self.settings.memory_gib)
        slow = tuple(name for name in seen.slow_imports if name not in self._imported_anyway)
        seen = replace(seen, slow_imports=slow).without(self.condition.secrets)
        how = "fresh" if seen.fresh else "forked"
        LOG.debug(
            "%s, %s, %.3f s: %s %s", script.path, how, seen.seconds, seen.describe(), seen.fault
        )
        return seen

    def submit(self, work: Callable[[T], R], item: T) -> Future[R]:
        return self._threads.submit(work, item)

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """`work` on each item, side by side, with the results in order."""
        return self._threads.map(work, items)

    def restart(self) -> None:
        """Replace the idle workers, whose children all share one hash seed and memory layout."""
        for worker in self._workers:
            worker.close()
        self._prepare()

    def _prepare(self) -> None:
        if not self._fresh:
            for worker in self._workers:
                worker.prepare()

    def _fork(self, worker: Worker, script: Script) -> Attempt | None:
        """None if only a fresh interpreter will do."""
        may_preload = self.probed.may_preload(script.preload_until) or (
            script.preloads_on_nightly and self.probed.device.may_preload
        )
        preload = script.preload if may_preload else ()
        for imports in ((*TORCH, *preload), TORCH):
            if worker.import_seconds(imports) is not None:
                attempt = worker.run(script, imports)
                return None if "needs_fresh" in attempt.facts else attempt
        return None

    def _probe(self) -> None:
        """The probe also unloads torch for real, which the forks of scripts skip."""
        worker = self._workers[0]
        seconds = None if self._fresh else worker.import_seconds(TORCH)
        if seconds is not None:
            attempt = worker.run(PROBE, TORCH, real_exit=True)
            if "probe" not in attempt.facts or attempt.facts["probe"].get("no_gpu"):
                # Perhaps this torch starts CUDA on import, which no fork survives.
                self._announce("this torch does not work in a fork, so every script runs fresh")
                seconds = None
            elif attempt.crashed:
                self._announce("this torch crashed on its way out, so every script runs fresh")
                self._fresh = True
        if seconds is None:
            self._fresh = True
            attempt = worker.run(PROBE, BARE)
            seconds = attempt.ending.seconds
        self._startup = 1 + 2 * seconds
        self._imported_anyway = attempt.facts.get("slow_imports", [])  # by `import torch` itself
        self.probed = probed = read_probe(attempt, self.build, self.condition)
        self.record, self.version, self.unusable = probed.record, probed.version, probed.unusable
        self.condition = replace(self.condition, device=probed.device)

    def _announce(self, note: str) -> None:
        LOG.debug("%s: %s", self.build.python, note)
        if note not in self.notes:
            self.notes.append(note)
