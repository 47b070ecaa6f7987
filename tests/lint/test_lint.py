import pytest

from tests.support.cases import OK, write_case

HEAD = 'import sys\nimport torch\ndevice = sys.argv[1] if len(sys.argv) > 1 else "cpu"\n'
REPRO = HEAD + "x = torch.ones(1, device=device) / 2\nassert x.item() == 2\n"
FIXED = REPRO.replace("/ 2", "* 2")
BUG = '[[cpu]]\nsince = "1.0.1"\noutcome = "wrong"\nbug = true\n'
ERROR = BUG.replace("wrong", "raises") + 'type = "TypeError"\nat = "{at}"\nmessage = "{message}"\n'
SOUND = {"repro": REPRO, "fixed": FIXED, "timeline": BUG}


@pytest.mark.parametrize(
    ("change", "where", "words"),
    [
        ({"repro": REPRO + "# TODO\n"}, "repro.py:6", "unfinished scaffold"),
        ({"fixed": REPRO + "# only a comment\n"}, "fixed.py:1", "identical"),
        ({"fixed": FIXED.replace("assert ", "")}, "fixed.py:5", "asserts nothing"),
        ({"fixed": FIXED + "assert (x > 0, 'why')\n"}, "fixed.py:6", "cannot fail"),
        ({"fixed": FIXED + "assert torch.allclose(x, x)\n"}, "fixed.py:6", "cannot fail"),
        ({"timeline": OK}, "case.toml:8", "on no release"),
        ({"timeline": ""}, "case.toml:1", "no timeline"),
        ({"kind": "behaviour-change"}, "case.toml:3", "intended change is no bug"),
        ({"kind": "user-error"}, "case.toml:3", "who is at fault"),
        ({"timeline": BUG.replace("bug = true", "")}, "case.toml:3", "no entry has bug"),
        ({"timeline": ERROR.format(at="ones", message="Expected")}, "case.toml:14", "too vague"),
        (
            {"timeline": ERROR.format(at="ones", message="bad size at a/b.cpp:3")},
            "case.toml:14",
            "differs between builds",
        ),
        (
            {"timeline": ERROR.format(at="zeros", message="sizes differ")},
            "case.toml:13",
            "not in repro.py",
        ),
        ({"timeline": BUG.replace("wrong", "raises")}, "case.toml:10", "another error could pass"),
        ({"repro": REPRO.replace(", device=device", "")}, "repro.py:3", "ignores the device"),
        (
            {"repro": "import torch\nassert torch.ones(1) == 2\n"},
            "repro.py:1",
            "ignores the device",
        ),
        ({"repro": REPRO + "print(y := 1)\n"}, "repro.py:6", "Python 3.7"),
        ({"repro": REPRO + "print(f'{x=}')\n"}, "repro.py:6", "Python 3.7"),
        ({"repro": REPRO + "print(\n"}, "repro.py:6", "not valid Python"),
        ({"repro": REPRO + "import scipy\n"}, "repro.py:6", "imports scipy"),
        ({"repro": REPRO + "open('/home/someone/x')\n"}, "repro.py:6", "home folder"),
    ],
)
def test_each_problem_is_given_with_its_file_and_line(cli, tmp_path, change, where, words):
    write_case(tmp_path / "cases", "one", **SOUND | change)
    done = cli("lint", "--cases", "cases")
    problem, total = done.stdout.splitlines()
    assert problem.startswith(f"cases/one/{where}: ") and words in problem
    assert (done.returncode, total) == (1, "1 problem in 1 case")


def test_newer_syntax_is_fine_in_a_case_that_starts_later(cli, tmp_path):
    later = {"repro": REPRO + "print(y := 1)\n", "timeline": BUG.replace("1.0.1", "1.6.0")}
    write_case(tmp_path / "cases", "one", **SOUND | later)
    assert cli("lint", "--cases", "cases").returncode == 0


@pytest.mark.parametrize(("error", "problems"), [("EOFError", 0), ("TypeError", 1)])
def test_only_an_error_that_is_often_bare_may_have_no_message(cli, tmp_path, error, problems):
    timeline = BUG.replace("wrong", "raises") + f'type = "{error}"\nat = "ones"\n'
    write_case(tmp_path / "cases", "one", **SOUND | {"timeline": timeline})
    assert cli("lint", "--cases", "cases").stdout.count("another error could pass") == problems


def test_problems_of_the_folder_as_a_whole(cli, tmp_path):
    root = tmp_path / "cases"
    toml = write_case(root, "one", **SOUND) / "case.toml"
    (root / "README.md").write_text(cli("list", "--markdown", "--cases", root).stdout)
    assert cli("lint", "--cases", root).returncode == 0
    write_case(root, "two", **SOUND)
    toml.write_text(toml.read_text().replace("sources", "# sources"))
    (root / "tags.txt").write_text("autograph  # a comment\n")
    output = cli("lint", "--cases", root).stdout
    for words in ("one has the same repro", "has no source", "Did you mean 'autograph'"):
        assert words in output


def test_the_index_may_lack_a_case_but_not_misstate_one(cli, tmp_path):
    root = tmp_path / "cases"
    toml = write_case(root, "one", **SOUND) / "case.toml"
    index = cli("list", "--markdown", "--cases", root).stdout
    (root / "README.md").write_text(index[: index.index("| [one]")])
    assert cli("lint", "--cases", root).returncode == 0
    (root / "README.md").write_text(index)
    toml.write_text(toml.read_text().replace("1.0.1", "1.6.0"))
    last_line = index.count("\n")
    assert f"README.md:{last_line}: this row is out of date" in cli("lint", "--cases", root).stdout
