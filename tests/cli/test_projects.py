"""`sweep` and `bisect` on a project: its files, its arguments, its packages and its tests."""

import argparse
import site
from functools import cache
from textwrap import dedent

import pytest

from tests.support.standin import make_interpreter, torch_files
from torchcases.builds.targets import InterpreterTarget, ReleaseTarget
from torchcases.cli import main, programs
from torchcases.engine import invocation
from torchcases.errors import FileError

HEAD = "import os, sys, torch\nminor = int(torch.__version__.split('.')[1])\n"
BUILDS = "--torch", "2.4", "--torch", "2.6"
ENDS = "--good", "2.4", "--bad", "2.7"
TESTS = """
    def test_always(): pass
    def test_never(): assert False
    class TestNew:
        def test_breaks(self): assert minor < 6
"""


@pytest.fixture(scope="module")
def python_with(tmp_path_factory):
    """Each also sees our own pytest."""
    ours = {"ours.pth": site.getsitepackages()[0]}
    folder = lambda: tmp_path_factory.mktemp("torch")  # noqa: E731
    return cache(lambda version: make_interpreter(folder(), torch_files(version) | ours))


@pytest.fixture
def command(index, python_with, monkeypatch, tmp_path, capsys):
    """Runs a command in a project whose a.py has that text, with a stand-in for every release."""

    def acquire(target, *, discard=False):
        return InterpreterTarget(python_with(target.label), target.label).acquire()

    def run(text, *arguments, name="a.py"):
        (tmp_path / "project" / name).write_text(HEAD + dedent(text))
        code = main(list(map(str, arguments)))
        return code, *capsys.readouterr()

    monkeypatch.setattr(ReleaseTarget, "acquire", acquire)
    (tmp_path / "project").mkdir()
    (tmp_path / "project/data.txt").write_text("mine")
    monkeypatch.chdir(tmp_path / "project")
    return run


def test_a_program_gets_its_files_and_its_arguments(command):
    text = "assert (open('data.txt').read(), sys.argv[1:]) == ('mine', ['--json', 'x'])"
    _, out, _ = command(text, "sweep", "a.py", *BUILDS, "--", "--json", "x")
    assert out.split()[-1] == "ok"


@pytest.mark.parametrize(
    "path", ["'data.txt'", "os.path.dirname(__file__) + '/data.txt'", "sys.argv[1][6:]", "'link'"]
)
def test_no_run_changes_the_users_files_or_sees_another_runs(command, tmp_path, path):
    file = tmp_path / "project/data.txt"
    (tmp_path / "project/link").symlink_to(file)
    text = f"assert open({path}).read() == 'mine'\nopen({path}, 'w').write('changed')"
    _, out, _ = command(text, "sweep", "a.py", *BUILDS, "--", f"--out={file}")
    assert "wrong" not in out
    assert file.read_text() == "mine"


def test_cwd_runs_in_place(command, tmp_path):
    command("open('made.txt', 'w')", "sweep", "a.py", "--torch", "2.4", "--cwd", ".")
    assert (tmp_path / "project/made.txt").exists()


def test_a_project_over_the_limit_is_not_copied_and_that_is_said(command, monkeypatch):
    monkeypatch.setattr(invocation, "MOST_FILES", 1)
    _, _, err = command("open('data.txt')", "sweep", "a.py", *BUILDS)
    assert "a.py runs from an empty folder" in err


def test_links_that_lead_in_a_circle_are_left_out(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/up").symlink_to(tmp_path)
    assert invocation.ProjectFiles.under(tmp_path).folders == ("inner",)


@pytest.mark.parametrize("arguments", [("sweep", *BUILDS), ("bisect", *ENDS)], ids=lambda a: a[0])
@pytest.mark.parametrize(
    ("text", "remedy"), [("open('absent.txt')", "--cwd"), ("import absent_package", "--with")]
)
def test_what_fails_everywhere_for_a_lack_exits_3(command, arguments, text, remedy):
    code, _, err = command(text, *arguments, "a.py")
    assert code == 3
    assert remedy in err


def test_sweep_names_the_tests_that_fail(command, monkeypatch):
    monkeypatch.setattr("torchcases.cli.locate.suite_from", lambda *_: None)
    _, out, _ = command(TESTS, "sweep", *BUILDS, "-m", "pytest", name="test_a.py")
    assert out.partition("2.6.0")[2].split()[-2:] == [
        "test_a.py::test_never",
        "test_a.py::TestNew::test_breaks",
    ]


def test_bisect_follows_the_test_that_breaks(command, monkeypatch):
    monkeypatch.setattr("torchcases.cli.locate.suite_from", lambda *_: None)
    _, out, _ = command(TESTS, "bisect", *ENDS, "-m", "pytest", name="test_a.py")
    assert "and fail on 2.6.0:\n  test_a.py::TestNew::test_breaks\n" in out


def test_bisect_follows_a_slowdown(command, monkeypatch):
    def run(runner, script):
        seconds = 1 if runner.version.release[1] < 6 else 2
        return argparse.Namespace(usage={"seconds": seconds})

    monkeypatch.setattr("torchcases.bisect.times.measured_run", run)
    _, out, _ = command("", "bisect", *ENDS, "--slower", "a.py")
    assert "first bad: 2.6.0" in out


def packages_in(folder, text):
    (folder / "requirements.txt").write_bytes(text.encode())
    (folder / "base.txt").write_text("einops\n-r requirements.txt\n")
    args = argparse.Namespace(
        packages=[], source=None, requirements=[folder / "requirements.txt"], module=None
    )
    return [each.requirement for each in programs.suite_from(args, []).packages]


def test_a_requirements_file_is_read_as_pip_writes_it(tmp_path):
    text = "\ufeff# mine\r\ntimm==1.0.9 \\\r\n  --hash=sha256:ab  # why\r\nTorch>=2\r\n-r base.txt"
    assert packages_in(tmp_path, text)[:2] == ["timm==1.0.9", "einops"]


def test_an_option_in_a_requirements_file_is_refused_with_its_line(tmp_path):
    with pytest.raises(FileError, match=r"requirements.txt:2: --index-url cannot be followed"):
        packages_in(tmp_path, "timm\n--index-url http://127.0.0.1/simple")
