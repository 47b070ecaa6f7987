"""Everything that depends on the device, in one record for each."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Device:
    name: str  # in results, and of its own timeline
    argument: str  # what --device, a case's `devices` and a script call it
    label: str
    is_gpu: bool = False
    is_nvidia: bool = False
    borrows: tuple[str, ...] = ()  # timelines to use where its own is silent, best first
    ignored_needs: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()  # set for every script
    max_jobs: int
    may_preload: bool = False

    @property
    def script_arguments(self) -> list[str]:
        return [self.argument] if self.is_gpu else []

    @property
    def flags(self) -> list[str]:
        return ["--device", self.argument] if self.is_gpu else []


_CPU_NEEDS = ("onednn", "mkl", "avx2", "avx2-only", "inductor")

CPU = Device(
    name="cpu",
    argument="cpu",
    label="CPU",
    ignored_needs=("cudnn",),
    max_jobs=8,  # each worker imports torch, and past eight the imports outweigh the scripts
    may_preload=True,  # on a GPU an import can start the driver, which breaks every later fork
)
CUDA = Device(
    name="cuda",
    argument="cuda",
    label="CUDA",
    is_gpu=True,
    is_nvidia=True,
    borrows=("cpu",),
    ignored_needs=_CPU_NEEDS,
    # Errors surface at the line that caused them, and float32 means the same on every card.
    variables=(("CUDA_LAUNCH_BLOCKING", "1"), ("NVIDIA_TF32_OVERRIDE", "0")),
    max_jobs=2,  # each script holds a context of its own, and all share the card's memory
)
# A ROCm build calls its GPU "cuda" too. Only the probe of a build can tell the two apart.
ROCM = Device(
    name="rocm",
    argument="cuda",
    label="ROCm",
    is_gpu=True,
    borrows=("cuda", "cpu"),
    ignored_needs=_CPU_NEEDS,
    max_jobs=CUDA.max_jobs,
)

BY_NAME = {device.name: device for device in (CPU, CUDA, ROCM)}
