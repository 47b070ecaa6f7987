"""record's search among patch releases. Stand-ins take the place of the builds and of the index."""

from types import SimpleNamespace

import pytest

from tests.support.cases import write_case
from tests.support.timelines import timeline
from torchcases import load_case
from torchcases.builds.store import Store
from torchcases.builds.targets import InterpreterTarget, ReleaseTarget
from torchcases.cli import main
from torchcases.errors import CannotRun


@pytest.fixture
def record(index, standin, monkeypatch, tmp_path, capsys):
    """record(wrong_on, *flags) records a case on 2.0.0 and 2.1.2, and on what the flags add."""
    pythons = {}
    for version in ("2.0.0", "2.0.1", "2.1.0", "2.1.1", "2.1.2"):
        index.publish(version, folder="cpu")

    def run(wrong_on, *flags, lacking=(), repro="", **how):
        installed = set()

        def acquire(target, *, discard=False):
            if target.label in lacking:
                raise CannotRun("there is no such build.")
            installed.add(target.label)
            if target.label not in pythons:
                pythons[target.label] = standin(target.label)
            return InterpreterTarget(pythons[target.label], target.label).acquire()

        monkeypatch.setattr(ReleaseTarget, "acquire", acquire)
        repro = repro or f"import torch\nassert torch.__version__ not in {wrong_on!r}"
        folder = write_case(tmp_path / "cases", "one", repro=repro, **{"timeline": ""} | how)
        builds = ["--torch=2.0", "--torch=2.1", "--jobs=1", "--fresh"]
        assert main(["record", "one", f"--cases={folder.parent}", *builds, *flags]) == 0
        case = load_case(folder)
        return SimpleNamespace(
            outline=[f"{entry.since} {entry.outcomes[0]}" for entry in case.timeline("cpu")],
            also_measured=list(map(str, case.also_measured)),
            installed=sorted(installed - {"2.0.0", "2.1.2"}),
            notes=capsys.readouterr().err,
        )

    return run


@pytest.mark.parametrize(
    ("wrong_on", "since", "installed"),
    [
        (["2.1.0", "2.1.1", "2.1.2"], "2.1.0", ["2.0.1", "2.1.0"]),
        (["2.1.1", "2.1.2"], "2.1.1", ["2.1.0", "2.1.1"]),
    ],
)
def test_a_change_is_narrowed_with_no_needless_install(record, wrong_on, since, installed):
    done = record(wrong_on, "--patches=near", top='earliest = "2.0.0"')
    assert done.outline == ["2.0.0 ok", f"{since} wrong"]
    assert done.installed == installed
    assert done.also_measured == installed


def test_a_release_before_the_earliest_is_not_installed(record):
    done = record([], "--torch=1.13", top='earliest = "2.0.0"')
    assert done.installed == []


def test_new_words_for_an_error_install_nothing(record):
    words = "'the shapes do not agree' if torch.__version__ < '2.1' else 'no such width exists'"
    done = record(
        [],
        "--patches=near",
        repro=f"import torch\nraise ValueError({words})",
        top='earliest = "2.0.0"',
    )
    assert done.outline == ["2.0.0 raises", "2.1.2 raises"]
    assert done.installed == []


def test_all_finds_a_bug_that_no_listed_release_has(record):
    done = record(["2.1.0"], "--patches=all")
    assert done.outline == ["2.0.0 ok", "2.1.0 wrong", "2.1.1 ok"]


def test_a_patch_release_that_the_case_names_is_measured_again(record):
    old = timeline("2.0.0 ok, 2.1.0 silent-bug, 2.1.2 ok")
    done = record([], "--patches=near", timeline=old, top='earliest = "2.0.0"')
    assert done.outline == ["2.0.0 ok"]
    assert done.also_measured == ["2.1.0"]


def test_a_patch_release_that_cannot_be_had_is_noted_and_stays_unmeasured(record):
    done = record(["2.1.0", "2.1.1", "2.1.2"], "--patches=near", lacking=["2.1.0"])
    assert done.outline == ["2.0.0 ok", "2.1.1 wrong"]
    assert "2.1.0" not in done.also_measured
    assert "torch 2.1.0 was not measured: there is no such build" in done.notes


def test_without_an_index_the_listed_releases_are_still_recorded(record, index):
    index.files.clear()
    done = record(["2.1.2"], "--patches=near")
    assert done.outline == ["2.0.0 ok", "2.1.2 wrong"]
    assert "boundaries may be inexact" in done.notes


def test_installed_installs_nothing(record, monkeypatch):
    stored = [
        SimpleNamespace(version=version, is_prerelease=False) for version in ("2.1.0", "2.4.1")
    ]
    monkeypatch.setattr(Store, "stored", lambda store: stored)
    monkeypatch.setattr(ReleaseTarget, "installed", True)
    assert record(["2.1.2"], "--patches=installed").installed == ["2.1.0"]


def test_deleting_the_entries_voids_the_patch_releases_too(record):
    assert record([], top='also_measured = ["2.1.0"]').also_measured == []


def test_a_source_build_does_not_measure_its_release(record, standin):
    assert record([], f"--python={standin('2.1.0a0+git1234')}", "--as-plain").also_measured == []
