"""The bundled cases on real releases: the regressions that the project exists to catch."""

import pytest

from tests.support.cases import write_case
from tests.support.standin import layer_over
from torchcases.model.results import Results

pytestmark = pytest.mark.real

# Brings 1.6's CUDA garbage to the CPU, by reading the float64 state's bytes as float32.
GRU_BUG = """
import torch

forward = torch.nn.GRU.forward


def careless(self, inputs, hidden=None):
    if hidden is not None and hidden.dtype == torch.float64:
        words = hidden.contiguous().view(torch.float32).flatten()
        hidden = words[: hidden.numel()].view(hidden.shape)
    return forward(self, inputs, hidden)


torch.nn.GRU.forward = careless
"""
FIRST = ["complex_default_dtype", "complex_grad", "custom_function_variable"]
FIRST += ["double_vs_float_backward", "gru_dtype_gpu", "zero_dim_grad"]


def regressions(path):
    return {r.case: r.observed.outcome for _, r in Results.read(path) if r.verdict == "regression"}


def test_the_gru_bug_is_caught_when_it_comes_back(cli, new_build, tmp_path):
    python = layer_over(new_build.python, tmp_path / "env", {"sitecustomize.py": GRU_BUG})
    done = cli("run", "gru_dtype_gpu", "--python", python, "--json", "r.json")
    assert done.returncode == 1
    assert regressions(tmp_path / "r.json") == {"gru_dtype_gpu": "wrong"}


def test_a_nightly_would_have_caught_the_mse_bug_and_the_segfault(cli, old_build, tmp_path):
    done = cli("run", *FIRST, "--torch", "1.11", "--as-nightly", "--json", "r.json")
    assert done.returncode == 1
    assert regressions(tmp_path / "r.json") == {
        "complex_default_dtype": "crash",
        "double_vs_float_backward": "raises",
    }, done.output
    assert len(list(Results.read(tmp_path / "r.json"))) == 2 * len(FIRST)


def test_known_bugs_are_xfails_under_plain_pytest(python_m, old_build, request):
    root = request.config.rootpath
    done = python_m("pytest", *(f"cases/{name}" for name in FIRST), "--torch", "1.11", cwd=root)
    assert done.returncode == 0, done.output
    assert "10 passed, 2 xfailed" in done.stdout


def test_running_out_of_memory_in_torch_is_a_broken_case(cli, new_build, tmp_path):
    write_case(tmp_path / "cases", "greedy", repro="import torch\ntorch.ones(2**50)\n")
    done = cli("run", "--cases", "cases", "--torch", "2.13")
    assert done.returncode == 1
    assert "broken-case: the script ran out of memory" in done.stdout
