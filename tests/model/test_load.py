import codecs

import pytest

from tests.support.cases import OK, write_case
from torchcases import load_case
from torchcases.errors import FileError, UsageError
from torchcases.model.load import case_folders
from torchcases.project import Project


def entry(*lines):
    return "\n".join(["[[cpu]]", *lines]) + "\n"


@pytest.mark.parametrize(
    ("timeline", "line", "words"),
    [
        (entry("since = 2.10", 'outcome = "ok"'), 9, 'since = "2.10"'),
        (entry("since = 2.4.1", 'outcome = "ok"'), 9, 'since = "2.4.1"'),
        (entry("since = 2", 'outcome = "ok"'), 9, "Write a torch version"),
        (entry('since = "2.4"', 'outcom = "ok"'), 10, "Did you mean 'outcome'?"),
        (entry('since = "2.4"', 'outcome = "raise"'), 10, "Did you mean 'raises'?"),
        (entry('since = "2.4"'), 8, "outcome is missing"),
        (entry('since = "2.4"', "outcome = \u201cok\u201d"), 10, "curly quotes"),
        (entry('since = "2.4"', 'outcome = "wrong"', "bug = True"), 11, "lower case"),
        (entry('since = "2.4"', 'outcome = "wrong"', 'bug = "no"'), 11, "true or false"),
        (entry('since = "2.4"', 'outcome = "ok"', "bug = true"), 10, "cannot be a bug"),
        (entry('since = "2.4"', 'outcome = ["ok", "wrong"]'), 10, "only a bug"),
        (entry('since = "2.4"', 'outcome = "wrong"', 'message = "x"'), 11, "only with outcome"),
        (entry('since = "2.4"', 'outcome = "raises"', 'message = " "'), 11, "is empty"),
        (OK + 'fixed = { outcome = "raises" }\n', 11, "link is missing"),
        (OK + 'fixed = {\n  outcome = "raises" }\n', 11, "on one line"),
        (OK + 'fixed = { outcome = "raises", }\n', 11, "no comma after"),
        (OK + 'link = "\\x41"\n', 11, "single quotes"),
        (OK + "timeout = 5\n", 11, "move it above the entries"),
        (OK + "bug =\xa0false\n", 11, "no-break spaces"),
        (OK + "```\n", 11, "Markdown fence"),
        (OK + OK, 12, "in order"),
        ('[cpu]\nsince = "2.4"\n', 8, "[[cpu]]"),
        ('needs = ["onedn"]\n' + OK, 8, "Did you mean 'onednn'?"),
        ("timeout = -1\n" + OK, 8, "above 0"),
        ("timeout = nan\n" + OK, 8, "above 0"),
        ("threads = 1.5\n" + OK, 8, "whole number"),
        ('until = "1.0"\n' + OK, 8, "after the last entry"),
        ('devices = ["cuda"]\n' + OK, 8, "Add 'cpu' to devices"),
        ('also_measured = ["2.1"]\n' + OK, 8, "a whole release"),
        ("also_measured = [2.1.0]\n" + OK, 8, "each version in quotes"),
        ("devices = []\n", 8, "could never run"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_remedy(tmp_path, timeline, line, words):
    with pytest.raises(FileError) as caught:
        load_case(write_case(tmp_path, "one", timeline=timeline))
    assert f"case.toml:{line}: " in str(caught.value)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace('"1.0.1"', '"v1.0.1+cu121"').encode(),
    ],
)
def test_files_as_people_save_them_read_like_clean_ones(tmp_path, save):
    folder = write_case(tmp_path / "мои кейсы", "勾配", timeline="# 注\n" + OK)
    clean = load_case(folder)
    (folder / "case.toml").write_bytes(save((folder / "case.toml").read_text()))
    assert load_case(folder) == clean


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("case.toml", b"format = 2\nnew = 1\n", "newer than this tool"),
        ("case.toml", 'title = "café"'.encode("latin-1"), "Save it as UTF-8"),
        ("case.toml", b"#" * 2**21, "over the limit of 1 MiB"),
        ("repro.py", "import torch".encode("utf-16"), "Save it as UTF-8"),
    ],
    ids=["future", "latin-1", "huge", "utf-16 script"],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, data, words):
    folder = write_case(tmp_path, "one")
    (folder / name).write_bytes(data)
    with pytest.raises(FileError, match=words):
        load_case(folder)


@pytest.mark.parametrize("missing", ["case.toml", "repro.py", "fixed.py"])
def test_a_case_with_a_file_missing_is_reported_beside_the_others(tmp_path, missing):
    write_case(tmp_path, "good")
    (write_case(tmp_path, "bad") / missing).unlink()
    project = Project(tmp_path)
    assert [case.name for case in project.cases()] == ["good"]
    assert [f"{missing}: is missing" in str(error) for error in project.errors] == [True]


def test_cases_are_named_as_a_shell_completes_them_and_a_typo_gets_a_suggestion(tmp_path):
    folder = write_case(tmp_path, "gru_dtype")
    assert case_folders(tmp_path, ["cases/gru_dtype/", "gru_dtype/repro.py"]) == [folder]
    with pytest.raises(UsageError, match="Did you mean 'gru_dtype'"):
        case_folders(tmp_path, ["gru_dtyp"])


def test_a_path_is_never_taken_for_a_namesake_among_the_cases(tmp_path, monkeypatch):
    ours = write_case(tmp_path / "cases", "one")
    write_case(tmp_path / "mine", "one")
    monkeypatch.chdir(tmp_path)
    assert case_folders(ours.parent, ["cases/one"]) == [ours]
    with pytest.raises(UsageError, match=r"mine/one is not among .* --cases mine$"):
        case_folders(ours.parent, ["mine/one/repro.py"])
    monkeypatch.chdir("mine")
    assert case_folders(ours.parent, ["one"]) == [ours]


def test_a_line_of_the_explanation_is_not_taken_for_a_header(tmp_path):
    toml = write_case(tmp_path, "one", top="timeout = 'soon'") / "case.toml"
    text = toml.read_text().replace('"Why it happens,', '"""Why:\n[0] is\ntimeout = 3\n')
    toml.write_text(text.replace('is right."', 'is right."""'))
    line = toml.read_text().splitlines().index("timeout = 'soon'") + 1
    with pytest.raises(FileError, match=rf"case\.toml:{line}:"):
        load_case(toml.parent)
