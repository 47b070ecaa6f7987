"""A guard: a suite's case of one script, which checks that the team's own code still works."""

import json
import shlex
from collections.abc import Sequence

from torchcases.errors import shown
from torchcases.model.case import FORMAT
from torchcases.model.suite import Suite
from torchcases.project import Project

_NOT_THE_PROJECT = ("test", "tests", "docs", "examples", "scripts", "tools", "benchmarks")
_TO_WRITE = "# TODO: call your own code, and assert a result that you can work out.\n"


def guard_files(suite: Suite, title: str, check: str = _TO_WRITE) -> dict[str, str]:
    imports = "".join(f"import {module}  # noqa: F401\n" for module in _own_modules(suite))
    return {
        "case.toml": f"format = {FORMAT}\ntitle = {json.dumps(title, ensure_ascii=False)}\n",
        "repro.py": "\n".join(filter(None, ["import torch\n", imports, check])),
    }


def guard_steps(name: str, project: Project) -> str:
    is_here = Project.of_user(None).root == project.root
    which = shlex.join([name, *([] if is_here else ["--cases", shown(project.root)])])
    return f"""\
  1. In repro.py, call your code and assert its result.
  2. torchcases record {which}    (a release on which it fails is recorded too)
  3. torchcases run {which}"""


def _own_modules(suite: Suite) -> Sequence[str]:
    """A guess at what the suite's own projects are imported as."""
    modules = []
    for folder in filter(None, (package.folder for package in suite.packages)):
        found = sorted(folder.glob("src/*/__init__.py")) or sorted(folder.glob("*/__init__.py"))
        modules += [path.parent.name for path in found]
    return [name for name in modules if name.isidentifier() and name not in _NOT_THE_PROJECT]
