"""torchcases.toml: a team's own cases, and the packages that they import. See docs/suites.md."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from torchcases.errors import UsageError, shown
from torchcases.model.case import check_format
from torchcases.model.table import Table
from torchcases.util.files import read_text

FILE = "torchcases.toml"
DEFAULT_CASES = "torch-cases"  # no identifier, so that setuptools takes it for no package
_BUILD_WORD = re.compile(r"v?\d+\.\d+[\w.+]*|all|latest|default|rc|nightly(-[\d-]+)?")
_LOCAL = re.compile(r"([./].*?)(\[[\w ,.-]*\])?")


@dataclass(frozen=True)
class Package:
    """One entry of `packages`."""

    text: str  # as it was typed
    requirement: str  # as a line for the installer
    name: str = ""  # of one from an index
    folder: Path | None = None  # of a project on this machine

    @staticmethod
    def parse(text: str, root: Path) -> "Package":
        """Raises ValueError."""
        if local := _LOCAL.fullmatch(text.strip()):
            folder = (root / local[1]).resolve()
            if not _holds_project(folder):
                raise ValueError(
                    f"{text!r} has no pyproject.toml or setup.py. Name the folder of a project"
                )
            return Package(text, f"-e {folder.as_uri()}{local[2] or ''}", folder=folder)
        try:
            parsed = Requirement(text)
        except InvalidRequirement:
            parsed = None
        # A file: address would be installed once, and its edits never seen.
        if parsed is None or (parsed.url or "").startswith("file:"):
            raise ValueError(
                f'{text!r} is neither a requirement, such as "timm>=1.0", nor a folder that '
                'starts with a dot, such as "./lib"'
            )
        # "requirements.txt" and "lib" are valid names, and a stranger may own them on the index.
        if os.path.isfile(root / text) or _holds_project(root / text):
            raise ValueError(
                f"{text!r} is here on disk, but would be looked up on the index. Start a folder "
                'with "./", list a file\'s requirements one by one, or add a version to a name'
            )
        return Package(text, str(parsed), canonicalize_name(parsed.name))


def _holds_project(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in ("pyproject.toml", "setup.py"))


@dataclass(frozen=True)
class Suite:
    root: Path
    cases: Path
    packages: tuple[Package, ...]
    torch: tuple[str, ...]  # the builds to use where a command names none
    source: str  # where releases come from, in place of the matrix's choice


def parse_suite(text: str, root: Path) -> Suite:
    table = Table.parse(text, root / FILE)
    check_format(table)
    table.allow(("format", "cases", "packages", "torch", "source"))
    try:
        packages = tuple(Package.parse(each, root) for each in table.strings("packages"))
    except ValueError as error:
        table.fail("packages", f"{error}.")
    for word in table.strings("torch"):
        if not _BUILD_WORD.fullmatch(word):
            table.fail("torch", f'torch cannot hold {word!r}. List builds, as in ["2.4", "2.13"].')
    cases = (root / (table.string("cases") or DEFAULT_CASES)).resolve()
    if not cases.is_relative_to(root):
        table.fail("cases", "cases is outside this file's folder. Move one of the two.")
    return Suite(root, cases, packages, table.strings("torch"), table.string("source", ("pypi",)))


def suite_around(path: Path) -> Suite | None:
    """That of the nearest torchcases.toml at or above `path`."""
    path = path.expanduser().resolve()
    for folder in (path, *path.parents):
        if os.path.isfile(folder / FILE):
            return parse_suite(read_text(folder / FILE), folder)
    return None


def suite_of_cases(path: Path | None) -> Suite | None:
    """The suite whose cases are at `path`, or hold it.

    Other cases below its root are not its own: the built-in ones may be in a .venv there.
    """
    if path is None or (suite := suite_around(path)) is None:
        return None
    path = path.expanduser().resolve()
    return suite if path.is_relative_to(suite.cases) or suite.cases.is_relative_to(path) else None


def suite_of_scripts(scripts: Iterable[Path]) -> Suite | None:
    """The suite that the scripts are in, or else the one that we stand in."""
    return only_suite(map(suite_around, scripts)) or suite_around(Path.cwd())


def only_suite(found: Iterable[Suite | None]) -> Suite | None:
    suites = list(dict.fromkeys(filter(None, found)))
    if len(suites) > 1:
        first, second = (shown(suite.root / FILE) for suite in suites[:2])
        raise UsageError(f"{first} and {second} are different suites. Run one at a time.")
    return suites[0] if suites else None
