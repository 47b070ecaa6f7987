"""All that the released docs showed is still there. tests/formats/1/offered.json lists it."""

import inspect
import json
from types import SimpleNamespace

import pytest

import torchcases
from tests.conftest import ROOT
from tests.support.flags import actions_of, flags_of
from torchcases.ci.__main__ import make_parser
from torchcases.cli import parser_of
from torchcases.errors import Error, Exit, FileError, UsageError
from torchcases.plugin import pytest_addoption
from torchcases.project import Project

OFFERED = json.loads((ROOT / "tests/formats/1/offered.json").read_text())


@pytest.mark.parametrize("name", ["run", "load_case", "Case", "Results", "Verdict"])
def test_every_python_name(name):
    assert getattr(torchcases, name).__name__ == name


def test_every_argument_of_run():
    offered = "names cases torch python device variants tags shard threads env as_nightly strict"
    offered += " repeat fresh jobs max_memory discard"
    assert set(offered.split()) <= inspect.signature(torchcases.run).parameters.keys()


@pytest.mark.parametrize("kind", [FileError, UsageError])
def test_one_class_catches_every_error(kind):
    assert issubclass(kind, Error)


@pytest.mark.parametrize("command", OFFERED["commands"])
def test_every_command_and_flag(command):
    assert set(OFFERED["commands"][command]) - flags_of(parser_of(command)) == set()


def test_every_flag_of_the_plugin():
    added = set()
    group = SimpleNamespace(addoption=lambda *flags, **how: added.update(flags))
    pytest_addoption(SimpleNamespace(getgroup=lambda name: group))
    assert set(OFFERED["plugin"]) - added == set()


@pytest.mark.parametrize("step", OFFERED["steps"])
def test_every_step_of_the_workflows(step):
    (steps,) = (action.choices for action in actions_of(make_parser()) if action.choices)
    assert set(OFFERED["steps"][step]) - flags_of(steps[step]) == set()


def test_every_session(python_m):
    lines = python_m("nox", "--script-mode=none", "--list", cwd=ROOT).stdout.splitlines()
    marks = {line.split()[1]: line[0] for line in lines if line[:2] in ("* ", "- ")}
    assert set(OFFERED["sessions"]) - marks.keys() == set()
    assert [name for name, mark in marks.items() if mark == "*"] == ["cases"]


def test_every_case_and_a_sample_of_the_variants():
    project = Project(ROOT / "cases")
    names = [*OFFERED["cases"], *OFFERED["every 200th variant"]]
    assert [name for name in names if project.find(name) is None] == []


def test_every_exit_code():
    assert {name: Exit[name] for name in OFFERED["exit codes"]} == OFFERED["exit codes"]
