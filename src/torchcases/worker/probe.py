"""Describe the build and the machine. It runs as a script does, since it may start CUDA."""

from __future__ import annotations

import importlib
import os
import platform
import shutil
import sys
from typing import TYPE_CHECKING, Any, Callable

if TYPE_CHECKING:
    from .protocol import Probe


def attempt(question: Callable[[], Any]) -> Any:
    """Old releases lack many of these functions."""
    try:
        return question()
    except Exception:
        return None


def require(question: Callable[[], Any]) -> Any:
    """A failure here is torch's. The host takes an error of any other type for the probe's own."""
    try:
        return question()
    except Exception as error:
        raise RuntimeError(f"{type(error).__name__}: {error}") from None


def cpu_facts() -> dict[str, str]:
    with open("/proc/cpuinfo") as file:
        pairs = (line.partition(":") for line in file.read().split("\n\n")[0].splitlines())
        return {key.strip(): value.strip() for key, _, value in pairs}


def has_avx2(flags: list[str]) -> bool:
    chosen = attempt(lambda: torch.backends.cpu.get_cpu_capability())
    chosen = chosen or os.environ.get("ATEN_CPU_CAPABILITY", "avx2")
    return "avx2" in flags and chosen.lower() in ("avx2", "avx512")


def lacks_numpy_support() -> bool:
    """As when torch was built against numpy 1, and numpy 2 is installed."""
    try:
        torch.tensor([0.0]).numpy()
    except Exception as error:
        return "numpy" in str(error).lower() and isinstance(error, RuntimeError)
    return False


def add_gpu_facts(probe: Probe) -> None:
    if not torch.cuda.is_available():
        probe["no_gpu"] = True
        return
    card = torch.cuda.get_device_properties(0)
    probe["build"].update(gpu=card.name, gpu_memory=card.total_memory)
    probe["rocm"] = bool(attempt(lambda: torch.version.hip))
    if not probe["rocm"]:  # ROCm answers these too, with numbers that mean something else
        arch = probe["build"]["gpu_arch"] = card.major * 10 + card.minor
        built = attempt(lambda: torch.cuda.get_arch_list()) or []
        native = [int(name[3:].rstrip("af")) for name in built if name.startswith("sm_")]
        # A card may still compile PTX, but that takes longer than any timeout.
        if native and not any(each // 10 == card.major and each <= arch for each in native):
            probe["no_kernels"] = True
            return
    try:
        (torch.ones(2, device="cuda") + 1).cpu()
    except RuntimeError as error:
        if "no kernel image" not in str(error) and "invalid device function" not in str(error):
            raise
        probe["no_kernels"] = True


def describe() -> Probe:
    cpu = attempt(cpu_facts) or {}
    flags = cpu.get("flags", "").split()
    on_gpu = bool(sys.argv[1:])
    on_nvidia = on_gpu and not attempt(lambda: torch.version.hip)
    cudnn = attempt(lambda: torch.backends.cudnn.version()) if on_nvidia else None
    commit = attempt(lambda: torch.version.git_version)
    features = {
        "onednn": attempt(lambda: torch.backends.mkldnn.is_available())
        or attempt(lambda: torch._C.has_mkldnn),
        "mkl": attempt(lambda: torch.backends.mkl.is_available()),
        "avx2": has_avx2(flags),
        "avx2-only": has_avx2(flags) and "avx512f" not in flags,
        "c++": shutil.which(
            os.environ.get("CXX", "clang++" if sys.platform == "darwin" else "g++")
        ),
        "cudnn": cudnn,
    }
    build = {
        "version": require(lambda: str(torch.__version__)),
        "commit": None if commit == "Unknown" else commit,
        "python": platform.python_version(),
        "numpy": attempt(lambda: importlib.import_module("numpy").__version__),
        "cuda": attempt(lambda: torch.version.cuda),
        "cudnn": cudnn and str(cudnn),
        "platform": f"{platform.system()} {platform.machine()}",
        "cpu": cpu.get("model name") or platform.machine(),
        "threads": attempt(lambda: torch.get_num_threads()),
        "features": [name for name, present in features.items() if present],
    }
    probe: Probe = {
        "build": build,
        "file": str(torch.__file__),
        "asserts_off": not __debug__,
        "numpy_unusable": lacks_numpy_support(),
    }
    if on_gpu:
        require(lambda: add_gpu_facts(probe))
    return probe


if __name__ == "__main__":
    torch: Any = require(lambda: importlib.import_module("torch"))
    sys.modules["_torchcases_worker.report"].ReportFile.current.add({"probe": describe()})
    # The exit that follows is a test of torch's shutdown, so give it autograd's threads to end.
    attempt(lambda: torch.tensor([1.0], requires_grad=True).sum().backward())
