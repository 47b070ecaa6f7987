"""Torch versions, reduced to what a timeline cares about."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, total_ordering

from packaging.version import Version


@total_ordering
@dataclass(frozen=True)
class TorchVersion:
    """A release, or one night on the way to it. Nights sort before their release."""

    release: tuple[int, int, int]
    night: int | None = None

    @property
    def minor(self) -> str:
        return "{}.{}".format(*self.release)

    def has_reached(self, start: TorchVersion) -> bool:
        """A nightly counts as its release, unless `start` is a night too."""
        return start <= (self if start.night else TorchVersion(self.release))

    def __lt__(self, other: TorchVersion) -> bool:
        return self._key < other._key

    @cached_property
    def _key(self) -> tuple[tuple[int, int, int], bool, int]:
        return self.release, self.night is None, self.night or 0

    def __str__(self) -> str:
        night = "" if self.night is None else f".dev{self.night}"
        return "{}.{}.{}".format(*self.release) + night


@cache
def parse_version(text: str) -> TorchVersion:
    """Drop `v`, `.postN`, `+local` and the `a0` of a source build. Raises ValueError."""
    version = Version(text)
    if version.epoch or not 2 <= len(version.release) <= 3:
        raise ValueError(f"not a torch version: {text!r}")
    return TorchVersion((version.major, version.minor, version.micro), version.dev)


def in_words(versions: Sequence[TorchVersion]) -> str:
    """`versions` are in order."""
    if len(versions) > 3:
        return f"{len(versions)} releases from {versions[0]} to {versions[-1]}"
    return ", ".join(map(str, versions))


NEWEST = TorchVersion((10**6, 0, 0))  # later than any build


def is_source_build(text: str) -> bool:
    """A source or vendor build, such as 2.6.0a0+git1234, made before the release that it names."""
    return bool(re.match(r"[\d.]+(a|b|rc)\d", text))
