"""The releases on which one case was measured: those of the matrix, and its `also_measured`."""

from torchcases.model.case import Case
from torchcases.model.devices import CPU
from torchcases.model.matrix import Matrix
from torchcases.model.versions import TorchVersion


def measured_releases(case: Case, device: str, matrix: Matrix) -> tuple[TorchVersion, ...]:
    """Oldest first. `also_measured` speaks for the CPU's timeline, so it is void without one."""
    if device == CPU.name and case.also_measured and case.timeline(device):
        return tuple(sorted({*matrix.listed(device), *case.also_measured}))
    return matrix.listed(device)


def is_unlisted_patch(version: TorchVersion, matrix: Matrix) -> bool:
    """Whether it is a release that the matrix leaves out, of a minor that the matrix has."""
    if version.night or version in matrix.releases:
        return False
    return matrix.nearest(version).version.minor == version.minor


def is_unmeasured_patch(case: Case, device: str, version: TorchVersion, matrix: Matrix) -> bool:
    """An entry's own `since` counts as measured, with or without `also_measured`."""
    return (
        device == CPU.name
        and is_unlisted_patch(version, matrix)
        and version not in measured_releases(case, device, matrix)
        and all(entry.since != version for entry in case.timeline(device))
    )


def borders_on(version: TorchVersion, start: TorchVersion, matrix: Matrix) -> bool:
    """Whether no listed release lies between `version` and a timeline's first entry."""
    return not any(version < listed < start for listed in matrix.releases)
