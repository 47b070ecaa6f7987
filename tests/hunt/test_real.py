"""Whole hunts, between a real torch and the same torch with faults put in."""

import json
import signal
import subprocess
import sys

import pytest

from tests.support.standin import layer_over
from torchcases.cli import main

pytestmark = pytest.mark.real

# Most need two factors at once. `real` is the API as it was.
FAULTS = """\
import os, warnings
import torch
import torch.nn.functional as F

def replace(owner, name):
    def put(fault):
        real = getattr(owner, name)
        def faulty(*tensors, **arguments):
            return fault(real, *tensors, **arguments) if tensors else real(**arguments)
        faulty.__doc__, faulty.__wrapped__ = real.__doc__, real
        setattr(owner, name, faulty)
    return put

@replace(torch, "sinh")
def _(real, x, **more):
    is_hit = x.dtype == torch.float64 and x.dim() == 3 and x.stride(-1) == 2
    return real(x, **more) + 1 if is_hit else real(x, **more)

@replace(torch, "cosh")
def _(real, x, **more):
    return real(x + (x - x.detach()) if x.requires_grad and len(x.shape) == 2 else x, **more)

@replace(torch, "amax")
def _(real, x, **more):
    if more.get("keepdim") is True and x.dtype == torch.int64:
        raise RuntimeError("a planted error about keepdim")
    return real(x, **more)

@replace(torch, "erfc")
def _(real, x, **more):
    if x.shape == (0, 4, 5) and x.dtype == torch.float32:
        os.abort()
    return real(x, **more)

@replace(torch, "lgamma")
def _(real, x, **more):
    if x.dtype == torch.float64:
        warnings.warn("a planted warning about doubles")
    return real(x, **more)

@replace(F, "softsign")
def _(real, x):
    return real(x).float() if x.dtype == torch.float64 else real(x)

@replace(F, "tanhshrink")
def _(real, x):
    y = real(x)
    if x.dtype == torch.int64 and x.is_contiguous():
        x.zero_()
    return y

@replace(torch, "atan")
def _(real, x, **more):
    is_hit = x.dtype == torch.float32 and x.dim() == 2 and not more
    return real(x) + 1e20 * torch.empty(x.shape) if is_hit else real(x, **more)

@replace(torch, "floor")
def _(real, x, **more):
    return real(x.float(), **more).half() if x.dtype == torch.half and not more else real(x, **more)

@replace(torch, "ceil")
def _(real, x, **more):
    return x * 2 if x.dtype == torch.half and not more else real(x, **more)

@replace(torch, "tanh")
def _(real, x, **more):
    is_hit = x.dtype == torch.float32 and not more
    return real(x) * (1 + 1e-6) if is_hit else real(x, **more)
"""
EXPECTED = {
    "torch.sinh": ("value", "regression"),
    "torch.cosh": ("gradient", "regression"),
    "torch.amax": ("raises", "regression"),
    "torch.erfc": ("crash", "regression"),
    "torch.lgamma": ("warning", "changed"),
    "F.softsign": ("dtype", "changed"),
    "F.tanhshrink": ("input", "changed"),
    "torch.atan": ("varies", "flaky"),
    "torch.floor": ("accepts", "reworded"),
    "torch.ceil": ("accepts", "regression"),
}
OTHERS = "(_ or atanh or atan2 or erfcx or mvlgamma or hardtanh)"
KEYWORD = f"({' or '.join([*EXPECTED, 'torch.tanh'])}) and not {OTHERS}"


@pytest.fixture(scope="module")
def faulty(old_build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faulty")
    return layer_over(old_build.python, folder, {"sitecustomize.py": FAULTS})


def hunt(good, bad, folder, *flags):
    arguments = ["--good", good, "--bad", bad, "--json", folder / "found.json", *flags]
    code = main(["hunt", *map(str, arguments)])
    return code, json.loads((folder / "found.json").read_text())


@pytest.fixture(scope="module")
def planted(old_build, faulty, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hunt")
    code, report = hunt(old_build.python, faulty, folder, "-k", KEYWORD, "--out", folder / "out")
    return code, report["findings"], folder / "out"


def test_a_hunt_with_a_regression_fails(planted):
    assert planted[0] == 1


@pytest.mark.parametrize("api", EXPECTED)
def test_each_fault_is_found_for_what_it_is(planted, api):
    found = {(each["change"], each["verdict"]) for each in planted[1] if api in each["apis"]}
    assert EXPECTED[api] in found


def test_rounding_is_no_finding(planted):
    failing = [each for each in planted[1] if each["verdict"] != "reworded"]
    assert [each["id"] for each in failing if "torch.tanh" in each["apis"]] == []


def test_a_finding_keeps_only_the_factors_that_it_needs(planted):
    (found,) = (each for each in planted[1] if each["id"] == "value-torch.sinh")
    assert found["when"] == "dtype: float64; layout: sliced(x)"


@pytest.mark.parametrize("name", ["value-torch.sinh", "gradient-torch.cosh", "input-F.tanhshrink"])
def test_a_script_stands_alone(planted, old_build, faulty, name):
    script = planted[2] / f"{name}.py"
    runs = [subprocess.run([python, script]) for python in (old_build.python, faulty)]
    assert [each.returncode for each in runs] == [0, 1]


def test_a_script_is_short(planted):
    assert len((planted[2] / "value-torch.sinh.py").read_text().splitlines()) <= 10


def test_the_script_of_a_newly_accepted_call_says_what_is_wrong(planted):
    script = (planted[2] / "accepts-torch.ceil.py").read_text()
    assert script.startswith("# It was refused, and result now has ")


@pytest.mark.slow
def test_the_seed_decides_the_findings_and_not_their_ids(old_build, faulty, tmp_path):
    def findings(*flags):
        keyword = "torch.sinh and not _"
        return hunt(old_build.python, faulty, tmp_path, "-k", keyword, *flags)[1]["findings"]

    first = findings()
    assert findings("--jobs", "1") == first
    assert "value-torch.sinh" in [each["id"] for each in findings("--seed", "5")]


@pytest.mark.slow
def test_a_fix_does_not_fail(old_build, faulty, tmp_path):
    code, report = hunt(faulty, old_build.python, tmp_path, "-k", "torch.cosh and not _")
    assert "resolved" in [each["verdict"] for each in report["findings"]]
    assert code == 0


def test_a_build_against_itself_passes(old_build, tmp_path):
    python = old_build.python
    code, report = hunt(python, python, tmp_path, "--shard", "1/100", "--draws", "200")
    assert report["draws"] > 1000
    assert code == 0


def test_a_compiled_idiom_runs_on_both_builds(new_build, tmp_path):
    python = new_build.python
    _, report = hunt(python, python, tmp_path, "-k", "python_state.closure_variable")
    assert report["draws"] - report["refused"] == 5


@pytest.mark.slow
def test_an_interrupted_hunt_keeps_its_findings(old_build, faulty, tmp_path):
    command = [sys.executable, "-m", "torchcases", "hunt", "--good", old_build.python]
    command += ["--bad", faulty, "-k", "torch.cosh or F.", "--json", tmp_path / "found.json"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "gradient-torch.cosh" in line)
        process.send_signal(signal.SIGINT)
        process.stderr.read()
    report = json.loads((tmp_path / "found.json").read_text())
    assert process.returncode == 130
    assert not report["is_complete"]
    assert "gradient-torch.cosh" in [each["id"] for each in report["findings"]]
