"""Set up a suite of your own: its settings, a first case and a workflow. Nothing is installed."""

import argparse
import os
import shlex
from pathlib import Path

from torchcases.builds.nightly import channel_target
from torchcases.builds.targets import resolve_release
from torchcases.draft import suite as suite_files
from torchcases.errors import Exit, UsageError, shown
from torchcases.model.matrix import load_matrix
from torchcases.model.suite import FILE, Package, Suite, parse_suite
from torchcases.model.table import Table
from torchcases.util.files import read_text, require_writable, write_text
from torchcases.util.text import printable

_NOT_THE_PROJECT = ("test", "tests", "docs", "examples", "scripts", "tools", "benchmarks")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "folder",
        nargs="?",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="the project (default: .)",
    )
    add(
        "--package",
        action="append",
        default=[],
        metavar="REQUIREMENT",
        help="what cases import besides the project in DIR: 'timm>=1.0', or ./lib for a folder "
        "in DIR (repeatable)",
    )
    add(
        "--torch",
        action="append",
        default=[],
        metavar="V",
        help="a build to test (repeatable; default: the default release and the latest)",
    )


def run(args: argparse.Namespace) -> int:
    root = args.folder.expanduser().resolve()
    settings = suite_files.settings_text(_packages(args.package, root), _builds(args.torch))
    suite = parse_suite(settings, root)
    top = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
    case = suite_files.first_case(_own_modules(suite))
    files = {
        root / FILE: settings,
        **{suite.cases / suite_files.FIRST_CASE / name: text for name, text in case.items()},
        top / suite_files.WORKFLOW: suite_files.workflow_text(str(root.relative_to(top))),
    }
    for path in files:
        if os.path.lexists(path):
            raise UsageError(f"{shown(path)} exists, so nothing was written. Edit it, or move it.")
        require_writable(path)
    for path, text in files.items():
        write_text(path, text)
        print(printable(f"Created {shown(path)}"))
    place = "" if root == Path.cwd() else f", in {shlex.quote(shown(root))}"
    print(
        printable(f"""\
Next{place}:
  1. torchcases record --all    (installs torch {", ".join(suite.torch)} and your packages)
  2. torchcases run
  3. torchcases new NAME    (for each further case)
  4. For the workflow, set the repository variable TORCHCASES_SOURCE, as its first lines say.""")
    )
    return Exit.OK


def _packages(named: list[str], root: Path) -> list[str]:
    try:
        packages = [Package.parse(text, root) for text in named]
    except ValueError as error:
        raise UsageError(f"--package {error}.") from None
    if _is_project(root) and all(package.folder != root for package in packages):
        return [".", *named]
    return named


def _is_project(root: Path) -> bool:
    """A pyproject.toml may hold no more than the settings of tools."""
    path = root / "pyproject.toml"
    keys = Table.parse(read_text(path), path).data if path.is_file() else {}
    return "project" in keys or "build-system" in keys or (root / "setup.py").is_file()


def _builds(words: list[str]) -> list[str]:
    for word in words:
        if word != "all" and not channel_target(word, "cpu"):
            resolve_release(word)  # which refuses a word that names no release
    matrix = load_matrix()
    return list(dict.fromkeys(words or [matrix.default.minor, max(matrix.releases).minor]))


def _own_modules(suite: Suite) -> list[str]:
    """A guess at what the suite's own projects are imported as."""
    modules = []
    for folder in filter(None, (package.folder for package in suite.packages)):
        found = sorted(folder.glob("src/*/__init__.py")) or sorted(folder.glob("*/__init__.py"))
        modules += [path.parent.name for path in found]
    return [name for name in modules if name.isidentifier() and name not in _NOT_THE_PROJECT]
