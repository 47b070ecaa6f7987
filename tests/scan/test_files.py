"""Which files are read, how, and how a finding is silenced."""

import subprocess

import pytest

HEAD = "import torch.nn.functional as F\n"
CALL = "F.gelu(x, 'tanh')"
CODE = f"{HEAD}{CALL}\n"


def git(project, *arguments):
    subprocess.run(["git", *arguments], cwd=project.root, check=True, capture_output=True)


@pytest.mark.parametrize(
    "data",
    [
        CODE.replace("\n", "\r\n").encode(),
        CODE.replace("\n", "\r").encode(),
        CODE.encode("utf-8-sig"),
        f"# coding: latin-1\n{HEAD.strip()}; {CALL}  # é".encode("latin-1"),
    ],
)
def test_a_file_is_decoded_as_python_does(project, data):
    project.write("a.py", data)
    assert project.found("line") == [2]


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.py", b"x = 1\nprint 'two'\n", "a.py:2: does not parse as Python 3."),
        ("a.py", CODE.encode("utf-16"), "a.py: is not UTF-8 text"),
        ("a.py", b"x = 'caf\xe9'\n", "a.py:1: does not parse"),
        ("a.py", b"# coding: nothing\n", "unknown encoding"),
        ("a.py", b"x = " + b"-" * 100_000 + b"1", "nested too deeply"),
        ("a.py", b"#" * (3 << 20), "over the limit of 2 MiB"),
        ("a.ipynb", b"[]", "a.ipynb: is not a notebook"),
        ("a.ipynb", b'{"cells": [', "a.ipynb: is not a notebook"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_file_that_cannot_be_read_is_named_and_counted(project, name, data, expected):
    project.write(name, data)
    project.write("b.py", CODE)
    assert "1 likely and 0 possible findings in 1 file; 1 file could not be read" in project.scan()
    assert expected in project.err


def test_a_stray_byte_in_a_comment_loses_nothing(project):
    project.write("a.py", CODE.encode() + b"\n# caf\xe9\n")
    assert project.found("line") == [2]


def test_a_long_sum_is_followed(project):
    project.write("a.py", f"{HEAD}y = {CALL}" + " + 1" * 1500)
    assert project.found("line") == [2]


def test_nothing_is_run(project):
    project.write("a.py", f"{CODE}\nopen('ran', 'w')\nimport b\n")
    project.write("b.py", "open('ran', 'w')\n")
    assert project.found("file") == ["a.py"]
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    ("cell", "lines"),
    [
        (f"%matplotlib inline\n!echo it's\nfiles = !ls\nF.gelu?\npip install x\n{CALL}", [6]),
        (f"!pip install \\\n  torch\n{CALL}", [3]),
        (f"for _ in x:\n    !ls\n    %time y = {CALL}", [3]),
        (f"t = %timeit -o -n 3 {CALL}", [1]),
        (f"%%time\n{CALL}", [2]),
        (f"%%writefile a.py\n{CALL}", [2]),
        (f"%%bash\n{CALL}", []),
        (f"y = (3\n% {CALL})", [2]),
        (f"!ls\n'''\n%time {CALL}\n'''", []),
        (f"  await f()\n  {CALL}", [2]),
        (f"{CALL}  # torchcases: ignore", []),
    ],
)
def test_a_notebook_is_read_around_its_magics(project, cell, lines):
    project.notebook("a.ipynb", HEAD, cell)
    report = project.report()
    assert [(each["cell"], each["line"]) for each in report["findings"]] == [(3, n) for n in lines]
    assert report["unread"] == []


def test_a_broken_cell_costs_only_itself(project):
    project.notebook("a.ipynb", HEAD, "!ls\ndef broken(:", CALL)
    assert "a.ipynb:cell 4:1: likely" in project.scan()
    assert "a.ipynb: cell 3, line 2, does not parse" in project.err


def test_environments_are_skipped_unless_they_are_named(project):
    for name in ("a.py", "env/lib/b.py", "conda/c.py", ".ipynb_checkpoints/d.py"):
        project.write(name, CODE)
    project.write("env/pyvenv.cfg", "")
    project.write("conda/conda-meta/history", "")
    assert project.found("file") == ["a.py"]
    assert project.found("file", paths=["env", "a.py", "."]) == ["a.py", "env/lib/b.py"]


@pytest.mark.parametrize("is_repository", [True, False])
def test_what_git_ignores_is_skipped_unless_it_is_named(project, is_repository):
    for name in ("src/a.py", "src/a_pb2.py", "src/old.py", "build/lib/b.py"):
        project.write(name, CODE)
    project.write(".gitignore", "build/\n*_pb2.py\n")
    project.write("src/.gitignore", "old.py\n")
    if is_repository:
        git(project, "init")
    assert project.found("file") == ["src/a.py"]
    assert project.found("file", paths=["build/lib"]) == ["build/lib/b.py"]


def test_git_decides_from_a_subfolder_and_for_tracked_files(project):
    for name in ("src/data/tracked.py", "src/data/loose.py"):
        project.write(name, CODE)
    project.write(".gitignore", "data/\n")
    git(project, "init")
    git(project, "add", "--force", "src/data/tracked.py")
    assert project.found("file", paths=["src"]) == ["src/data/tracked.py"]


@pytest.mark.parametrize(
    ("code", "silenced"),
    [
        (f"{CALL}  # torchcases: ignore[silent]", 1),
        (f"{CALL}  # noqa: E501  # torchcases:ignore[a_crash, silent] since we check", 1),
        (f"{CALL}  # torchcases: ignore", 1),
        (f"# torchcases: ignore[silent]\n{CALL}", 1),
        ("F.gelu(\n    x, 'tanh'\n)  # torchcases: ignore[silent]", 1),
        (f"{CALL}  # torchcases: ignore[a_crash]", 0),
        (f"x = 1  # torchcases: ignore\n{CALL}", 0),
        (f"{CALL}, '# torchcases: ignore'", 0),
    ],
)
def test_a_comment_silences_one_finding(project, code, silenced):
    project.write("a.py", HEAD + code)
    report = project.report()
    assert (report["silenced"], len(report["findings"])) == (silenced, 1 - silenced)


@pytest.mark.parametrize(
    ("comment", "problem"),
    [
        ("ignore[silnet]", "there is no case named 'silnet'. Did you mean 'silent'?"),
        ("ignore a_crash", "write ignore[NAME]."),
        ("ignore=a_crash", "write ignore[NAME]."),
        ("ignore(a_crash)", "write ignore[NAME]."),
        ("ignore[]", "write ignore[NAME]."),
    ],
)
def test_a_mistyped_comment_silences_nothing_and_is_named(project, comment, problem):
    project.write("a.py", f"{HEAD}{CALL}  # torchcases: {comment}")
    report = project.report()
    assert report["silenced"] == 0
    assert report["notes"][-1].endswith(f": in this comment, {problem}")


@pytest.mark.parametrize(
    ("settings", "left"),
    [
        ('ignore = ["silent"]', []),
        ('ignore = ["a_crash"]', ["a.py", "src/old/b.py"]),
        ('exclude = ["old"]', ["a.py"]),
        ('exclude = ["./src/old/"]', ["a.py"]),
        ('per-file-ignores = { "src/*" = ["silent"] }', ["a.py"]),
        ('[tool.torchcases.scan.per-file-ignores]\n"a.py" = ["*"]', ["src/old/b.py"]),
    ],
)
def test_pyproject_silences_findings(project, settings, left):
    project.write("a.py", CODE)
    project.write("src/old/b.py", CODE)
    project.write("src/pyproject.toml", "[not valid")
    project.write("pyproject.toml", f"[tool.torchcases.scan]\n{settings}\n")
    assert project.found("file") == left


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ('ignore = ["silnet"]', "pyproject.toml:2: there is no case named 'silnet'. Did you mean"),
        ('ignores = ["silent"]', "pyproject.toml:2: unknown key 'ignores'. Did you mean"),
        ("ignore = [silent]", "pyproject.toml:2: not valid TOML"),
    ],
)
def test_bad_settings_are_refused(project, settings, expected):
    project.write("a.py", CODE)
    project.write("pyproject.toml", f"[tool.torchcases.scan]\n{settings}\n")
    project.scan()
    assert project.code == 2
    assert expected in project.err


def test_a_hook_that_names_only_excluded_files_passes(project):
    project.write("a.py", CODE)
    project.write("pyproject.toml", '[tool.torchcases.scan]\nexclude = ["a.py"]\n')
    assert "no findings in 0 files; 1 file excluded" in project.scan(paths=["a.py"])
    assert project.code == 0
