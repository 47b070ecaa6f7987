"""matrix.toml: the releases on which timelines are measured."""

import datetime
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from packaging.version import Version

from torchcases.errors import FileError, UsageError
from torchcases.model.devices import BY_NAME
from torchcases.model.versions import TorchVersion, parse_version
from torchcases.util.files import read_text

SOURCES = ("conda-forge", "pypi")
# A stored timeline that does not list its releases was measured on these.
_USUAL = """
1.0.1 1.1.0 1.2.0 1.3.1 1.4.0 1.5.1 1.6.0 1.7.1 1.8.0 1.9.1 1.10.2 1.11.0 1.12.1 1.13.1 2.0.0
2.1.2 2.2.2 2.3.1 2.4.1 2.5.1 2.6.0 2.7.1 2.8.0 2.9.1 2.10.0 2.11.0 2.12.1 2.13.0 2.14.1 2.15.0
2.16.0
"""
USUAL_RELEASES = tuple(map(parse_version, _USUAL.split()))


@dataclass(frozen=True)
class Release:
    version: TorchVersion
    source: str
    python: str
    numpy: str
    extras: Sequence[str] = ()  # what this torch uses without declaring it
    cutoff: datetime.date | None = None  # packages published later are ignored


@dataclass(frozen=True)
class AskedRelease:
    """A release that was asked about, and the listed one that stands in for it where need be."""

    asked: TorchVersion
    listed: TorchVersion


@dataclass(frozen=True, eq=False)
class Matrix:
    releases: Mapping[TorchVersion, Release]
    default: TorchVersion
    cuda: tuple[TorchVersion, ...]
    cutoff: datetime.date  # for a release that gives none

    def listed(self, device: str = "cpu") -> tuple[TorchVersion, ...]:
        """The releases measured on `device`, oldest first."""
        return self.cuda if BY_NAME[device].is_gpu else tuple(self.releases)

    def nearest(self, version: TorchVersion) -> Release:
        """The entry of the same minor or the next one, whose Python and numpy suit `version`."""
        later = (r for v, r in self.releases.items() if v.release[:2] >= version.release[:2])
        return next(later, self.releases[self.latest])

    @property
    def latest(self) -> TorchVersion:
        return max(self.releases)

    def version_named(self, word: str) -> TorchVersion:
        """`2.4` is the listed 2.4.1, and `2.4.0` is itself. Raises ValueError."""
        if word in ("latest", "default"):
            return self.latest if word == "latest" else self.default
        version = parse_version(word)
        listed = [each for each in self.releases if each.minor == version.minor]
        return listed[0] if listed and len(Version(word).release) == 2 else version

    def release_named(self, word: str) -> AskedRelease:
        """For a question to the timelines. Raises UsageError if they cannot answer it."""
        choose = f"Name one from {min(self.releases).minor} to {self.latest.minor}, or latest."
        try:
            asked = self.version_named(word)
        except ValueError:
            raise UsageError(f"{word!r} is not a torch release. {choose}") from None
        listed = [each for each in self.releases if each.minor == asked.minor]
        if not listed:
            raise UsageError(
                f"torch {word} was never measured, so nothing is known of it. {choose}"
            )
        return AskedRelease(asked, next((each for each in listed if each >= asked), listed[-1]))

    def is_unlisted_patch(self, version: TorchVersion) -> bool:
        """Whether it is a release that the matrix leaves out, of a minor that the matrix has."""
        if version.night or version in self.releases:
            return False
        return self.nearest(version).version.minor == version.minor

    def borders_on(self, version: TorchVersion, start: TorchVersion) -> bool:
        """Whether no listed release lies between `version` and a later `start`."""
        return not any(version < listed < start for listed in self.releases)


@cache
def read_matrix(path: Path) -> Matrix:
    try:
        data = tomllib.loads(read_text(path))
        releases = [Release(parse_version(v), **row) for v, row in data["releases"].items()]
        matrix = Matrix(
            {release.version: release for release in sorted(releases, key=lambda r: r.version)},
            parse_version(data["default"]),
            tuple(sorted(map(parse_version, data["cuda"]))),
            datetime.date.fromisoformat(str(data["cutoff"])),
        )
        for release in releases:
            if release.source not in SOURCES:
                raise ValueError(f"the source of {release.version} must be one of {SOURCES}")
            if not isinstance(release.python, str) or not isinstance(release.numpy, str):
                raise ValueError(f"the python and numpy of {release.version} need quotes")
            if release.cutoff is not None and type(release.cutoff) is not datetime.date:
                raise ValueError(f"the cutoff of {release.version} must be a date, unquoted")
        for version in (matrix.default, *matrix.cuda):
            if version not in matrix.releases:
                raise ValueError(f"{version} is not under [releases]")
    except KeyError as error:
        raise FileError(path, f"the key {error} is missing. See docs/builds.md.") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise FileError(path, f"{error}. See docs/builds.md.") from None
    return matrix
