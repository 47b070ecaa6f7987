"""What is to be run, and under which conditions."""

import os
import site
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from torchcases.engine.invocation import Invocation
from torchcases.model.case import DEFAULT_TIMEOUT
from torchcases.model.condition import Condition, Variables
from torchcases.model.devices import BY_NAME
from torchcases.model.needs import INDUCTOR
from torchcases.model.suite import Suite
from torchcases.model.versions import TorchVersion
from torchcases.variants.question import Subject

DEFAULT_MEMORY_GIB = 4.0

# Only what finds programs, libraries and GPUs. Almost any other variable can change an outcome.
_ALLOWED = (
    *("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH", "CC", "CXX"),
    *("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "CUDA_HOME", "CUDA_PATH"),
    *("NVIDIA_VISIBLE_DEVICES", "NVIDIA_DRIVER_CAPABILITIES"),
    *("HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"),
    # Set where old OpenBLAS builds misjudge the processor and compute wrong results.
    *("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"),
)


@dataclass(frozen=True)
class Script:
    path: Path
    timeout: float = DEFAULT_TIMEOUT
    threads: int | None = None
    fresh: bool = False
    default_env: Variables = ()  # variables for this script; --env overrides them
    preload: tuple[str, ...] = ()
    preload_until: TorchVersion | None = None  # on a newer torch, the imports may be what broke
    preloads_on_nightly: bool = False  # for a search whose results are all confirmed afresh
    uses_inductor: bool = False
    keeps_stdout: bool = False  # whole, and apart from standard error
    text: str = ""  # what runs in place of the file, from a temporary one of the same name
    invocation: Invocation | None = None  # of someone's own program, which always runs fresh

    @staticmethod
    def of(subject: Subject, which: str) -> "Script":
        case = subject.case
        is_assembled = subject is not case or case.uses_library
        return Script(
            case.script(which),
            subject.timeout,
            subject.threads,
            case.fresh,
            preload=case.preload,
            preload_until=case.matrix.latest,
            uses_inductor=INDUCTOR in subject.needs,
            text=subject.source(which) if is_assembled else "",
        )


@dataclass(frozen=True)
class Settings:
    jobs: int | None = None  # scripts at once; None chooses for the device
    fresh: bool = False
    threads: int = 1
    memory_gib: float = DEFAULT_MEMORY_GIB
    env: Mapping[str, str] = field(default_factory=dict)
    suite: Suite | None = None  # whose packages go over each build

    def condition(self, device: str) -> Condition:
        return Condition(BY_NAME[device], self.threads, tuple(self.env.items()))

    def for_script(self, script: Script) -> "Settings":
        """With the threads and variables that the script has of its own."""
        own = Condition(threads=self.threads, env=tuple(self.env.items()))
        own = own.with_threads(script.threads).with_defaults(script.default_env)
        return replace(self, threads=own.threads, env=dict(own.env))


def default_jobs(device: str) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, BY_NAME[device].max_jobs)


def inductor_variables(python: Path) -> Variables:
    """What inductor needs in a conda environment.

    It finds its headers through CONDA_PREFIX. Its vector code calls Sleef, which it does not link,
    so without that library loaded it falls back to scalar code in silence.
    """
    prefix = python.resolve().parents[1]
    if not (prefix / "conda-meta").is_dir():
        return ()
    preloads = [("LD_PRELOAD", str(path)) for path in prefix.glob("lib/libsleef.so")]
    return ("CONDA_PREFIX", str(prefix)), *preloads


def environment(settings: Settings, device: str, root: Path, *, managed: bool) -> dict[str, str]:
    env = {name: os.environ[name] for name in _ALLOWED if name in os.environ}
    env |= {"HOME": str(root / "home"), "TMPDIR": str(root / "tmp"), "USER": "torchcases"}
    env |= {"LANG": "C.UTF-8", "PYTHONUNBUFFERED": "1"}
    # HOME has moved, but a torch from `pip install --user` has not.
    env |= {"PYTHONNOUSERSITE": "1"} if managed else {"PYTHONUSERBASE": site.getuserbase()}
    return env | settings.condition(device).variables
