"""Choosing versions of a suite's packages that fit one build, whose torch and numpy stay."""

import json
import re
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from torchcases.builds.build import Build
from torchcases.builds.install import OFFLINE, Installer, diagnose_failure, uv_command
from torchcases.builds.targets import locate_torch, python_environment
from torchcases.errors import CannotRun
from torchcases.model.suite import Package
from torchcases.model.versions import parse_version
from torchcases.util.text import printable, shorten, squeeze, without_credentials

KEPT = ("torch", "numpy")
# uv reports these as it does a conflict, but they show no more than that the index is faulty.
_UNLISTED = re.compile(
    r"not found in the (package registry|cache|provided)|there are no versions of"
    r"|could not be queried|\b40[13] (Unauthorized|Forbidden)|invalid (package format|metadata)"
)


class IndexFailure(CannotRun):
    """The index is down, refuses us, or does not know a package. It says nothing of a release."""


class _NoVersion(Exception):
    """The index lists the packages, and no version of them fits."""


_SITES = "import json, sys; print(json.dumps([p for p in sys.path if p.endswith('-packages')]))"


@dataclass(frozen=True)
class Contents:
    """What a build has installed, found without importing any of it."""

    sites: list[str]  # its site-packages folders
    versions: dict[str, str]  # by canonical name
    torch_requires: list[str]
    torch_file: str | None


def contents_of(build: Build, search_path: str | None) -> Contents:
    """`search_path` is the PYTHONPATH that scripts get."""
    python = str(build.python)
    _, version, file = locate_torch(python, python, search_path)
    try:
        # Without conda-forge's .post2, which a requirement of torch==1.11.0 would refuse.
        torch = str(parse_version(version or ""))
    except ValueError:
        raise CannotRun(
            f"the torch of {python} does not state its version, so no packages can be chosen "
            "for it. Use another build."
        ) from None
    done = subprocess.run(
        [python, *(["-s"] if build.managed else []), "-c", _SITES],
        capture_output=True,
        env=python_environment(None),
        cwd="/",
        check=True,
    )
    sites = json.loads(done.stdout.splitlines()[-1])
    requires = next((each.requires for each in distributions(name="torch", path=sites)), None)
    return Contents(sites, versions_in(*sites) | {"torch": torch}, requires or [], file)


def versions_in(*sites: str | Path) -> dict[str, str]:
    """Of two copies of a package, the one in the earlier folder counts, as it does on import."""
    versions: dict[str, str] = {}
    for each in distributions(path=list(map(str, sites))):
        if "Name" in each.metadata:
            versions.setdefault(canonicalize_name(each.name), each.version)
    return dict(sorted(versions.items()))


@dataclass(frozen=True)
class Resolution:
    lines: tuple[str, ...]  # exact requirements, without those that the build meets already
    lacking: dict[Package, str]  # with the reason


@dataclass(frozen=True)
class Resolver:
    installer: Installer
    python: Path
    contents: Contents

    def resolve(self, packages: Sequence[Package]) -> Resolution:
        """As many of them as fit."""
        with suppress(_NoVersion):
            return Resolution(self._compile(packages), {})
        # Projects on this machine go together, since they may need each other.
        groups = [[p for p in packages if p.folder], *([p] for p in packages if not p.folder)]
        kept: list[Package] = []
        lines: tuple[str, ...] = ()
        lacking: dict[Package, str] = {}
        for group in filter(None, groups):
            try:
                lines = self._compile([*kept, *group])
                kept += group
            except _NoVersion as cause:
                names = " and ".join(p.folder.name if p.folder else p.text for p in group)
                reason = f"{names} has no version for torch {self.contents.versions['torch']}"
                lacking |= dict.fromkeys(group, f"{without_credentials(reason)}: {cause}")
        return Resolution(lines, lacking)

    def _compile(self, packages: Sequence[Package]) -> tuple[str, ...]:
        versions = self.contents.versions
        had = {f"{name}=={version}" for name, version in versions.items() if name not in KEPT}
        with tempfile.TemporaryDirectory(prefix="torchcases-") as name:
            wanted, limits, chosen = (Path(name) / each for each in ("in", "limits", "out.txt"))
            wanted.write_text("\n".join(package.requirement for package in packages))
            limits.write_text("\n".join(self._constraints(Path(name))))
            chosen.write_text("\n".join(sorted(had)))  # uv prefers what its output holds already
            # By address, since uv splits the path of a constraints file at spaces.
            command = [*uv_command(), "compile", str(wanted), "--constraint", limits.as_uri()]
            command += ["--output-file", str(chosen), "--python", str(self.python), "--refresh"]
            command += ["--no-header", "--no-annotate", "--no-sources"]
            command += [f"--no-emit-package={each}" for each in KEPT if each in versions]
            if output := self.installer.failure_of(command):
                raise self._diagnose(output)
            lines = chosen.read_text().splitlines()
        return tuple(line for line in lines if line[:1] not in ("", "#") and line not in had)

    def _constraints(self, folder: Path) -> Iterator[str]:
        """The build's torch and numpy as they are, and what that torch asks of other packages.

        Empty wheels speak for the two, since no index lists a nightly or conda-forge's build.
        """
        versions = self.contents.versions
        for name in KEPT:
            if name in versions:
                yield f"{name} @ {_empty_wheel(folder, name, versions[name]).as_uri()}"
        for text in self.contents.torch_requires:
            with suppress(InvalidRequirement):
                needed = Requirement(text)
                version = versions.get(canonicalize_name(needed.name))
                # One that the build does not meet is for another platform, or matters little.
                if version and needed.specifier.contains(version, prereleases=True):
                    yield f"{needed.name}{needed.specifier}"

    def _diagnose(self, output: str) -> Exception:
        said = squeeze(re.sub(r"[\u2500-\u25ff\u00d7]", " ", output))  # without uv's line drawing
        _, unsolvable, cause = said.partition("No solution found when resolving")
        if unsolvable and not _UNLISTED.search(said) and not OFFLINE.search(said):
            # The first step of its reasoning names the conflict, and the rest draws conclusions.
            cause = re.sub(r"^.*?Because |,? we can conclude .*", "", cause)
            return _NoVersion(shorten(printable(without_credentials(cause)), 400))
        return failure(output, self.installer)


def failure(output: str, installer: Installer) -> CannotRun:
    what = "install the packages"
    if _UNLISTED.search(squeeze(output)):
        problem = "the index does not serve one, or refuses us. Check the names, and any password"
    elif OFFLINE.search(squeeze(output)):
        problem = "the index cannot be reached. Check the network, any proxy, and its address"
    else:
        return diagnose_failure(
            output, what, installer.downloads, "a package cannot be built here."
        )
    said = shorten(printable(without_credentials(output)), 500)
    return IndexFailure(f"cannot {what}: {problem}. The installer said: {said}")


def _empty_wheel(folder: Path, name: str, version: str) -> Path:
    path = folder / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        wheel.writestr(f"{name}-{version}.dist-info/METADATA", metadata)
    return path
