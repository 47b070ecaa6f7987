"""A mistake of our own in the worker is shown as such. Each is put into a copy of the source."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT


@pytest.fixture
def run_with(tmp_path, cases, standin):
    def run(file, old, new):
        shutil.copytree(ROOT / "src", tmp_path / "src")
        shutil.copy(ROOT / "matrix.toml", tmp_path)
        path = tmp_path / "src" / "torchcases" / "worker" / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        done = subprocess.run(
            [sys.executable, "-m", "torchcases", "run", "--python", standin()],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(tmp_path / "src")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return done.returncode, done.stdout

    return run


@pytest.mark.parametrize(
    ("file", "old"),
    [
        ("server.py", "resource.setrlimit"),
        ("server.py", "os.setsid"),
        ("script.py", "faulthandler.enable"),
        ("script.py", "atexit._run_exitfuncs"),
        ("probe.py", "platform.python_version"),
    ],
)
def test_a_fault_shows_its_traceback_and_is_not_blamed_on_torch(run_with, file, old):
    code, output = run_with(file, old, "misspelt")
    assert code != 0
    assert "NameError: name 'misspelt' is not defined" in output
    assert "to torchcases" in output
    assert "torch does not work" not in output
    assert "regression" not in output


def test_a_fall_back_to_fresh_runs_is_announced_with_its_cause(run_with):
    code, output = run_with("preload.py", "finalize._registry", "finalize._gone")
    assert code == 0
    assert output.count("so every script runs fresh") == 1
    assert "no attribute '_gone'" in output


def test_the_log_tells_how_each_script_ran(cli, cases, standin, tmp_path):
    cli("run", "--cases", cases, "--python", standin(), env={"TORCHCASES_LOG": "debug.log"})
    log = (tmp_path / "debug.log").read_text()
    assert "ones/repro.py, forked" in log
    assert "has ('torch',) after" in log
