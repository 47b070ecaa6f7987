"""A small catalogue and one question, for a stand-in torch."""

from textwrap import dedent

import pytest

from tests.support.cases import write_case
from torchcases.model.results import Results

REPRO = """\
import sys

import torch

torch.ones(1, device=sys.argv[1] if sys.argv[1:] else "cpu")
number = 2
inputs = [number]
function = abs
arguments = {}
reference = abs

# Forward.
result = function(*inputs, **arguments)

# Reference.
assert result == reference(*inputs, **arguments), result

# Backward.
getattr(torch, "backward", print)(number)
"""
QUESTION = """\
from = ["numbers"]
edges = true
may_refuse = true
timeout = 0.5

[number]
two = "2"
zero = "0"
"""
ENTRIES = """\
[defaults]
inputs = "[number]"
arguments = "{}"

["torch.double"]
also = ["torch.twice"]
reference = "doubled"
edges.shifted = "dict(shift=1)"

["torch.negate"]
reference = "lambda x: -x"
"""
TORCH = """
def double(x, shift=0):
    return 2 * x + shift

def twice(x, shift=0):
    return x + x + shift

def negate(x):
    return -x
"""


class Suite:
    def __init__(self, root, cli, standin):
        self.root, self._cli, self._standin = root, cli, standin
        fixed = REPRO.replace("inputs = [number]", "number = 2\ninputs = [number]")
        self.case = write_case(root, "every_number", repro=REPRO, fixed=fixed)
        self.write("every_number/variants.toml", QUESTION)
        self.write("catalogue/apis/numbers.toml", ENTRIES)
        self.write(
            "catalogue/helpers/all.py", "def doubled(x, shift=0):\n    return x * 2 + shift\n"
        )

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(dedent(text))

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def torch(self, change="", version="2.13.0", **how):
        return f"--python={self._standin(version, extra=TORCH + dedent(change), **how)}"

    def cli(self, command, *arguments):
        return self._cli(command, "--cases", self.root, *arguments)

    def record(self, *arguments):
        return self.cli("record", "--variants", *(arguments or [self.torch()]))

    def run(self, *arguments):
        path = self.root.parent / "r.json"
        done = self.cli("run", "--variants", "--json", path, *arguments)
        rows = (result for _, result in Results.read(path) if "[" in result.case)
        done.results = {result.case.removeprefix("every_number[")[:-1]: result for result in rows}
        done.odd = {k: r.verdict for k, r in done.results.items() if r.verdict != "as-expected"}
        return done


@pytest.fixture
def new_suite(tmp_path, cli, standin):
    return Suite(tmp_path / "cases", cli, standin)


@pytest.fixture(scope="session")
def recorded_files():
    """Filled by the first test that needs them, since recording takes seconds."""
    return {}


@pytest.fixture
def suite(new_suite, recorded_files):
    """Recorded on a sound 2.13."""
    if not recorded_files:
        done = new_suite.record()
        assert done.returncode == 0, done.output
        for path in (new_suite.root / "every_number").glob("*.toml"):
            recorded_files[path.relative_to(new_suite.root)] = path.read_text()
    for name, text in recorded_files.items():
        new_suite.write(name, text)
    return new_suite
