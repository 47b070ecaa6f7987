"""Whole comparisons, between a real torch and the same torch with faults put in."""

import json
import subprocess
import tempfile
from contextlib import chdir
from textwrap import dedent
from types import SimpleNamespace

import pytest

from tests.support.standin import layer_over
from torchcases.cli import main

pytestmark = pytest.mark.real

FAULTS = """\
import os, time, torch
import torch.nn.functional as F

def replace(owner, name):
    def put(fault):
        real = getattr(owner, name)
        def faulty(*given, **named):
            return fault(real, *given, **named)
        faulty.__module__, faulty.__name__ = "torch", name
        setattr(owner, name, faulty)
    return put

@replace(torch, "sinh")
def _(real, x):
    return real(x) if x.is_contiguous() else real(x) + 1

@replace(torch, "cosh")
def _(real, x):
    return real(x + (x - x.detach()))

@replace(torch, "rand_like")
def _(real, x):
    return (real(x), torch.rand(1))[0]

@replace(torch, "tan")
def _(real, x):
    return real(x) * (1 + 1e-6)

@replace(torch, "asinh")
def _(real, x):
    return real(x) + (x == 0.123456).float()

@replace(torch, "acosh")
def _(real, x):
    return real(x) + (x == 20).float()

@replace(torch, "erfc")
def _(real, x):
    raise RuntimeError("a planted error")

@replace(torch, "erfinv")
def _(real, x):
    def spin(_):
        end = time.thread_time() + 0.3
        while time.thread_time() < end:
            pass
    y = real(x)
    y.register_hook(spin)
    return y

@replace(torch, "atan")
def _(real, x):
    import slow_to_import
    return real(x)

@replace(torch.nn.GroupNorm, "forward")
def _(real, self, x):
    return real(self, x) * 2

@replace(torch.optim.RMSprop, "step")
def _(real, self):
    real(self)
    for state in self.state.values():
        state["square_avg"].zero_()

@replace(torch.optim.Adamax, "step")
def _(real, self):
    real(self)
    if len({state["step"] for state in self.state.values()}) > 1:
        self.param_groups[0]["params"][1].data += 1

@replace(torch.optim.lr_scheduler.StepLR, "get_lr")
def _(real, self):
    return [rate * (2 if self.last_epoch == 3 else 1) for rate in real(self)]

os.environ["PLANTED"] = "yes"
"""
MODEL = """\
import torch
from torch import nn

class Inner(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(6, 6), nn.GroupNorm(2, 6))

    def forward(self, x):
        x = self.layers(x)
        x = torch.sinh(x.t()).t()
        x = torch.cosh(x / 9)
        return torch.tan(x / 9) + torch.rand_like(x)

class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.inner = Inner()

    def forward(self, x):
        return self.inner(x)
"""
TRAIN = """\
import sys, torch
from model import Model
model = Model()
optimizer = torch.optim.RMSprop(model.parameters(), lr=float(open(sys.argv[1]).read()))
schedule = torch.optim.lr_scheduler.StepLR(optimizer, 2)
while True:
    optimizer.zero_grad()
    model(torch.randn(5, 6)).square().mean().backward()
    optimizer.step()
    schedule.step()
    torch.asinh(torch.arange(20.0).remainder(2) * 0.123456)
    torch.save(model.state_dict(), "model.pt")
"""
EXPECTED = {
    ("nn.GroupNorm", "value", "model.py", 10, "inner.layers.1"),
    ("torch.sinh", "value", "model.py", 11, "inner"),
    ("torch.cosh", "gradient", "model.py", 12, "inner"),
    ("torch.rand_like", "value", "model.py", 13, "inner"),
    ("optim.RMSprop", "value", "train.py", 9, ""),
    ("optim.lr_scheduler.StepLR", "value", "train.py", 10, ""),
    ("torch.asinh", "value", "train.py", 11, ""),
}


@pytest.fixture(scope="module")
def faulty(old_build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faulty")
    slow = "import time\nend = time.thread_time() + 0.3\nwhile time.thread_time() < end: pass"
    files = {"sitecustomize.py": FAULTS, "slow_to_import.py": slow}
    return layer_over(old_build.python, folder, files)


def compared(good, bad, folder, files, *flags):
    project = folder / "project"
    project.mkdir()
    for name, text in files.items():
        (project / name).write_text(dedent(text))
    arguments = ["--good", good, "--bad", bad, "--json", folder / "found.json", "--runs", "1"]
    with chdir(project):
        code = main(["compare", *map(str, [*arguments, *flags])])
    found = json.loads((folder / "found.json").read_text())
    return SimpleNamespace(code=code, folder=folder, **found)


@pytest.fixture
def compare(old_build, faulty, tmp_path):
    def run(text, *flags):
        files = {"a.py": "import os, torch\n" + dedent(text)}
        return compared(old_build.python, faulty, tmp_path, files, *flags, "a.py")

    return run


@pytest.fixture(scope="module")
def training(old_build, faulty, tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    files = {"model.py": MODEL, "train.py": TRAIN, "rate.txt": "0.01", "model.pt": "the user's"}
    flags = "--steps", 5, "train.py", "--", "rate.txt"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("scratch")))
        found = compared(old_build.python, faulty, folder, files, *flags)
        found.scratch = tempfile.tempdir
    return found


def test_each_fault_is_named_at_its_line_and_nothing_else_is(training):
    keys = "api", "change", "file", "line", "module"
    assert {tuple(map(each.get, keys)) for each in training.differences} == EXPECTED


def test_a_difference_exits_1(training):
    assert training.code == 1


def test_an_endless_training_is_cut_off(training):
    assert (training.steps, training.is_cut_off) == (5, True)


def test_nothing_of_it_is_left_out(training):
    assert training.not_compared == []


def test_the_users_files_stay_as_they_were(training):
    assert (training.folder / "project/model.pt").read_text() == "the user's"


def test_the_recorded_tensors_are_deleted(training):
    assert subprocess.check_output(["find", training.scratch, "-type", "f"]) == b""


def test_a_script_passes_on_the_good_build_and_fails_on_the_bad_one(training, old_build, faulty):
    script = next(each["script"] for each in training.differences if each["api"] == "torch.sinh")
    pythons = old_build.python, faulty
    runs = [subprocess.run([each, "-c", script], capture_output=True) for each in pythons]
    assert [each.returncode for each in runs] == [0, 1]


def test_the_script_of_a_step_has_one_parameter(training):
    script = next(e["script"] for e in training.differences if e["api"] == "optim.RMSprop")
    assert script.count("nn.Parameter(") == 1


def test_only_a_fault_that_needs_the_users_numbers_has_no_script(training):
    assert [each["api"] for each in training.differences if not each["script"]] == ["torch.asinh"]


def test_the_users_tensors_are_kept_only_where_out_is_given(compare, faulty, tmp_path):
    compare("torch.asinh(torch.arange(20.0).remainder(2) * 0.123456)", "--out", tmp_path / "out")
    done = subprocess.run([faulty, tmp_path / "out/value-torch.asinh.py"], capture_output=True)
    assert b"AssertionError: expected" in done.stderr


def test_an_unseeded_program_is_the_same_and_a_slower_call_is_named(compare):
    text = """
        import random, numpy
        print(random.random(), numpy.random.default_rng().random(), {"a", "b", "c"})
        torch.erfinv(torch.rand(3, requires_grad=True)).sum().backward()
        torch.atan(torch.ones(1))  # loses time only in an import, which does not count
    """
    found = compare(text, "--runs", 3)
    assert found.code == 0
    slower = [each["api"] for each in found.slower]
    assert slower == ["Tensor.backward", "the backward of torch.erfinv"]


def test_the_step_after_a_parameter_is_unfrozen_is_compared(compare):
    text = """
        early, late = (torch.zeros(1, requires_grad=True) for _ in range(2))
        optimizer = torch.optim.Adamax([early, late])
        for step in range(6):
            early.grad, late.grad = torch.ones(1), torch.ones(1) if step > 3 else None
            optimizer.step()
    """
    assert [each["api"] for each in compare(text).differences] == ["optim.Adamax"]


def test_an_error_comes_once_with_its_operands(compare):
    (found,) = compare("torch.erfc(torch.ones(2, 3))").differences
    assert (found["change"], found["line"]) == ("raises", 2)
    assert found["operands"] == ["x: float32[2, 3] on cpu"]


def test_a_call_that_the_bad_build_is_spared_is_no_difference(compare):
    text = "x = torch.ones(3)\nif 'PLANTED' not in os.environ:\n    torch.erfc(x)"
    assert compare(text).differences == []


@pytest.mark.slow
def test_a_fault_between_the_kept_calls_is_found_by_the_loss(compare):
    text = """
        weight = torch.ones(1, requires_grad=True)
        for step in range(1, 30):
            (weight * torch.acosh(torch.full((1,), float(step)).mul(1))).sum().backward()
    """
    assert [each["api"] for each in compare(text).differences] == ["torch.acosh"]


@pytest.mark.slow
def test_rounding_that_grows_is_no_difference(compare):
    text = """
        weight = torch.tensor([0.3, 0.4], requires_grad=True)
        optimizer = torch.optim.SGD([weight], lr=1)
        for step in range(60):
            optimizer.zero_grad()
            ((weight * 5).sin() * torch.tan(torch.ones(()))).sum().backward()
            optimizer.step()
    """
    found = compare(text)
    assert found.code == 0
    assert "rounding which grows" in found.notes[1]


@pytest.mark.slow
def test_a_loss_that_differs_for_another_cause_points_at_the_first_call_that_shows_it(compare):
    text = """
        x = torch.ones(1, requires_grad=True) * (2 if "PLANTED" in os.environ else 1)
        x.exp().sum().backward()
    """
    (found,) = compare(text).differences
    assert (found["change"], found["api"], found["line"]) == ("loss", "Tensor.exp", 4)


@pytest.mark.slow
def test_the_middle_of_a_printed_tensor_is_compared(compare):
    text = "x = torch.zeros(3000)\nx[1500] = 'PLANTED' in os.environ\nprint(x)"
    assert [each["change"] for each in compare(text).differences] == ["output"]


@pytest.mark.slow
def test_a_forked_worker_and_a_module_that_torch_calls_are_compared(compare):
    text = """
        layer = torch.nn.GroupNorm(1, 2)
        layer.register_forward_hook(lambda layer, given, result: result + 1)
        torch.nn.DataParallel(layer)(torch.rand(3, 2))
        collate = lambda rows: torch.sinh(torch.stack(rows).t())
        list(torch.utils.data.DataLoader(torch.ones(4, 3), 2, num_workers=1, collate_fn=collate))
    """
    assert [each["api"] for each in compare(text).differences] == ["nn.GroupNorm", "torch.sinh"]


def test_what_is_not_seen_is_named_and_is_never_the_same(compare):
    text = """
        import subprocess, sys
        torch.jit.trace(lambda x: x + 1, torch.ones(1))(torch.ones(1))
        subprocess.run([sys.executable, "-c", "pass"])
        torch.ones(1).expand(2**27).sum()
        layer = torch.nn.TransformerEncoderLayer(2, 1, 2, 0.0)
        layer.norm2 = torch.nn.Sigmoid()
        layer(torch.ones(1, 1, 2))
    """
    found = compare(text)
    assert found.code == 3
    assert {each["line"] for each in found.not_compared} == {4, 5, 6, 9}


def test_a_program_that_fails_on_the_good_build_exits_3(old_build, tmp_path, capsys):
    (tmp_path / "a.py").write_text("import torch, absent_package")
    builds = [f"--{side}={old_build.python}" for side in ("good", "bad")]
    assert main(["compare", *builds, str(tmp_path / "a.py")]) == 3
    assert "with --with or --requirements" in capsys.readouterr().err


def test_real_releases_differ_only_by_the_known_bug(old_build, new_build, tmp_path):
    """A state of 1.11 must load on 2.13, and its modules must be made there."""
    text = """
        import torch
        model = torch.nn.Sequential(torch.nn.Linear(4, 4), torch.nn.BatchNorm1d(4), torch.nn.Tanh())
        optimizer = torch.optim.AdamW(model.parameters())
        for step in range(3):
            model(torch.randn(8, 4)).square().mean().backward()
            optimizer.step()
        scales = torch.ones(3, requires_grad=True)
        torch.ldexp(scales, torch.tensor([-2, 0, 3])).sum().backward()
    """
    found = compared(old_build.python, new_build.python, tmp_path, {"a.py": text}, "a.py")
    assert [each["cases"] for each in found.differences] == [["ldexp_negative_exponent_grad"]]


def test_a_test_that_breaks_is_named_and_what_it_no_longer_reaches_is_not(
    old_build, new_build, tmp_path
):
    text = """
        import torch
        def test_both(): torch.ones(2).exp()
        def test_neither(): assert False
        def test_old(): torch.testing.make_non_contiguous(torch.ones(2)).sin()
    """
    builds = old_build.python, new_build.python
    found = compared(*builds, tmp_path, {"test_a.py": text}, "-m", "pytest")
    assert [each["reason"] for each in found.differences] == ["test_a.py::test_old"]
    assert found.not_compared == []


@pytest.mark.slow
def test_watching_keeps_the_fast_path_and_compiles_the_same_graph(new_build, tmp_path):
    text = """
        import torch
        attention = torch.nn.MultiheadAttention(8, 2, batch_first=True).eval()
        x = torch.randn(2, 3, 8)
        with torch.no_grad(), torch.autograd.profiler.profile() as profile:
            attention(x, x, x)
        assert any("native_multi_head" in each.name for each in profile.function_events)
        def work(x):
            x += 1
            return -x[0].sin() * 2
        torch.compile(work, backend="eager", fullgraph=True)(x)
    """
    found = compared(new_build.python, new_build.python, tmp_path, {"a.py": text}, "a.py")
    assert [each["what"] for each in found.not_compared] == ["a compiled function"]
