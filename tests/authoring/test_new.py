import ast

import pytest

from tests.support.cases import write_case
from torchcases.authoring.draft import draft_case
from torchcases.authoring.paste import read_paste
from torchcases.model.load import load_case

CODE = """\
def double(x):
    return x * 2

y = double(torch.ones(2, device='cpu'))
F.relu(y).backward()"""
ERROR = "RuntimeError: element 0 of tensors does not require grad"
TRACE = f"""\
Traceback (most recent call last):
  File "/home/someone/train.py", line 4, in <module>
    run_everything()
{ERROR}"""


def prompted(first, more):
    return "\n".join(
        f"{more if line.startswith(' ') else first}{line}" for line in CODE.split("\n")
    )


@pytest.mark.parametrize(
    "body",
    [
        f"```python\n{CODE}\n```",
        f"```\n{CODE}\n",
        CODE,
        "\n".join(f"    {line}" for line in CODE.split("\n")),
        "\n".join(f"> {line}" for line in CODE.split("\n")),
        prompted(">>> ", "... ") + "\ntensor([2., 2.])",
        prompted("In [1]: ", "   ...: ") + "\nOut[1]: tensor([2., 2.])",
        CODE.replace("'cpu'", "\u2018cpu\u2019"),
        CODE.replace("    ", "\xa0" * 4),
    ],
)
def test_code_is_found_however_it_was_pasted(body):
    paste = read_paste(
        f"Why is there no gradient?\n\nI tried this:\n\n{body}\n\n{TRACE}\n\nThanks!"
    )
    assert (paste.title, paste.error) == ("Why is there no gradient?", ERROR)
    repro = draft_case(paste, [], None).files["repro.py"]
    kept = [ast.dump(node) for node in ast.parse(repro).body]
    assert kept[-3:] == [ast.dump(node) for node in ast.parse(CODE).body]
    assert "import torch\nimport torch.nn.functional as F\n" in repro
    assert "run_everything" not in repro


def test_lost_indentation_is_reported_rather_than_guessed():
    draft = draft_case(
        read_paste("Help\n\nfor i in range(3):\nx = torch.ones(i)\nprint(x)\n"), [], None
    )
    assert any("lost its indentation" in note for note in draft.notes)
    assert "# for i in range(3):\n# x = torch.ones(i)\n" in draft.files["repro.py"]
    assert "range" not in ast.unparse(ast.parse(draft.files["repro.py"]))


@pytest.mark.parametrize("home", ["/home/someone", "/Users/some one", "C:\\\\Users\\\\someone"])
def test_home_folders_are_removed(home):
    text = f"x = torch.load('{home}/a.pt')\n\nValueError: cannot open {home}/a.pt today"
    assert "some" not in "".join(draft_case(read_paste(text), [], None).files.values())


def test_new_runs_nothing_overwrites_nothing_and_leaves_lint_work_to_show(cli, tmp_path):
    (tmp_path / "пост.txt").write_text('A "title" \\ """\n\nopen("ran", "w").close()\n')
    new = ["new", "one", "--from", "пост.txt", "--cases", "my cases"]
    assert "torchcases record one --cases 'my cases'" in cli(*new).stdout
    folder = tmp_path / "my cases" / "one"
    assert load_case(folder).title == 'A "title" \\ """'
    assert not (tmp_path / "ran").exists()
    (folder / "repro.py").write_text("mine = 1")
    assert (cli(*new).returncode, (folder / "repro.py").read_text()) == (2, "mine = 1")
    assert "unfinished scaffold" in cli("lint", "--cases", "my cases").stdout


def test_new_points_out_a_case_with_the_same_source_or_error(cli, tmp_path):
    timeline = '[[cpu]]\nsince = "1.0"\noutcome = "raises"\nmessage = "does not require grad"\n'
    write_case(tmp_path / "cases", "by_error", timeline=timeline)
    write_case(tmp_path / "cases", "by_source")
    (tmp_path / "t.txt").write_text(TRACE)
    source = "https://example.org/report/by_source/#reply-2"
    notes = cli("new", "one", "--from", "t.txt", "--source", source, "--cases", "cases").stderr
    assert "by_error has the same error" in notes and "by_source has the same source" in notes


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["../up"], "cannot name a case"), (["one", "--from", "big"], "over the limit")],
)
def test_bad_input_creates_nothing(cli, tmp_path, arguments, words):
    (tmp_path / "big").write_bytes(b"x" * 2**21)
    done = cli("new", *arguments, "--cases", "cases")
    assert done.returncode == 2
    assert words in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["big"]
