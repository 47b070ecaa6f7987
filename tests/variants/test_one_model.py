"""Cases and variants are selected by one function, and read through one timeline."""

import json
from contextlib import nullcontext
from pathlib import Path

import pytest

import torchcases
from tests.conftest import ROOT
from torchcases.bisect.command import experiment_on
from torchcases.builds.build import Build
from torchcases.builds.targets import ReleaseTarget
from torchcases.cli import main
from torchcases.engine.engine import Engine
from torchcases.engine.settings import Settings
from torchcases.errors import UsageError
from torchcases.model.results import Results
from torchcases.project import Project

NEGATE, ZERO = "every_number[torch.negate]", "every_number[torch.negate-zero]"
SCRIPTS = ["every_number", "every_number"]
WRONG_AT_ZERO = "negate = lambda x: -x or 7"


def names_in(results):
    return [result.case for _, result in results]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["every_number"], SCRIPTS),
        ([ZERO], [ZERO]),
        ([ZERO, NEGATE, ZERO], [ZERO, NEGATE]),
        (["every_number", ZERO], [*SCRIPTS, ZERO]),
        ([ZERO, "cases/every_number/"], [*SCRIPTS, ZERO]),
    ],
)
def test_the_command_and_the_python_call_select_alike(suite, tmp_path, names, expected):
    python = suite.torch()
    suite.cli("run", *names, python, "--json=r.json")
    assert names_in(Results.read(tmp_path / "r.json")) == expected
    results = torchcases.run(names, cases=suite.root, python=python.partition("=")[2])
    assert names_in(results) == expected


def test_a_case_named_beside_one_of_its_variants_keeps_all_the_others(suite):
    assert len(suite.run("every_number", ZERO, suite.torch()).results) == 10


def test_names_may_come_from_a_generator(suite):
    python = suite.torch(WRONG_AT_ZERO).partition("=")[2]
    results = torchcases.run(iter([ZERO]), cases=suite.root, python=python)
    assert [(result.case, result.verdict) for _, result in results] == [(ZERO, "regression")]


def test_bisect_keeps_a_variants_needs_and_timeout():
    subject = Project(ROOT / "cases").subject("every_generated_kernel[F.linear]")
    experiment = experiment_on(subject, "repro", Engine("cpu", Settings()))
    assert "inductor" in experiment.needs
    assert experiment.script.uses_inductor
    assert experiment.script.timeout == 300


def test_a_suggestion_ignores_case_on_both_sides():
    with pytest.raises(UsageError, match=r"Did you mean 'nn\.GRUCell'\?"):
        Project(ROOT / "cases").subject("every_layout[nn.GRUcell]")


@pytest.fixture
def fixed_in_2_13(suite):
    """Gives the interpreter of 2.12.1, on which one variant is wrong."""
    faulty = suite.torch(WRONG_AT_ZERO, version="2.12.1")
    assert suite.record(faulty).returncode == 0
    return faulty.partition("=")[2]


def test_list_diff_scan_and_the_site_tell_of_one_bug_and_one_fix(suite, fixed_in_2_13, tmp_path):
    assert f"{ZERO}  cpu 2.12.1: wrong, 2.13.0: ok" in suite.cli("list", "--variants").stdout
    (change,) = json.loads(suite.cli("diff", "2.12", "2.13", "--json").stdout)["variants"]
    assert change == {"variant": ZERO, "change": "lost", "before": "wrong", "after": "ok"}
    (tmp_path / "a.py").write_text("import torch\ntorch.negate(x)\n")
    (finding,) = json.loads(suite.cli("scan", "a.py", "--torch=2.12", "--json").stdout)["findings"]
    assert finding["releases"] == "2.12.1; fixed in 2.13.0 (not triaged)"
    suite.cli("report", "--html", "site")
    page = (tmp_path / "site/release/2.12.html").read_text()
    assert "A wrong result on 2.12.1; fixed in 2.13.0" in page


@pytest.mark.parametrize("arguments", [[ZERO], ["--variants"]])
def test_replay_takes_variants(suite, fixed_in_2_13, monkeypatch, capsys, arguments):
    build = Build(Path(fixed_in_2_13), "local")
    monkeypatch.setattr(ReleaseTarget, "acquire", lambda self, discard: nullcontext(build))
    assert main(["replay", "--cases", str(suite.root), *arguments]) == 0
    assert capsys.readouterr().out == "1 of 1 past bug caught as regressions\n"


def test_lint_takes_a_variants_id_for_its_case(suite):
    assert suite.cli("lint", ZERO).stdout == suite.cli("lint", "every_number").stdout
    assert "Did you mean 'torch.negate-zero'?" in suite.cli("lint", f"{ZERO[:-1]}s]").stderr
