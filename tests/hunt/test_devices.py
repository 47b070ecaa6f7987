"""A GPU against its build's own CPU. The GPU here is a stand-in that computes on the CPU."""

import json
import subprocess

import pytest

from tests.support.standin import layer_over
from torchcases.cli import main

pytestmark = [pytest.mark.real, pytest.mark.slow]

CARD = """\
import sys, types
import torch

class Card(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, function, _, args=(), kwargs=None):
        def on_cpu(value):
            return "cpu" if isinstance(value, str) and value == "cuda" else value
        kwargs = {name: on_cpu(value) for name, value in (kwargs or {}).items()}
        result = function(*map(on_cpu, args), **kwargs)
        if "cuda" not in sys.argv:
            return result
        if function is torch.sinh and result.dtype == torch.float64:
            return result + 1
        if function is torch.cosh and result.dtype == torch.float64:
            raise RuntimeError("\\"cosh_cuda\\" not implemented for 'Double'")
        if function is torch.atan and result.dtype == torch.float64:
            raise RuntimeError("a planted error")
        if function is torch.lgamma and result.dtype == torch.float64:
            return result + torch.rand(())
        return result

Card().__enter__()
card = types.SimpleNamespace(name="a stand-in", total_memory=2**30, major=9, minor=0)
torch.cuda.is_available = torch.cuda.is_initialized = lambda: "cuda" in sys.argv
torch.cuda.get_device_properties = lambda _: card
torch.cuda.get_rng_state = torch.get_rng_state
torch.cuda.manual_seed = torch.default_generator.manual_seed
torch.cuda.get_arch_list = lambda: ["sm_90"]
"""
KEYWORD = "(torch.sinh or torch.cosh or torch.atan or torch.lgamma) and not (_ or atanh or atan2)"


@pytest.fixture(scope="module")
def hunted(new_build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("card")
    python = layer_over(new_build.python, folder / "env", {"sitecustomize.py": CARD})
    flags = ["--device", "cuda", "-k", KEYWORD, "--draws", "120", "--out", folder]
    main(["hunt", *map(str, ["--bad", python, *flags, "--json", folder / "found.json"])])
    return python, folder, json.loads((folder / "found.json").read_text())


def test_a_missing_kernel_and_a_random_stream_are_no_findings(hunted):
    failing = [each for each in hunted[2]["findings"] if each["verdict"] == "regression"]
    assert {api for each in failing for api in each["apis"]} == {"torch.sinh", "torch.atan"}


def test_the_report_names_both_devices(hunted):
    assert (hunted[2]["good_device"], hunted[2]["bad_device"]) == ("cpu", "cuda")


def test_a_script_fails_only_with_the_device_as_its_argument(hunted):
    python, folder, _ = hunted
    command = [python, folder / "value-torch.sinh.py"]
    assert [subprocess.run(command + more).returncode for more in ([], ["cuda"])] == [0, 1]


def test_a_cpu_needs_a_good_build(capsys):
    assert main(["hunt", "--bad", "2.13"]) == 2
    assert "Add --good, or --device cuda" in capsys.readouterr().err
