"""All that release 0.1.0 offered is still there. tests/formats/1/offered.json lists it."""

import argparse
import importlib
import json

import pytest

from tests.conftest import ROOT
from torchcases.errors import Exit
from torchcases.model.load import case_folders, load_corpus

OFFERED = json.loads((ROOT / "tests/formats/1/offered.json").read_text())


@pytest.mark.parametrize("command", OFFERED["commands"])
def test_every_command_and_flag(cli, command):
    usage = cli(*command.split(), "--help").stdout
    assert [flag for flag in OFFERED["commands"][command] if flag not in usage] == []


def test_every_flag_that_run_hands_to_pytest():
    parser = argparse.ArgumentParser()
    importlib.import_module("torchcases.cli.run").configure(parser)
    for flag in OFFERED["passed to pytest"]:
        assert parser.parse_args([flag, "x"]).names == []


def test_every_flag_of_the_plugin(python_m):
    usage = python_m("pytest", "-p", "torchcases.plugin", "--help").stdout
    assert [flag for flag in OFFERED["plugin"] if flag not in usage] == []


@pytest.mark.parametrize("step", OFFERED["steps"])
def test_every_step_of_the_workflows(python_m, step):
    usage = python_m("torchcases.ci", step, "--help").stdout
    assert [flag for flag in OFFERED["steps"][step] if flag not in usage] == []


def test_every_session(python_m):
    listed = python_m("nox", "--script-mode=none", "--list", "--json", cwd=ROOT).stdout
    everything = python_m("nox", "--script-mode=none", "--list", cwd=ROOT).stdout
    assert [each["session"] for each in json.loads(listed)] == ["cases"]
    assert [name for name in OFFERED["sessions"] if f" {name} " not in everything] == []


def test_every_case():
    names = {case.name for case in load_corpus(case_folders(ROOT / "cases")).cases}
    assert set(OFFERED["cases"]) - names == set()


def test_every_exit_code():
    assert {name: Exit[name] for name in OFFERED["exit codes"]} == OFFERED["exit codes"]
