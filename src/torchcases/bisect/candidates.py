"""The builds that lie between two ends."""

from collections.abc import Iterator
from dataclasses import dataclass

from torchcases.builds.build import Target
from torchcases.builds.index import releases_between
from torchcases.builds.nightly import Channel, ChannelTarget, channel_target
from torchcases.builds.targets import ReleaseTarget, resolve_release
from torchcases.errors import UsageError
from torchcases.model.matrix import Matrix
from torchcases.model.versions import TorchVersion


@dataclass(frozen=True)
class Candidate:
    version: TorchVersion
    target: Target

    @property
    def released(self) -> bool:
        return isinstance(self.target, ReleaseTarget)


def named(word: str, device: str, matrix: Matrix) -> Candidate:
    if word == "all":
        raise UsageError("--good and --bad each take one build. `torchcases sweep` takes all.")
    if target := channel_target(word, device, matrix):
        return Candidate(target.offer.version, target)
    return _release(resolve_release(word, matrix), device, matrix)


def listed(low: Candidate, high: Candidate, device: str, matrix: Matrix) -> list[Candidate]:
    """The matrix's releases, which are the likeliest to be installed already."""
    if low.version.night and high.version.night:
        return []  # a release is cut from a branch, so it is no step between two nights
    return [_release(v, device, matrix) for v in matrix.releases if low.version < v < high.version]


def nights(low: Candidate, high: Candidate, device: str, matrix: Matrix) -> list[Candidate]:
    if not (low.version.night or high.version.night):
        return []
    channel = Channel.of("nightly", device, matrix)
    inside = (offer for offer in channel.offers() if low.version < offer.version < high.version)
    return [Candidate(offer.version, ChannelTarget.of(offer, channel)) for offer in inside]


def patches(low: Candidate, high: Candidate, device: str, matrix: Matrix) -> Iterator[Candidate]:
    """The releases that the matrix leaves out."""
    if not (low.version.night or high.version.night):
        for version in releases_between(low.version, high.version, matrix, device):
            yield _release(version, device, matrix)


def _release(version: TorchVersion, device: str, matrix: Matrix) -> Candidate:
    return Candidate(version, ReleaseTarget(version, device, matrix))
