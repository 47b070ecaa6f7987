"""All that release 0.1.0 offered is still there. tests/formats/1/offered.json lists it."""

import argparse
import importlib
import inspect
import json

import pytest

from tests.conftest import ROOT
from torchcases.builds.recipe import recipes_for
from torchcases.errors import Exit
from torchcases.model.load import case_folders, load_corpus
from torchcases.model.versions import parse_version

OFFERED = json.loads((ROOT / "tests/formats/1/offered.json").read_text())


def find(module, name):
    found = importlib.import_module(module)
    for part in name.split("."):
        fields = {
            key for each in getattr(found, "__mro__", ()) for key in inspect.get_annotations(each)
        }
        if part in fields and not hasattr(found, part):
            return None  # an attribute that only instances have
        found = getattr(found, part)
    return found


def assert_takes_every_old_call(function, old):
    """`old` has a name, a kind and whether it has a default, for each parameter."""
    new = inspect.signature(function).parameters
    ordered = [name for name, kind, _ in old if kind.startswith("POSITIONAL")]
    assert list(new)[: len(ordered)] == ordered
    for name, kind, has_default in old:
        assert new[name].kind.name in (kind, "POSITIONAL_OR_KEYWORD")
        if has_default:
            assert new[name].default is not inspect.Parameter.empty
    added = [new[name] for name in new.keys() - {name for name, _, _ in old}]
    assert [each for each in added if each.default is each.empty] == []


@pytest.mark.parametrize("module", OFFERED["modules"])
def test_every_name_and_argument(module):
    importlib.import_module(module)
    for name, parameters in OFFERED["modules"][module].items():
        found = find(module, name)
        if parameters is not None:
            assert_takes_every_old_call(found, parameters)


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


@pytest.mark.parametrize("device", OFFERED["cached builds"])
def test_a_cached_build_is_found_under_its_old_name(monkeypatch, device):
    monkeypatch.delenv("TORCHCASES_TORCH_INDEX", raising=False)
    old = OFFERED["cached builds"][device]
    assert {v: recipes_for(parse_version(v), device)[0].name for v in old} == old
