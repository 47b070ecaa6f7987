"""A guard: a suite's case with no fixed.py, kind, explanation or source."""

import pytest

from tests.support.cases import write_case
from tests.support.suites import write_suite
from torchcases import load_case, run
from torchcases.cli import main
from torchcases.errors import FileError

CHECK = "import torch\nassert torch.__version__ != '2.16.0', 'it moved'\n"


@pytest.fixture
def command(capsys):
    return lambda *arguments: (main(list(map(str, arguments))), "".join(capsys.readouterr()))


@pytest.fixture
def guard(tmp_path, monkeypatch, command):
    """Its folder, as `new` leaves it but for the check. We stand in its suite."""
    monkeypatch.chdir(tmp_path)
    write_suite(tmp_path)
    command("new", "our_check")
    (tmp_path / "cases/our_check/repro.py").write_text(CHECK)
    return tmp_path / "cases/our_check"


def outline(folder):
    return [(str(e.since), *e.outcomes, e.bug) for e in load_case(folder).entries("cpu")]


def verdicts(python):
    return [result.verdict for _, result in run(python=python, jobs=1)]


def test_new_writes_one_script_and_a_title(guard):
    assert sorted(path.name for path in guard.iterdir()) == ["case.toml", "repro.py"]
    assert (guard / "case.toml").read_text() == 'format = 1\ntitle = "our check"\n'


def test_a_failure_is_recorded_and_then_known_until_it_goes(guard, command, standin):
    old, new = standin("2.13.0"), standin("2.16.0")
    said = command("record", "our_check", "--python", old, "--python", new)[1]
    assert 'a known failure on 2.16.0: wrong "it moved"' in said
    assert outline(guard) == [("2.13.0", "ok", False), ("2.16.0", "wrong", True)]
    assert "fixed.py" not in command("show", "our_check")[1]
    assert command("report", "--html", "site")[0] == 0

    assert verdicts(new) == ["known-bug"]
    (guard / "repro.py").write_text("import torch\n")
    assert verdicts(new) == ["resolved"]


def test_a_missing_api_is_a_failure_and_one_that_never_passes_is_doubted(guard, command, standin):
    (guard / "repro.py").write_text("import torch\nassert torch.absent()\n")
    said = command("record", "our_check", "--python", standin())[1]
    assert outline(guard) == [("2.13.0", "raises", True)]
    assert "it passes on no build" in said


def test_a_mistake_in_the_script_is_not_recorded(guard, command, standin):
    (guard / "repro.py").write_text("import torch\nassert trch.ones(1)\n")
    assert "repro.py is broken" in command("record", "our_check", "--python", standin())[1]
    assert outline(guard) == []


@pytest.mark.parametrize(
    ("script", "last_words"),
    [(CHECK, "0 problems"), ("import torch\n", "asserts nothing")],
    ids=["a check", "no check"],
)
def test_lint_asks_only_for_a_check(guard, command, script, last_words):
    with (guard / "case.toml").open("a") as file:
        file.write('[[cpu]]\nsince = "1.0.1"\noutcome = "ok"\n')
    (guard / "repro.py").write_text(script)
    assert last_words in command("lint")[1]


def test_a_copy_in_place_of_a_fix_is_to_be_deleted(guard, command, standin):
    (guard / "fixed.py").write_text(CHECK)
    builds = ["--python", standin("2.13.0"), "--python", standin("2.16.0")]
    assert "Delete it to record a guard" in command("record", "our_check", *builds)[1]


def test_asking_for_its_fix_says_that_it_has_none(guard, command):
    assert "has no fixed.py" in command("show", "our_check", "--script", "fixed")[1]


def test_a_question_in_a_suite_needs_its_control(guard):
    (guard / "variants.toml").write_text('from = ["all"]\n')
    with pytest.raises(FileError, match=r"fixed\.py: is missing"):
        load_case(guard)


def test_outside_a_suite_a_case_needs_its_fix(tmp_path):
    folder = write_case(tmp_path, "one")
    (folder / "fixed.py").unlink()
    with pytest.raises(FileError, match=r"fixed\.py: is missing"):
        load_case(folder)


def test_outside_a_suite_a_case_needs_its_kind(tmp_path):
    folder = write_case(tmp_path, "one")
    (folder / "case.toml").write_text('format = 1\ntitle = "One"\n')
    with pytest.raises(FileError, match="kind is missing"):
        load_case(folder)
