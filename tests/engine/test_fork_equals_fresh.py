import os
from unittest import mock

import pytest

from tests.engine.awkward import HOSTILE_ENV, OPTIMIZER, SCRIPTS
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script, Settings

pytestmark = pytest.mark.real
ONLY_FRESH = {"sets_a_variable_first", "never_imports_torch", "crashes_in_a_native_exit_hook"}


@pytest.fixture(scope="module", params=["old_build", "new_build"])
def runner(request):
    runner = Runner(request.getfixturevalue(request.param), "cpu", Settings(jobs=1))
    with mock.patch.dict(os.environ, HOSTILE_ENV):
        runner.__enter__()
    yield runner
    runner.__exit__()


def script_of(tmp_path, text, **how):
    (tmp_path / "script.py").write_text(text)
    return Script(tmp_path / "script.py", **how)


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_fork_gives_what_a_fresh_interpreter_gives(runner, tmp_path, name):
    outcome, text = SCRIPTS[name]
    script = script_of(tmp_path, text, timeout=1 if outcome == "hang" else 60)
    first = runner.observe(script)
    assert (first.outcome, first.fault) == (outcome, ""), first
    assert first.fresh == (name in ONLY_FRESH)
    if not first.fresh:
        fresh = runner.observe(script, fresh=True)
        assert fresh.fresh
        for field in ("outcome", "type", "message", "at", "warnings", "output"):
            assert getattr(first, field) == getattr(fresh, field), field


def test_forks_do_not_share_their_random_state(runner, tmp_path):
    text = "import random, numpy, torch\n"
    text += "print(random.random(), numpy.random.rand(), torch.rand(3).sum().item())"
    draws = [runner.observe(script_of(tmp_path, text)).output.split() for _ in range(2)]
    assert [a != b for a, b in zip(*draws, strict=True)] == [True] * 3


def test_a_file_that_shadows_a_loaded_module_is_noticed(runner, tmp_path):
    (tmp_path / "numpy.py").write_text("raise SystemExit(4)")
    assert runner.observe(script_of(tmp_path, "import numpy, torch")).outcome == "crash"


def test_a_module_is_loaded_early_only_for_a_script_that_asks(runner, tmp_path):
    text = "import sys, torch\nprint('torch._dynamo' in sys.modules)"
    asks = runner.observe(script_of(tmp_path, text, preload=("torch._dynamo",)))
    assert asks.output == f"{runner.version.release >= (2,)}\n"
    assert not asks.fresh
    assert runner.observe(script_of(tmp_path, text)).output == "False\n"
    assert runner.notes == []


def test_an_import_registers_its_operators_when_the_script_gets_to_it(new_build, tmp_path):
    text = f"""\
import torch
ops = torch._C._dispatch_get_all_op_names
before = torch.tensor(len(ops()))
{OPTIMIZER}
assert before == len(ops())
"""
    with Runner(new_build, "cpu", Settings(jobs=1)) as runner:
        assert runner.observe(script_of(tmp_path, text)).outcome == "wrong"
