import subprocess

import pytest

from tests.support.cases import write_case
from torchcases import load_case
from torchcases.ci.plan import boundaries, changed_folders
from torchcases.errors import UsageError

TIMELINE = """
    [[cpu]]
    since = "1.10.2"
    outcome = "wrong"
    bug = true

    [[cpu]]
    since = "2.0.0"
    outcome = "ok"
"""


@pytest.fixture
def root(tmp_path):
    for name in ("edited", "removed", "untouched"):
        write_case(tmp_path / "cases", name)
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@example.org commit -qm a"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    return tmp_path / "cases"


def test_edited_and_added_cases_count_as_changed(root):
    (root / "edited" / "fixed.py").write_text("assert 1")
    write_case(root, "new one")
    (root / "README.md").touch()
    for command in ("rm -rq removed", "add ."):
        subprocess.run(["git", *command.split()], cwd=root, check=True)
    assert [folder.name for folder in changed_folders(root, "HEAD")] == ["edited", "new one"]
    with pytest.raises(UsageError, match="Fetch it first"):
        changed_folders(root, "no-such-commit")


def test_boundaries_are_both_ends_of_each_range(tmp_path):
    case = load_case(write_case(tmp_path, "one", timeline=TIMELINE, top='until = "2.4"'))
    assert list(map(str, boundaries([case]))) == ["1.10.2", "1.13.1", "2.0.0", "2.3.1"]


@pytest.mark.real
def test_a_changed_case_that_departs_from_its_timeline_fails(python_m, root, old_build):
    step = ["torchcases.ci", "changed", "HEAD", "--cases", root]
    assert python_m(*step).returncode == 0
    toml = root / "edited" / "case.toml"
    toml.write_text('until = "1.12"\n' + toml.read_text().replace("1.0.1", "1.11.0"))
    assert python_m(*step).returncode == 0
    (root / "edited" / "fixed.py").write_text("assert 0")
    done = python_m(*step)
    assert done.returncode == 1
    assert "regression: edited fixed, torch 1.11" in done.stdout


@pytest.mark.real
@pytest.mark.parametrize(("repro", "line", "code"), [("assert 0", "1 of 1", 0), ("", "0 of 1", 1)])
def test_replay_counts_the_past_bugs_that_are_caught(cli, tmp_path, old_build, repro, line, code):
    write_case(tmp_path / "cases", "one", repro=repro, timeline=TIMELINE.replace("2.0.0", "1.12.1"))
    done = cli("replay", "--cases", "cases")
    assert done.returncode == code
    assert f"{line} past bug caught" in done.stdout
