"""The public names that a nightly has lost."""

import json
from pathlib import Path

import pytest

from tests.ci.test_ci import GOOD, report  # noqa: F401
from tests.support.nights import run
from torchcases.ci.__main__ import main
from torchcases.ci.names import write_lost
from torchcases.surface.removals import Removal

SORT, STABLE = Removal("torch.sort"), Removal("torch.argsort", "stable")


@pytest.fixture
def night(report):  # noqa: F811
    def job(days_ago, lost):
        path = Path("tonight.json")
        path.unlink(missing_ok=True)
        if lost is not None:
            write_lost(lost, path)
        return report("nightly", run(days_ago, ones=GOOD), flags=["--names", str(path)])

    return job


def test_a_night_that_loses_nothing_is_quiet(night, github):
    assert night(0, []) == 0
    assert github.writes == []


def test_a_lost_name_is_told_once_and_then_stays_as_a_note(night, github):
    assert night(2, [SORT]) == 1
    (issue,) = github.issues
    assert "Check that this is meant. torch: sort" in issue["body"]
    assert night(1, [SORT, STABLE]) == 1
    assert "meant. torch: argsort(stable=)\n" in issue["comments"][0]
    assert night(0, [SORT, STABLE]) == 0
    assert "on an earlier night. torch: sort, argsort(stable=)" in issue["body"]


def test_a_night_without_its_list_is_a_gap_and_forgets_nothing(night):
    night(2, [SORT])
    assert night(1, None) == 3
    assert night(0, [SORT]) == 0


@pytest.mark.real
@pytest.mark.slow
def test_the_step_lists_what_a_real_build_lacks(old_build, tmp_path, capsys):
    path = tmp_path / "names" / "tonight.json"
    assert main(["names", str(old_build.python), "--json", str(path)]) == 0
    lost = json.loads(path.read_text())["lost"]
    assert {"path": "torch.compile", "keyword": "", "only_raises": False} in lost
    assert "torch.nn.functional: " in capsys.readouterr().out
