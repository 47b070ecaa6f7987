"""The builds that lie between two ends."""

from collections.abc import Iterator
from dataclasses import dataclass

from torchcases.builds.build import Target
from torchcases.builds.nightly import Channel, ChannelTarget, channel_target
from torchcases.builds.published import releases_between
from torchcases.builds.targets import ReleaseTarget, resolve_release
from torchcases.errors import UsageError
from torchcases.model.matrix import load_matrix
from torchcases.model.versions import TorchVersion


@dataclass(frozen=True)
class Candidate:
    version: TorchVersion
    target: Target

    @property
    def released(self) -> bool:
        return isinstance(self.target, ReleaseTarget)


def named(word: str, device: str) -> Candidate:
    if word == "all":
        raise UsageError("--good and --bad each take one build. `torchcases sweep` takes all.")
    if target := channel_target(word, device):
        return Candidate(target.offer.version, target)
    return _release(resolve_release(word), device)


def listed(low: Candidate, high: Candidate, device: str) -> list[Candidate]:
    """The matrix's releases, which are the likeliest to be installed already."""
    if low.version.night and high.version.night:
        return []  # a release is cut from a branch, so it is no step between two nights
    return [_release(v, device) for v in load_matrix().releases if low.version < v < high.version]


def nights(low: Candidate, high: Candidate, device: str) -> list[Candidate]:
    if not (low.version.night or high.version.night):
        return []
    channel = Channel.of("nightly", device)
    inside = (offer for offer in channel.offers() if low.version < offer.version < high.version)
    return [Candidate(offer.version, ChannelTarget.of(offer, channel)) for offer in inside]


def patches(low: Candidate, high: Candidate, device: str) -> Iterator[Candidate]:
    """The releases that the matrix leaves out."""
    if not (low.version.night or high.version.night):
        for version in releases_between(low.version, high.version, device):
            yield _release(version, device)


def _release(version: TorchVersion, device: str) -> Candidate:
    return Candidate(version, ReleaseTarget(version, device))
