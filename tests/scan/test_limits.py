"""Odd cells, oversize code, and stopping."""

import ast
import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.conftest import ROOT
from torchcases.scan.sources import read_source
from torchcases.worker.processes import children, read_proc


def notebook(tmp_path, *cells, **metadata):
    code = [{"cell_type": "code", "source": cell} for cell in cells]
    (tmp_path / "a.ipynb").write_text(json.dumps({"metadata": metadata, "cells": code}))
    return read_source(tmp_path / "a.ipynb")


@pytest.mark.parametrize(
    "line",
    ["%%memit", "%%wandb", "%%ipytest -q", 'd["k"] = !ls', "x[0]?", "/f 1", ",f a b", ";f a b"],
)
def test_the_python_after_a_line_of_ipythons_is_read(tmp_path, line):
    source = notebook(tmp_path, f"{line}\ntorch.sin(x)")
    assert source.problems == []
    assert ast.unparse(source.statements[-1]) == "torch.sin(x)"


def test_pasted_prompts_are_read(tmp_path):
    (loop,) = notebook(tmp_path, ">>> for x in y:\n...     torch.sin(x)").statements
    assert ast.unparse(loop.body) == "torch.sin(x)"


@pytest.mark.parametrize(
    ("cell", "metadata"),
    [
        ("%%bash\nls", {}),
        ("%%cython\ncdef int a", {}),
        ("x <- c(1, 2) %*% y", {"language_info": {"name": "R"}}),
    ],
)
def test_a_cell_that_is_not_python_is_counted(cli, tmp_path, cell, metadata):
    notebook(tmp_path, cell, **metadata)
    done = cli("scan", "a.ipynb", "--torch=2.4")
    assert "Passed over, for not being Python: 1 notebook cell." in done.stdout
    assert done.returncode == 0


def test_an_oversize_cell_is_refused_and_the_others_are_read(tmp_path):
    source = notebook(tmp_path, "x = [" + "1, " * 2**20 + "]", "y = 1")
    assert source.problems == [
        "cell 1 takes it over the limit of 2 MiB of code. Move data into a file."
    ]
    assert len(source.statements) == 1


def test_a_files_name_may_start_with_a_dash(cli, tmp_path):
    (tmp_path / "-a.py").write_text("import torch")
    assert "no findings in 1 file" in cli("scan", "--torch=2.4", "-a.py").stdout


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_busy_workers_end_with_the_scan(tmp_path, number):
    """The files are pipes that nobody writes to, so a worker that is left never ends."""
    for each in range(32):
        os.mkfifo(tmp_path / f"{each}.py")
    program = "from torchcases.scan import concerns, findings; import pathlib, torchcases.project\n"
    program += "release = torchcases.project.Project().matrix.release_named('2.4')\n"
    program += "scanner = findings.FileScanner([], concerns.Query(release, None, 'cpu'), [])\n"
    program += "tasks = list(map(findings.FileTask, pathlib.Path().iterdir()))\n"
    program += "findings._scan_each(scanner, tasks, 2)"
    env = {**os.environ, "PYTHONPATH": str(ROOT / "src")}
    process = subprocess.Popen(
        [sys.executable, "-c", program], cwd=tmp_path, env=env, stderr=subprocess.DEVNULL
    )
    try:
        wait_until(lambda: len(children(process.pid)) == 2)
        workers = children(process.pid)
        wait_until(lambda: all("Threads:\t2" in read_proc(f"{pid}/status") for pid in workers))
        process.send_signal(number)
        process.wait(60)
    finally:
        process.kill()
    wait_until(lambda: not any(read_proc(f"{pid}/cmdline") for pid in workers))
