"""Whether there is a GPU, answered before gigabytes are downloaded to find out."""

import ctypes
import os
import subprocess

from torchcases.errors import CannotRun


def require_gpu() -> None:
    if cause := why_no_gpu():
        raise CannotRun(
            f"no GPU: {cause}. Run this on a machine with an NVIDIA GPU and its driver, "
            "or on the CPU (`nox -s cases-cpu`, or --device cpu)."
        )


def why_no_gpu() -> str:
    if os.environ.get("CUDA_VISIBLE_DEVICES", "0").strip() in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides every card"
    try:
        listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, timeout=20).stdout
        if listing.startswith(b"GPU "):
            return ""
    except (OSError, subprocess.TimeoutExpired):
        pass  # some containers have the driver without its tools
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "the NVIDIA driver (libcuda.so.1) is not installed"
    status = driver.cuInit(0)
    return f"the NVIDIA driver finds no usable card (CUDA error {status})" if status else ""
