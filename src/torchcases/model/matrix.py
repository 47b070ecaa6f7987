"""matrix.toml: the releases on which timelines are measured."""

import datetime
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from torchcases.errors import FileError
from torchcases.model.devices import BY_NAME
from torchcases.model.versions import TorchVersion, parse_version
from torchcases.util.files import bundled, checkout, read_text

SOURCES = ("conda-forge", "pypi")


@dataclass(frozen=True)
class Release:
    version: TorchVersion
    source: str
    python: str
    numpy: str
    extras: Sequence[str] = ()  # what this torch uses without declaring it
    cutoff: datetime.date | None = None  # packages published later are ignored


@dataclass(frozen=True)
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
        return next(later, self.releases[max(self.releases)])


def load_matrix(path: Path | None = None) -> Matrix:
    """By default, that of the checkout that we stand in, else the built-in one, as with cases."""
    return _read(path, checkout())


@cache
def _read(path: Path | None, root: Path | None) -> Matrix:
    path = path or (root / "matrix.toml" if root else bundled("matrix.toml"))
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
