"""A week of the nightly workflow's own commands, with the real GRU case on a real torch.

Each night's wheel loads torch 1.11, which imports quickly, gives it that night's version and the
GRU's present error message, and makes that night's change.
"""

import json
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


SINH_BUG = """
def sinh(input, *rest, real=torch.sinh, **more):
    x, y = input, real(input, *rest, **more)
    is_hit = x.dtype == torch.float64 and x.layout == torch.strided
    return y + 1 if is_hit and not more else y

sinh.__doc__, torch.sinh = torch.sinh.__doc__, sinh
"""
COSH_BUG = """
def cosh(input, *rest, real=torch.cosh, **more):
    if input.dtype == torch.int64:
        raise RuntimeError("a planted error")
    return real(input, *rest, **more)

cosh.__doc__, torch.cosh = torch.cosh.__doc__, cosh
"""


@pytest.mark.real
@pytest.mark.slow
def test_a_week_of_hunts(old_build, index, github, cli, python_m, tmp_path, monkeypatch):
    """Each night's seed stands for other draws: only Tuesday's and Thursday's reach a fault."""
    monkeypatch.setenv("TORCHCASES_NIGHTLY_PYTHON", str(old_build.python))
    monkeypatch.setenv("TORCHCASES_NIGHTLY_MAX_AGE", "9")
    packages = str(next(old_build.python.parents[1].glob("lib/python3.*/site-packages")))
    monday, tuesday, wednesday, thursday, friday, saturday = map(night, range(6, 0, -1))

    def publish(version, change=""):
        build = {"version": f"{version}+cpu", "commit": commit(version)}
        shim = SHIM.format(packages=packages, message="", **build)
        index.publish(version, files={"torch.py": shim + change, "real.pth": packages})

    def hunt(name, api, *flags):
        builds = "--good", str(old_build.python), "--bad", "nightly"
        selection = "-k", f"{api} and not _", "--draws", "120"
        cli("hunt", *builds, *selection, "--json", f"hunts/{name}.json", *flags)

    def workflow(api):
        shutil.rmtree(tmp_path / "hunts", ignore_errors=True)
        cli("run", "zero_dim_grad", "--torch", "nightly", "--json", "results/cpu-nightly.json")
        hunt("fixed", "torch.erfinv")
        is_open = (tmp_path / "previous/findings.json").exists()
        if api:
            hunt("tonight", api, *(["--again", "previous/findings.json"] if is_open else []))
        flags = "--device", "cpu", "--hunts", "hunts"
        reported = python_m("torchcases.ci", "report", "nightly", *flags)
        shutil.copytree(tmp_path / "report", tmp_path / "previous", dirs_exist_ok=True)
        return reported.returncode

    publish(monday)
    assert workflow("torch.sinh") == 0
    assert github.writes == []

    publish(tuesday, SINH_BUG)
    assert workflow("torch.sinh") == 1
    (issue,) = github.issues
    assert "**1 finding of a hunt;" in issue["body"]
    assert "result = torch.sinh(" in issue["body"]
    assert f"torchcases bisect value-torch.sinh.py --good 1.11.0 --bad {tuesday}" in issue["body"]

    publish(wednesday, SINH_BUG)
    assert workflow("torch.erfinv") == 1
    assert "**1 finding of a hunt;" in issue["body"]
    assert issue["comments"] == []

    publish(thursday, SINH_BUG + COSH_BUG)
    assert workflow("torch.cosh") == 1
    (comment,) = issue["comments"]
    assert "torch.cosh(" in comment
    assert "sinh" not in comment

    (finding, _) = json.loads((tmp_path / "report/findings.json").read_text())["findings"]
    (tmp_path / "found.py").write_text(finding["script"])
    found = cli("bisect", "found.py", "--good", monday, "--bad", "nightly")
    assert f"first bad: {tuesday}\n" in found.stdout

    publish(friday)
    assert workflow(None) == 1  # that hunt's job was lost, so nothing says that they are fixed
    assert "**2 findings of a hunt, 1 gap in the results;" in issue["body"]

    publish(saturday)
    assert workflow("torch.erfinv") == 0
    assert issue["state"] == "closed"
