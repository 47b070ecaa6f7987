import ast
import re

import pytest

from tests.support.cases import write_case
from torchcases import load_case
from torchcases.draft.case import draft_case
from torchcases.draft.paste import read_paste

SCRIPTS = ("repro.py", "fixed.py")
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
    files = draft_case(read_paste(text), [], None).files
    assert re.search(r"x = torch\.load\('.*a\.pt'\)", files["repro.py"])
    assert "cannot open" in files["case.toml"]
    assert "some" not in "".join(files.values())


def drafted(text):
    draft = draft_case(read_paste(text), [], None)
    draft.note = "\n".join(draft.notes)
    draft.code = {name: ast.unparse(ast.parse(draft.files[name])) for name in SCRIPTS}
    draft.everything = "\n".join([*draft.files.values(), *draft.notes])
    return draft


@pytest.mark.parametrize(
    "post",
    [
        f"Kim Doe\n\n{CODE}",
        f"Hello, this is Kim and I need help\n\n{CODE}",
        f"kimdoe commented on Jan 3\n\n{CODE}",
        f"Kim Doe (kimdoe) March 3, 2021, 4:05pm 1\n\n{CODE}",
        f"kimdoe | 2021-03-03 16:05:11 UTC | #1\n\n{CODE}",
        f"(base) kim@laptop:~/work$ python a.py\n\n{CODE}",
        f"[kim@node1 work]$ python a.py\n\n{CODE}",
        f"PS C:\\Users\\kim\\work> python a.py --name kim\n\n{CODE}",
        f"PyTorch version: 2.1.0 on kims-laptop\n\n{CODE}",
        f"# Gradient is missing, cc @kimdoe\n\n{CODE}",
        f"Gradient is missing - reported by Kim Doe\n\n{CODE}",
        f"# Author: Kim Doe\n{CODE}",
        f'"""By Kim Doe."""\n__author__ = "Kim"\n{CODE}  # as kim said',
        f'def f():\n    """Kim wrote this."""\n{CODE}',
        f"{CODE}\ntorch.load('/scratch/kim/run/a.pt')",
        f"{CODE}\ntorch.load(r'D:\\Kim Doe\\a.pt')",
        f"{CODE}\nos.chdir('/mnt/data/kim')",
        f"{CODE}\nnotify('kim@mail.example')",
        f"{CODE}\n\nThanks (Kim)",
        f"{CODE}\n\nOSError: cannot open /data/kim/a.pt for now",
        f"{CODE}\n\nUSER=kim\nPWD=kim",
    ],
)
def test_people_are_left_out_and_the_code_stays(post):
    draft = drafted(post)
    assert "kim" not in draft.everything.lower()
    assert "F.relu(y).backward()" in draft.code["repro.py"]


def test_only_comments_and_paths_are_taken_out_of_code():
    code = "print('# a/b/c', '\\n\\t', 'https://example.org/a/b', x /y/ z, x @torch.ones(2))"
    assert ast.unparse(ast.parse(code)) in drafted(code).code["repro.py"]


@pytest.mark.parametrize(
    "dump",
    [
        "```\nPyTorch version: 2.1.0\nIs debug build: False\n[pip3] mypy==1.4\n```",
        "Settings:\n\nCUDA_MODULE_LOADING=LAZY\nmypy = 1.4\nUSE_MKL=1",
        "```bash\nexport(mypy)\nCUDA_VISIBLE_DEVICES=0 python a.py\n```",
        "It printed:\n\nNamespace(mypy=1, name='run')",
        "You can suppress this exception and fall back to eager by setting:\n"
        "    import torch._dynamo\n    torch._dynamo.config.mypy = True",
    ],
)
def test_a_dump_is_left_out(dump):
    assert "mypy" not in drafted(f"```python\n{CODE}\n```\n\n{TRACE}\n\n{dump}").everything


@pytest.mark.parametrize(
    ("post", "title"),
    [
        ("### Checklist\n- [x] I have searched", ""),
        ("### \U0001f41b Describe the bug\nIt fails.", ""),
        ("# Some Tool Error Report", ""),
        ("When I run the demo I get this:", ""),
        (
            "a/b \u00b7 issue #1 \u00b7 open\nlabels: bug\n# sum is wrong on views",
            "sum is wrong on views",
        ),
        ("sum is wrong on views \u00b7 Issue #1 \u00b7 a/b", "sum is wrong on views"),
    ],
)
def test_a_templates_heading_is_no_title(post, title):
    assert read_paste(post).title == title


@pytest.mark.parametrize(
    "post",
    [
        f"`Traceback (most recent call last):\n{ERROR}`",
        f"> `{ERROR}`",
        f'It said "{ERROR}" at once.',
        f"[rank0]: {ERROR}",
        f"RuntimeError: Caught RuntimeError in DataLoader worker process 0.\n{TRACE}",
        ERROR.replace(": ", ":\n"),
        f"a.py:1: UserWarning: this is slow\n{ERROR}",
        f"- **Exception Type:** RuntimeError\n- **Exception Message:** {ERROR.partition(': ')[2]}",
        f">>> y.backward()\n{ERROR}\n>>> y.sum()",
    ],
)
def test_the_error_is_found_however_it_was_quoted(post):
    assert read_paste(post).error == ERROR


def test_a_notebooks_numbered_lines_are_the_code_and_a_librarys_are_not():
    draft = drafted(f"""\
RuntimeError                    Traceback (most recent call last)
Cell In[3], line 3
      1 y = torch.ones(2)
      2 for _ in range(2):
----> 3     y.sum().backward()

File /opt/lib/python3.11/site-packages/torch/_tensor.py:492, in Tensor.backward(self)
    491 # Comment
--> 492 torch.autograd.backward(self, gradient)

{ERROR}""")
    assert draft.code["repro.py"].endswith("for _ in range(2):\n    y.sum().backward()")
    assert "lacks" not in draft.note
    assert "gradient" not in draft.everything


def test_a_traceback_that_starts_midway_repeats_no_statement():
    trace = f'F.relu(y).backward()\nFile "torch/_tensor.py", line 3, in backward\nrun()\n{ERROR}'
    assert drafted(f"{CODE}\n\n{trace}").code["repro.py"].count("backward()") == 1


@pytest.mark.parametrize(
    "heading", ["someone March 3, 2021, 4:05pm 2", "someone | 2021-03-03 16:05:11 UTC | #2"]
)
def test_a_forums_second_post_is_not_the_question(heading):
    question = "x = torch.zeros(2)\nprint(x / x)"
    draft = drafted(f"{question}\n\n{heading}\n\nLike so:\n\n{CODE}")
    assert draft.code["repro.py"].endswith(question)


@pytest.mark.parametrize("between", ["someone \u00b7 comment\nTry this:", "This one works:"])
@pytest.mark.parametrize("where", ["title", "below"])
def test_the_question_is_the_repro_and_a_longer_answer_the_fix(between, where):
    question = "x = torch.ones(2)\nx.sum().backward()"
    answer = "x = torch.ones(2, requires_grad=True)\nx.sum().backward()\nprint(x.grad)"
    opening = f"{ERROR}\n\n{question}" if where == "title" else f"{question}\n\n{ERROR}"
    draft = drafted(f"{opening}\n\n{between}\n\n{answer}")
    assert draft.code["repro.py"].endswith(question)
    assert draft.code["fixed.py"].endswith(answer)


def test_a_gpus_code_gets_the_cases_device():
    code = "device = torch.device('cuda')\nx = torch.ones(2).cuda()\ny = x.to('cuda:0')\n"
    repro = drafted(code + "z = torch.ones(1, device='cuda')").code["repro.py"]
    assert "cuda" not in repro
    assert "device = sys.argv[1]" in repro


@pytest.mark.parametrize(
    ("post", "words"),
    [
        (TRACE, "lacks code that shows the problem"),
        (TRACE, "points at `run_everything()`"),
        (CODE, "lacks an error message"),
        ("net = net.train()\nloss += torch.ones(1)", "never defines: loss, net."),
        (f"import torchvision\n{CODE}", "imports torchvision"),
    ],
)
def test_what_a_post_lacks_is_said(post, words):
    assert words in drafted(post).note


def test_the_reports_patch_release_is_among_those_to_record(cli, tmp_path):
    (tmp_path / "t.txt").write_text(f"{CODE}\n\nPyTorch version: 2.1.0+cu121")
    done = cli("new", "one", "--from", "t.txt", "--cases", "cases")
    assert "--torch all --torch 2.1.0" in done.stdout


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


def test_new_points_out_a_case_whose_error_differs_only_in_its_shapes(cli, tmp_path):
    message = "output with shape {} doesn't match the broadcast shape {}"
    timeline = '[[cpu]]\nsince = "1.0"\noutcome = "raises"\ntype = "RuntimeError"\n'
    timeline += f'message = "{message.format([1, 1, 2], [3, 1, 2])}"\n'
    write_case(tmp_path / "cases", "by_error", timeline=timeline)
    (tmp_path / "t.txt").write_text(f"RuntimeError: {message.format([3], [4, 3])}")
    notes = cli("new", "one", "--from", "t.txt", "--cases", "cases").stderr
    assert "by_error has the same error" in notes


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


BROKEN = "x = torch.ones(2)\nx.sum().backward()"
MENDED = "x = torch.ones(2, requires_grad=True)\nx.sum().backward()\nprint(x.grad)"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Before", "After"),
        ("**Before:**", "**After:**"),
        ("Old code:", "New code:"),
        ("Change this:", "to this:"),
        ("Replace", "with"),
        ("My script:", "I changed it to:"),
        ("My script:", "## Solution\n\nHere is the whole of it:"),
        ("My script:", "Edit: I solved it. This is what I have now:"),
        ("\u4fee\u6539\u524d", "\u4fee\u6539\u540e"),
    ],
)
@pytest.mark.parametrize("layout", ["{e}\n\n{b}\n\n{a}", "{b}\n\n{a}\n\n{e}"])
def test_a_labelled_fix_is_not_the_repro(layout, before, after):
    pieces = {"b": f"{before}\n```\n{BROKEN}\n```", "a": f"{after}\n```\n{MENDED}\n```"}
    draft = drafted(layout.format(e=ERROR, **pieces))
    assert draft.code["repro.py"].endswith(BROKEN)
    assert draft.code["fixed.py"].endswith(MENDED)


@pytest.mark.parametrize("layout", ["{}", "It fails.\n\n```python\n{}\n```"])
def test_a_comment_that_labels_the_fix_ends_the_repro(layout):
    draft = drafted(layout.format(f"# before\n{BROKEN}\n\n# after\n{MENDED}"))
    assert draft.code["repro.py"].endswith(BROKEN)
    assert draft.code["fixed.py"].endswith(MENDED)


@pytest.mark.parametrize(
    "post",
    [
        f"This fixed it:\n\n{MENDED}\n\nThe error was\n{ERROR}",
        f"{ERROR}\n\nsomeone \u00b7 comment\nLike so:\n\n{MENDED}",
        f"{ERROR}\n\nsomeone \u00b7 comment\n\n{MENDED}",
        f"{ERROR}\n\nsomeone \u00b7 comment\nThis fixes the failure:\n\n{MENDED}",
        f"It fails.\n\nsomeone \u00b7 comment\n> {ERROR}\n\n{MENDED}",
    ],
)
def test_a_post_with_only_a_fix_has_no_repro(post):
    assert "requires_grad=True" not in drafted(post).code["repro.py"]


@pytest.mark.parametrize(
    "post",
    [
        f"This works on my other machine:\n\n{BROKEN}\n\n{ERROR}",
        f"[Solved] No gradient at all\n\n{BROKEN}\n\n{ERROR}",
        f"# fixed seed\ntorch.manual_seed(0)\n{BROKEN}",
        f"Is there a workaround?\n\n{BROKEN}\n\n{ERROR}",
        f"{ERROR}\n\nsomeone \u00b7 comment\nA smaller repro:\n\n{BROKEN}",
    ],
)
def test_failing_code_is_the_repro_though_it_may_read_like_an_answer(post):
    assert drafted(post).code["repro.py"].endswith(BROKEN)
