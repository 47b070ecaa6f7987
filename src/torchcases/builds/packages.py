"""A suite's packages over a build: a virtual environment in the cache that also sees the build.

The build itself is never written to. A project on this machine is installed as editable, so an
edit to its code needs no install, and an edit to its metadata makes a new environment.
"""

import hashlib
import json
import mmap
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.metadata import distributions
from pathlib import Path

from torchcases.builds.build import Build
from torchcases.builds.install import Installer, uv_command
from torchcases.builds.progress import progress
from torchcases.builds.resolve import (
    KEPT,
    Contents,
    Resolution,
    Resolver,
    contents_of,
    failure,
    versions_in,
)
from torchcases.builds.store import CacheFolder, Store
from torchcases.builds.targets import locate_torch
from torchcases.errors import CannotRun
from torchcases.model.suite import FILE, Suite

_METADATA = ("pyproject.toml", "setup.py", "setup.cfg", "*requirements*.*", "requirements/*")
_INDEX_SETTINGS = (
    *("UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS"),
    "UV_EXCLUDE_NEWER",
)


@contextmanager
def with_packages(
    build: Build, suite: Suite, search_path: str | None, *, discard: bool
) -> Iterator[Build]:
    """Raises CannotRun. A package that has no version for this build is left out, and named."""
    store, contents = Store(), contents_of(build, search_path)
    torch = contents.versions["torch"]
    family = f"packages_{torch}_{_digest(suite.root, build.python)}"
    request = _digest(contents, list(_inputs(suite)))
    what = f"the packages over torch {torch}"

    def resolve(installer: Installer) -> Resolution:
        return Resolver(installer, build.python, contents).resolve(suite.packages)

    resolution = None
    if not store.is_finished(f"{family}-{request}"):
        with store.installer(what) as installer:
            resolution = resolve(installer)
    lacking = resolution.lacking if resolution else {}
    # An incomplete set has another name, so that each run asks the index again for the rest.
    name = f"{family}-{_digest(request, resolution.lines) if resolution and lacking else request}"

    def install(installer: Installer, prefix: Path) -> None:
        _remove_outdated(store, family, name)
        with progress(f"Installing {what}"):
            chosen = resolution or resolve(installer)
            _install(installer, prefix, build, contents, chosen.lines)
            _verify(prefix, contents, search_path)
            _require_loadable(_site(prefix), build, contents)

    receipt = {"version": torch, "origin": build.origin, "suite": str(suite.root)}
    with store.hold(CacheFolder(name, what, receipt, install), discard=discard) as prefix:
        installed = versions_in(_site(prefix))
        present = {*installed, *contents.versions}
        yield replace(
            build,
            python=prefix / "bin" / "python",
            base=build.python,
            packages=tuple(f"{package}=={version}" for package, version in installed.items()),
            lacking=tuple(dict.fromkeys(lacking.values())),
            # The user's own interpreter may hold an old copy of the project.
            has_wrong_version=any(
                package.name in present or (package.folder and not build.managed)
                for package in lacking
            ),
        )


def _digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:8]


def _inputs(suite: Suite) -> Iterator[object]:
    """All that decides what is installed, besides the build and what the index offers."""
    yield [os.environ.get(name) for name in _INDEX_SETTINGS]
    for package in suite.packages:
        yield package.requirement
        if folder := package.folder:
            for path in sorted(path for pattern in _METADATA for path in folder.glob(pattern)):
                with suppress(OSError):
                    yield path.name, path.read_bytes()


def _remove_outdated(store: Store, family: str, current: str) -> None:
    """This suite's earlier packages for this build, and any whose build is gone."""
    for stored in store.stored():
        if not stored.suite or stored.path.name == current:
            continue
        if stored.path.name.startswith(family) or not (stored.path / "bin" / "python").exists():
            store.remove(stored.path)


def _site(prefix: Path) -> Path:
    return next(prefix.glob("lib/python3*/site-packages"))


def _install(
    installer: Installer, prefix: Path, build: Build, contents: Contents, lines: Sequence[str]
) -> None:
    pip = [*uv_command(), "install", "--python", str(prefix / "bin" / "python")]
    pip += ["--no-deps", "--no-sources"]
    steps = [[*uv_command("venv"), "--no-project", "--python", str(build.python), str(prefix)]]
    if others := [line for line in lines if not line.startswith("-e ")]:
        steps.append([*pip, *others])
    if projects := [f"--editable={line[3:]}" for line in lines if line.startswith("-e ")]:
        # In its default mode setuptools puts the project last, behind any copy in the build.
        steps.append([*pip, "--reinstall", "--config-setting=editable_mode=compat", *projects])
    for step in steps:
        if output := installer.failure_of(step):
            raise failure(output, installer)
    # Such files are read in the order of their names, and the build must come last.
    calls = "".join(f"import site; site.addsitedir({site!a})\n" for site in contents.sites)
    (_site(prefix) / "zzz-torchcases-build.pth").write_text(calls)


def _verify(prefix: Path, contents: Contents, search_path: str | None) -> None:
    site, python = _site(prefix), str(prefix / "bin" / "python")
    replaced = [name for name in KEPT if name in contents.versions and (site / name).exists()]
    if locate_torch(python, python, search_path)[2] != contents.torch_file:
        replaced.append("torch")
    if replaced:
        raise CannotRun(
            f"one of the packages brings a {replaced[0]} of its own, which would be "
            "tested in place of the build's. Take that package off the list."
        )
    for each in distributions(path=[str(site)]):
        is_folder = "dir_info" in json.loads(each.read_text("direct_url.json") or "{}")
        if is_folder and "-none-any" not in (each.read_text("WHEEL") or ""):
            raise CannotRun(
                f"{each.name} has compiled code, so one folder cannot serve several builds. "
                "Publish its wheels on an index, and list it by name."
            )


def _require_loadable(site: Path, build: Build, contents: Contents) -> None:
    """A wheel such as torchvision's fits one build of torch, and raises errors on any other."""
    if build.origin == "conda-forge":
        unfit = b"libc10.so"  # all that links with torch needs it
        remedy = (
            f'Add source = "pypi" to {FILE}, or --source pypi to compare, sweep or bisect. '
            "That takes up to 5 GB for each release."
        )
    elif contents.torch_file and not _has_cuda_library(contents.torch_file):
        unfit = b"libc10_cuda.so"
        remedy = "Use PyPI's torch, or take that package from the index that this torch came from."
    else:
        return
    for each in distributions(path=[str(site)]):
        libraries = (site / file for file in each.files or () if file.suffix == ".so")
        if any(_names_library(path, unfit) for path in libraries):
            raise CannotRun(
                f"{each.name} {each.version} is compiled for another build of torch "
                f"{contents.versions['torch']} than this one ({build.origin}). {remedy}"
            )


def _has_cuda_library(torch_file: str) -> bool:
    return (Path(torch_file).parent / "lib" / "libc10_cuda.so").exists()


def _names_library(path: Path, name: bytes) -> bool:
    """Whether its table of strings holds the name, as it does for each library that it needs."""
    if not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(b"\0" + name + b"\0") >= 0
