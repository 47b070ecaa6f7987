"""A week of the nightly workflow's own commands, with the real GRU case on a real torch.

Each night's wheel loads torch 1.11, which imports quickly, gives it that night's version and the
GRU's present error message, and makes that night's change.
"""

import shutil

import pytest

from tests.conftest import ROOT
from tests.support.wheel_index import commit, night
from torchcases import load_case

SHIM = """
import sys

sys.path.insert(0, {packages!r})
del sys.modules["torch"]
import torch

torch.__version__, torch.version.git_version = {version!r}, {commit!r}
gru_forward = torch.nn.GRU.forward


def forward(self, inputs, hidden):
    try:
        return gru_forward(self, inputs, hidden)
    except RuntimeError:
        raise RuntimeError({message!r}) from None

torch.nn.GRU.forward = forward
"""
# Garbage, as 1.6 was reported to give on CUDA: here, float64 bytes are read as float32.
GRU_BUG = """
def forward(self, inputs, hidden):
    raw = hidden.reshape(-1).view(inputs.dtype)
    return gru_forward(self, inputs, raw[: hidden.numel()].reshape(hidden.shape))

torch.nn.GRU.forward = forward
"""
REWORDING = """
def backward(self, gradient=None, real=torch.Tensor.backward):
    if gradient is not None and gradient.shape != self.shape:
        raise RuntimeError("the gradient has another shape than the output")
    real(self, gradient)

torch.Tensor.backward = backward
"""


@pytest.mark.real
@pytest.mark.slow
def test_a_week(old_build, index, github, cli, python_m, tmp_path, monkeypatch):
    monkeypatch.setenv("TORCHCASES_NIGHTLY_PYTHON", str(old_build.python))
    monkeypatch.setenv("TORCHCASES_NIGHTLY_MAX_AGE", "9")
    packages = str(next(old_build.python.parents[1].glob("lib/python3.*/site-packages")))
    message = load_case(ROOT / "cases/gru_dtype_gpu").timeline("cpu")[-1].message
    monday, tuesday, wednesday, _, friday, saturday = map(night, range(6, 0, -1))
    summary = tmp_path / "summary.md"

    def publish(version, change=""):
        build = {"version": f"{version}+cpu", "commit": commit(version)}
        shim = SHIM.format(packages=packages, message=message, **build)
        index.publish(version, files={"torch.py": shim + change, "real.pth": packages})

    def workflow():
        summary.write_text("")
        names = "gru_dtype_gpu", "zero_dim_grad"
        ran = cli("run", *names, "--torch", "nightly", "--json", "results/cpu-nightly.json")
        reported = python_m("torchcases.ci", "report", "nightly", "--device", "cpu")
        shutil.copytree(tmp_path / "report", tmp_path / "previous", dirs_exist_ok=True)
        assert ran.returncode == reported.returncode, ran.output + reported.output
        return ran.returncode

    publish(monday)
    assert workflow() == 0
    assert summary.read_text().startswith("**Nothing surprising; CUDA not tested.**")
    assert github.writes == []

    publish(tuesday)  # the schedule skips this one
    publish(wednesday, GRU_BUG)
    assert workflow() == 1
    (issue,) = github.issues
    versions = f"last good {monday}+cpu, first bad {wednesday}+cpu"
    assert issue["state"] == "open"
    assert "**1 new surprise;" in issue["body"]
    assert f"regression, an error became a silent wrong result ({versions})" in issue["body"]
    assert (ROOT / "cases/gru_dtype_gpu/repro.py").read_text() in issue["body"]
    assert f"compare/{commit(monday)}...{commit(wednesday)}" in issue["body"]
    assert f"torchcases bisect gru_dtype_gpu --good {monday} --bad {wednesday}" in issue["body"]

    assert workflow() == 1  # Thursday has no nightly
    assert "**1 ongoing surprise;" in issue["body"]
    assert f"No new nightly for cpu: {wednesday}+cpu was run again." in issue["body"]

    publish(friday, GRU_BUG + REWORDING)
    assert workflow() == 1
    assert "**1 ongoing surprise;" in issue["body"]
    assert versions in issue["body"]
    reworded = issue["body"].partition("### Reworded")[2]
    assert "the gradient has another shape than the output" in reworded
    assert (issue["state"], issue["comments"]) == ("open", [])

    found = cli("bisect", "gru_dtype_gpu", "--good", monday, "--bad", "nightly")
    assert found.returncode == 0, found.output
    assert f"last good: {tuesday}\n  raises RuntimeError" in found.stdout
    assert f"first bad: {wednesday}\n  wrong" in found.stdout
    assert f"pytorch/pytorch/compare/{commit(tuesday)}...{commit(wednesday)}\n" in found.stdout

    publish(saturday)
    assert workflow() == 0
    assert github.issues == [issue]
    assert issue["state"] == "closed"
    assert f"as-expected on {saturday}+cpu; its verdict was regression from" in issue["body"]
    (comment,) = issue["comments"]
    assert comment.startswith("Nightly: Nothing surprising, 1 recovered")
