"""Whether NVIDIA's driver is new enough for a build, answered before it is downloaded."""

import ctypes
import re
from contextlib import AbstractContextManager

from torchcases.builds.build import Build, Target
from torchcases.builds.nightly import ChannelTarget
from torchcases.builds.recipe import index_tag, recipes_for
from torchcases.builds.targets import ReleaseTarget
from torchcases.errors import CannotRun
from torchcases.model.devices import BY_NAME
from torchcases.model.matrix import SOURCES

# The major CUDA version of PyPI's wheels, from each torch release on. Any driver of that major
# version or a later one can run them.
_PYPI_CUDA = {(1, 0): 9, (1, 2): 10, (1, 13): 11, (2, 1): 12, (2, 11): 13}
_FIRST_DRIVER = {10: 440, 11: 450, 12: 525, 13: 580}


def acquire(target: Target, device: str, *, discard: bool) -> AbstractContextManager[Build]:
    """As Target.acquire, for a build that is about to run here."""
    if BY_NAME[device].is_nvidia:
        needed, supported = _cuda_of(target, device), _driver_cuda()
        if supported and supported < needed:
            driver = f" ({_FIRST_DRIVER[needed]} or newer)" if needed in _FIRST_DRIVER else ""
            raise CannotRun(
                f"the NVIDIA driver is too old: it supports CUDA {supported}, and torch "
                f"{target.label} is built for CUDA {needed}. Update the driver{driver}, or choose "
                "an older torch, or an older TORCHCASES_CUDA_TAG on PyTorch's index."
            )
    return target.acquire(discard=discard)


def _cuda_of(target: Target, device: str) -> int:
    """Its major CUDA version, or 0 if only the build itself can tell."""
    if isinstance(target, ReleaseTarget):
        if recipes_for(target.version, device, target.matrix)[0].source in SOURCES:
            release = target.version.release
            return max((cuda for first, cuda in _PYPI_CUDA.items() if first <= release), default=0)
    elif not isinstance(target, ChannelTarget):
        return 0
    tag = re.fullmatch(r"cu(\d+)\d", index_tag(device))
    return int(tag[1]) if tag else 0


def _driver_cuda() -> int:
    """The major CUDA version that the driver supports, or 0 if it does not say."""
    version = ctypes.c_int()
    try:
        ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
    except (OSError, AttributeError):
        return 0
    return version.value // 1000
