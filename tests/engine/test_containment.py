"""No script can harm the run or the next script."""

import os
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path
from textwrap import dedent

import pytest

from tests.support.cases import write_case
from tests.support.nights import run, save
from torchcases.builds.build import Build
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script, Settings
from torchcases.model.results import Results
from torchcases.worker.processes import list_proc, read_proc

HEAD = "import os, signal, subprocess, sys, time\nimport torch\n"


@pytest.fixture(params=["host", pytest.param("3.7", marks=pytest.mark.real)])
def python(request):
    return sys.executable if request.param == "host" else request.getfixturevalue("python_37")


@pytest.fixture(params=["forked", "fresh"])
def observe(request, standin, python, tmp_path):
    settings = Settings(jobs=1, fresh=request.param == "fresh", memory_gib=0.25)
    with Runner(Build(standin(python=python), "local"), "cpu", settings) as runner:
        assert runner.notes == []

        def run(text, **how):
            (tmp_path / "script.py").write_text(HEAD + dedent(text))
            return runner.observe(Script(tmp_path / "script.py", **how))

        yield run
        assert run("assert torch.ones(1)").outcome == "ok", "the next script was harmed"


def running(token):
    return [pid for pid in list_proc() if token in read_proc(f"{pid}/cmdline")]


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def daemon(token):
    command = [sys.executable, "-c", "import time; time.sleep(999)", token]
    return f"subprocess.Popen({command!r}, start_new_session=True)\n"


@pytest.mark.parametrize(("then", "outcome"), [("", "ok"), ("time.sleep(999)", "hang")])
def test_a_child_that_left_the_process_group_is_still_killed(observe, then, outcome):
    token = uuid.uuid4().hex
    assert observe(daemon(token) + then, timeout=1.5).outcome == outcome
    assert not running(token)


def test_a_hang_says_where(observe):
    assert observe("time.sleep(999)", timeout=1).at == ("time.sleep(999)",)


def test_signalling_its_own_group_reaches_nobody_else(observe):
    seen = observe("os.killpg(0, signal.SIGTERM)")
    assert (seen.outcome, seen.message, seen.fault) == ("crash", "killed by SIGTERM", "")


def test_a_worker_that_dies_is_replaced(observe):
    token = uuid.uuid4().hex
    seen = observe(daemon(token) + "os.kill(os.getppid(), signal.SIGKILL); time.sleep(999)")
    assert "worker died" in seen.fault
    eventually(lambda: not running(token))


def test_a_worker_that_dies_between_scripts_costs_no_script(observe):
    worker = int(observe("print(os.getppid())").output)
    os.kill(worker, signal.SIGKILL)
    seen = observe("print(os.getppid())")
    assert (seen.outcome, seen.fault) == ("ok", "")
    assert int(seen.output) != worker


def test_a_wrecked_folder_is_rebuilt(observe):
    text = "os.makedirs('a/b'); os.chmod('a', 0); os.rmdir(os.environ['TMPDIR'])"
    assert observe(text).outcome == "ok"
    assert observe("assert not os.listdir('.') + os.listdir(os.environ['TMPDIR'])").outcome == "ok"


def test_a_flood_of_output_keeps_both_ends(observe):
    seen = observe("print('first')\nfor _ in range(200): os.write(1, b'x' * 2**20)\nprint('last')")
    assert seen.output.startswith("first\n") and seen.output.endswith("last\n")
    assert len(seen.output) < 20_000


def test_a_runaway_allocation_meets_the_cap(observe):
    seen = observe("kept = [b'x' * 2**24 for _ in range(60)]; time.sleep(999)")
    assert "cap of 0.25 GiB" in seen.fault


def test_address_space_that_is_only_reserved_is_free(observe):
    seen = observe("import mmap; m = mmap.mmap(-1, 2**36, mmap.MAP_PRIVATE, 0); time.sleep(0.3)")
    assert (seen.outcome, seen.fault) == ("ok", "")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("raise MemoryError", "out of memory"),
        ("raise RuntimeError('CUDA out of memory. Tried to allocate 2 GiB')", "out of memory"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "killed from outside"),
        ("x = (", "cannot parse"),
        ("undefined", "has a mistake"),
        ("import torchvision", "imports torchvision"),
    ],
)
def test_what_is_not_torchs_doing_is_a_fault(observe, text, fault):
    assert fault in observe(text).fault


def test_a_size_that_overflowed_in_torch_is_torchs_doing(observe):
    message = "can't allocate memory: you tried to allocate 18446744073709551612 bytes"
    assert observe(f"raise RuntimeError({message!r})").fault == ""


def test_a_missing_part_of_torch_is_torchs_doing(observe):
    seen = observe("import torch.jit")
    assert (seen.outcome, seen.fault) == ("raises", "")


def test_time_spent_waiting_for_a_core_is_not_held_against_a_script(observe):
    # Alone this takes half of its timeout. Sharing one core with five others, it takes three.
    core = min(os.sched_getaffinity(0))
    spin = [sys.executable, "-c", f"import os\nos.sched_setaffinity(0, [{core}])\nwhile 1: pass"]
    rivals = [subprocess.Popen(spin, start_new_session=True) for _ in range(5)]
    try:
        text = f"os.sched_setaffinity(0, [{core}])\nwhile time.process_time() < 0.5: pass"
        assert observe(text, timeout=1).outcome == "ok"
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_stopped_run_leaves_nothing_behind_and_keeps_its_results(standin, tmp_path, stop):
    token, scratch = uuid.uuid4().hex, tmp_path / "scratch"
    scratch.mkdir()
    write_case(tmp_path / "cases", "a_quick")
    write_case(tmp_path / "cases", "b_slow", repro=HEAD + daemon(token) + "time.sleep(999)")
    save(tmp_path / "r.json", run("2.13.0", a_quick="as-expected"))
    command = [sys.executable, "-m", "torchcases", "run", "--cases", "cases", "--json", "r.json"]
    process = subprocess.Popen(
        [*command, "--python", standin(), "--jobs", "1"],
        cwd=tmp_path,
        env={
            **os.environ,
            "TMPDIR": str(scratch),
            "PYTHONPATH": str(Path(__file__).parents[2] / "src"),
        },
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        preexec_fn=lambda: [
            signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGHUP)
        ],
    )
    eventually(lambda: running(token))
    process.send_signal(stop)
    output = process.communicate()[0].decode()
    if stop == signal.SIGKILL:
        eventually(lambda: not running(token) and not list(scratch.iterdir()))
        # The file of the run before must not pass for this one's.
        assert Results.read(tmp_path / "r.json").exit_code == 3
        return
    assert (process.returncode, running(token), list(scratch.iterdir())) == (130, [], []), output
    results = Results.read(tmp_path / "r.json")
    assert results.interrupted
    assert [(r.case, r.verdict) for _, r in results] == [("a_quick", "as-expected")] * 2
