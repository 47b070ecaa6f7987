"""`init`: the first files of a suite."""

import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from torchcases.builds.nightly import channel_target
from torchcases.builds.targets import resolve_release
from torchcases.draft.guard import guard_files
from torchcases.errors import UsageError, shown
from torchcases.model.matrix import Matrix
from torchcases.model.suite import DEFAULT_CASES, FILE, Package, parse_suite
from torchcases.model.table import Table
from torchcases.util.files import read_text, require_writable, write_text
from torchcases.util.text import printable


def init_suite(folder: Path, packages: list[str], torch: list[str], matrix: Matrix) -> None:
    root = folder.expanduser().resolve()
    settings = settings_text(_packages(packages, root), _builds(torch, matrix))
    suite = parse_suite(settings, root)
    top = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
    case = guard_files(suite, "Autograd works with our packages imported", _FIRST_CHECK)
    files = {
        root / FILE: settings,
        **{suite.cases / FIRST_CASE / name: text for name, text in case.items()},
        top / WORKFLOW: workflow_text(str(root.relative_to(top))),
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
  3. torchcases new NAME    (for each further check)
  4. For the workflow, set the repository variable TORCHCASES_SOURCE, as its first lines say.""")
    )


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


def _builds(words: list[str], matrix: Matrix) -> list[str]:
    for word in words:
        if word != "all" and not channel_target(word, "cpu", matrix):
            resolve_release(word, matrix)  # which refuses a word that names no release
    return list(dict.fromkeys(words or [matrix.default.minor, matrix.latest.minor]))


FIRST_CASE = "first_case"
WORKFLOW = ".github/workflows/torch-cases.yml"

_SETTINGS = """\
format = 1
cases = "{cases}"

# Installed over each torch build. A folder, such as ".", is a project of your own.
packages = {packages}

# The builds that run, record and sweep use, unless you name others.
torch = {torch}

# Packages that are compiled against torch, such as torchvision, need PyPI's larger builds.
# source = "pypi"
"""

_FIRST_CHECK = """\
# Replace this with a call of your own code, and a check against a value that you can work out.
x = torch.tensor([1.0, 2.0], requires_grad=True)
(x * x).sum().backward()
assert x.grad.tolist() == [2.0, 4.0], x.grad
"""

_WORKFLOW = """\
# torchcases is on no package index. Set the repository variable TORCHCASES_SOURCE to what pip
# should install, such as git+https://HOST/torchcases@COMMIT.
name: Torch cases

on:
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    working-directory: FOLDER

jobs:
  cases:
    name: ${{ github.event_name == 'schedule' && 'Nightly torch' || 'Our releases' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.12"
      - run: python -m pip install "${SOURCE:?set the repository variable TORCHCASES_SOURCE}"
        env:
          SOURCE: ${{ vars.TORCHCASES_SOURCE }}
      - run: torchcases lint
      - if: github.event_name != 'schedule'
        run: torchcases run --discard
      - if: github.event_name == 'schedule'
        run: torchcases run --torch nightly
"""


def settings_text(packages: Sequence[str], torch: Sequence[str]) -> str:
    lists = {"packages": packages, "torch": torch}
    quoted = {key: json.dumps(list(items), ensure_ascii=False) for key, items in lists.items()}
    return _SETTINGS.format(cases=DEFAULT_CASES, **quoted)


def workflow_text(folder: str) -> str:
    """`folder` is the suite's, from the top of its repository."""
    return _WORKFLOW.replace("FOLDER", json.dumps(folder))
