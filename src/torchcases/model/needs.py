"""What a case may ask of a build or a machine."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from torchcases.model.devices import BY_NAME

if TYPE_CHECKING:  # loading a case needs none of it
    from torchcases.model.results import BuildRecord

INDUCTOR = "inductor"
FEATURES = {
    "onednn": "oneDNN",
    "mkl": "MKL",
    "avx2": "torch's AVX2 or AVX-512 kernels",
    "avx2-only": "a processor with AVX2 and without AVX-512",
    "c++": "a C++ compiler",
    INDUCTOR: "an inductor that compiles vector code",
    "cudnn": "cuDNN",
}
_GPU_MEMORY = re.compile(r"gpu-(\d+)gb")
_GPU_ARCH = re.compile(r"sm(\d\d+)")
_GPU_GENERATION = re.compile(r"sm(\d+)x")
NEEDS_HELP = ", ".join(
    [*FEATURES, "gpu-16gb (any size)", "sm80 (that or newer)", "sm9x (that generation alone)"]
)


def is_need(need: str) -> bool:
    patterns = (_GPU_MEMORY, _GPU_ARCH, _GPU_GENERATION)
    return need in FEATURES or any(pattern.fullmatch(need) for pattern in patterns)


def unmet(needs: tuple[str, ...], build: BuildRecord, device: str) -> str:
    """The first need that `build` lacks, in words. A need of one device binds no other."""
    on = BY_NAME[device]
    has_arch = build.gpu_arch or 0
    for need in needs:
        if memory := _GPU_MEMORY.fullmatch(need):
            if on.is_gpu and (build.gpu_memory or 0) < int(memory[1]) * 10**9:
                return f"a GPU with {memory[1]} GB of memory"
        elif arch := _GPU_ARCH.fullmatch(need):
            if on.is_gpu and has_arch < int(arch[1]):
                return f"a GPU of compute capability {int(arch[1]) / 10} or newer"
        elif generation := _GPU_GENERATION.fullmatch(need):
            if on.is_gpu and has_arch // 10 != int(generation[1]):
                return f"a GPU of compute capability {generation[1]}.x"
        elif need == INDUCTOR:  # the rest of it is known only to a runner
            if "c++" not in build.features:
                return FEATURES["c++"]
        elif need not in build.features and need not in on.ignored_needs:
            return FEATURES[need]
    return ""
