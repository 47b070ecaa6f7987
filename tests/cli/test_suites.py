"""A team's own suite, through each front end."""

import codecs

import pytest

import torchcases
from tests.support.cases import write_case
from tests.support.suites import publish, write_project, write_suite
from torchcases.cli import main
from torchcases.errors import FileError
from torchcases.model.suite import suite_around, suite_of_cases


@pytest.fixture
def team(index, tmp_path, monkeypatch):
    """The folder that we stand in."""
    root = tmp_path / "our project"
    root.mkdir()
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def command(capsys):
    return lambda *arguments: (main(list(map(str, arguments))), "".join(capsys.readouterr()))


def test_from_init_to_a_run_that_sees_each_edit(index, team, standin, command, cli):
    python = standin()
    write_project(team, "ANSWER = 1", ["torch"])
    assert command("init")[0] == 0
    assert "torchcases run" in (team / ".github/workflows/torch-cases.yml").read_text()
    (script,) = team.glob("torch-cases/first_case/*.py")
    assert "import ours" in script.read_text()
    script.write_text("import torch\nimport ours\nassert ours.ANSWER == 1\n")
    assert "first_case: recorded" in command("record", "--all", "--python", python)[1]
    assert "imports ours" not in command("lint")[1]
    assert torchcases.run(python=python, jobs=1).exit_code == 0

    write_project(team, "ANSWER = 'edited'", ["torch"])
    assert "1 regression" in cli("run", "--python", python, "--jobs=1", cwd=team).stdout

    publish(index, "added", "1")
    write_project(team, "import added\nANSWER = 1", ["torch", "added"])
    results = torchcases.run(python=python, jobs=1)
    assert results.exit_code == 0
    assert results.runs[0].build.packages == ("added==1", "ours==1")


def test_a_sweep_in_which_all_is_skipped_says_why_and_fails(index, team, standin, command):
    publish(index, "late", "1", "torch>=3")
    write_suite(team, "late")
    (team / "a.py").write_text("import late\n")
    code, said = command("sweep", "a.py", "--python", standin())
    assert code == 3
    assert "  2.13.0  skipped late has no version for torch 2.13.0: " in said


def test_an_index_that_refuses_is_an_error_of_the_run(team, standin):
    write_suite(team, "unlisted")
    write_case(team / "cases", "one")
    results = torchcases.run(python=standin())
    assert results.exit_code == 3
    assert "the index does not serve one, or refuses us" in results.runs[0].error


def test_the_built_in_cases_can_still_be_shown(team, command):
    write_suite(team)
    write_case(team / "cases", "one")
    assert command("list")[1].split()[0] == "one"
    assert command("show", "zero_dim_grad")[0] == 0


def test_other_cases_below_the_root_get_no_packages(team):
    write_suite(team, "plain")
    assert suite_of_cases(team / ".venv/bundled/cases") is None


def test_init_overwrites_nothing(team, command):
    (team / "torchcases.toml").write_text("# ours")
    assert command("init")[0] == 2
    assert [path.name for path in team.iterdir()] == ["torchcases.toml"]


def test_init_puts_the_workflow_at_the_top_of_the_repository(team, command):
    (team / ".git").mkdir()
    command("init", "models/vision")
    workflow = (team / ".github/workflows/torch-cases.yml").read_text()
    assert 'working-directory: "models/vision"' in workflow


def test_settings_as_windows_saves_them(team):
    (team / "torchcases.toml").write_bytes(codecs.BOM_UTF8 + b'packages = "Timm >= 1"\r\n')
    assert suite_around(team).packages[0].requirement == "Timm>=1"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("pakages = []", "Did you mean 'packages'"),
        ("packages = ['-e .']", "neither a requirement"),
        ("packages = ['ours @ file:///ours']", "neither a requirement"),
        ("packages = ['./gone']", "has no pyproject.toml"),
        ("torch = [2.10]", "Put text in quotes"),
        ("torch = ['2.4, 2.5']", "torch cannot hold"),
        ("cases = '../cases'", "outside this file's folder"),
    ],
)
def test_bad_settings_name_their_line(team, line, message):
    (team / "torchcases.toml").write_text(f"format = 1\n{line}\n")
    with pytest.raises(FileError, match=f"torchcases.toml:2: .*{message}"):
        suite_around(team)
