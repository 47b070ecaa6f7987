import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.cases import write_case
from tests.support.github_api import github
from tests.support.project import MATRIX
from tests.support.standin import make_interpreter, torch_files
from tests.support.wheel_index import index
from torchcases.builds.targets import choose_targets

__all__ = ["github", "index"]

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def _real(version):
    with choose_targets([version], [], "cpu", MATRIX)[0].acquire() as build:
        yield build


@pytest.fixture(scope="session")
def old_build():
    """A real torch 1.11. Mark the tests that use it `real`."""
    yield from _real("1.11")


@pytest.fixture(scope="session")
def new_build():
    """A real torch 2.13. Mark the tests that use it `real`."""
    yield from _real("2.13")


@pytest.fixture(scope="session")
def python_37(tmp_path_factory):
    """A bare Python 3.7, the oldest that the worker must run on. Mark its tests `real`."""
    folder = tmp_path_factory.mktemp("python_37")
    conda = [sys.executable, "-m", "torchcases.builds.conda", folder / "env", folder, ""]
    subprocess.run([*conda, "python 3.7.*"], check=True, capture_output=True)
    return folder / "env" / "bin" / "python"


@pytest.fixture
def cases(tmp_path):
    """One case, `ones`, which passes on the stand-in torch."""
    return write_case(tmp_path / "cases", "ones").parent


@pytest.fixture
def standin(tmp_path_factory):
    """standin(version, card=None, extra="") gives the path of a Python with a stand-in torch."""
    folder, numbers = tmp_path_factory.mktemp("standins"), itertools.count()

    def make(version="2.13.0", *, python=sys.executable, numpy=False, **how):
        files = torch_files(version, **how)
        if numpy:
            files["numpy.py"] = "__version__ = '2.0'\n"
        return make_interpreter(folder / str(next(numbers)), files, python)

    return make


@pytest.fixture
def python_m(tmp_path):
    """Run `python -m ...` from an empty folder, and check that no frame of ours is shown."""

    def run(*arguments, env=None, cwd=tmp_path, **how):
        done = subprocess.run(
            [sys.executable, "-m", *map(str, arguments)],
            capture_output=True,
            text=True,
            cwd=cwd,
            env={**os.environ, "PYTHONPATH": str(ROOT / "src"), "COLUMNS": "200", **(env or {})},
            **how,
        )
        done.output = done.stdout + done.stderr
        assert 'File "' + str(ROOT / "src") not in done.output, done.output
        return done

    return run


@pytest.fixture
def cli(python_m):
    """cli("run", "--torch", "2.13") gives a CompletedProcess that also has `.output`."""
    return lambda *arguments, **how: python_m("torchcases", *arguments, **how)
