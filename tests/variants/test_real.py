"""The real catalogue, on a real torch."""

import shutil

import pytest

from tests.conftest import ROOT
from tests.support.standin import layer_over

pytestmark = pytest.mark.real

# The GRU's bug, in a layer that never had it: float64 bytes are read as float32.
CELL_BUG = """
import torch

forward = torch.nn.RNNCell.forward


def careless(self, inputs, hidden=None):
    if hidden is not None and hidden.dtype == torch.float64 and inputs.dtype == torch.float32:
        words = hidden.detach().contiguous().view(torch.float32).flatten()
        hidden = words[: hidden.numel()].view(hidden.shape)
    return forward(self, inputs, hidden)


torch.nn.RNNCell.forward = careless
"""


def test_the_grus_bug_is_caught_in_another_layer(cli, new_build, tmp_path):
    python = layer_over(new_build.python, tmp_path / "env", {"sitecustomize.py": CELL_BUG})
    done = cli("run", "every_mixed_dtype", "--variants", "-k", "Cell", "--python", python)
    assert done.returncode == 1
    (line,) = (line for line in done.stdout.splitlines() if line.startswith("  regression:"))
    assert line.startswith("  regression: every_mixed_dtype[nn.RNNCell] repro")


def test_a_nightly_would_have_caught_conv1ds_unchecked_bias(cli, old_build):
    name = "every_mixed_dtype[F.conv1d-third_narrower]"
    done = cli("run", name, "--python", old_build.python, "--as-nightly")
    assert "variants: 1 regression" in done.stdout


@pytest.mark.slow
def test_a_question_of_ones_own_can_use_the_built_in_catalogue(cli, new_build, tmp_path):
    own = shutil.copytree(ROOT / "cases/every_value_and_gradient", tmp_path / "cases/every_fft")
    (own / "timelines.toml").unlink()
    (own / "variants.toml").write_text('from = ["fft"]')
    flags = ["--cases", "cases", "--variants", "--python", new_build.python]
    assert cli("record", *flags).returncode == 0
    assert cli("run", *flags).returncode == 0
    assert cli("lint", "--cases", "cases").stdout == "0 problems in 1 case\n"


def test_every_public_routine_has_an_entry_or_an_exclusion(cli, new_build):
    done = cli("coverage", "--python", new_build.python)
    assert done.returncode == 0, done.output
    _, lacking = done.stdout.split("Neither drawn nor excluded: ")
    assert [each for each in lacking.split(", ") if "(" in each] == []  # parameters
