"""Every command in the README, in a shell, on real builds.

The clone is cut down to one real case, one small question, one test and two releases, so that
this takes seconds. The README's other releases are replaced by those two.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.docs.test_pages import shell_lines, tokens
from tests.support.cases import write_case
from tests.support.gpu import NO_GPU
from tests.support.wheel_index import night

pytestmark = pytest.mark.real

README = ROOT / "README.md"
RELEASES = {" 2.4": " 1.11", " 2.16": " 2.13"}
# The MSE bug, which 1.11 has and 2.13 has not. With an argument it runs on both.
TRAIN = """\
import sys, torch

weight = torch.ones(2, requires_grad=True)
target = torch.zeros(2, dtype=torch.float32 if sys.argv[1:] else torch.float64)
torch.nn.functional.mse_loss(weight, target).backward()
"""
# The exit code of each command, and something that it prints.
EXPECTED = {
    "python train.py 2>&1 | torchcases explain": (0, "double_vs_float_backward"),
    "torchcases scan train.py --torch 2.4": (1, "train.py:5"),
    "torchcases diff 2.4 2.16": (0, "1 lost"),
    "torchcases scan train.py --torch 2.4 --to 2.16": (0, "Fixed by the move: 1 bug"),
    "torchcases compare --good 2.4 --bad 2.16 --steps 20 train.py -- config/small.py": (
        0,
        "The same on 1.11.0 and 2.13.0",
    ),
    "torchcases run --variants --python .venv/bin/python": (0, "variants: "),
    "torchcases hunt --good 2.4 --bad 2.16 -k linalg.det": (1, "regression raises-"),
    "nox -s cases-cpu": (0, "cases-cpu(1.11): success"),
    "nox -s cases-cuda": (3, "no GPU"),
    "torchcases reduce train.py --bad 2.4": (0, "mse_loss"),
    "torchcases sweep train.py": (0, "Found dtype Double"),
    "torchcases bisect train.py --good 2.4 --bad 2.16": (0, "first bad: 2.13.0"),
    "torchcases report --html site": (0, "index.html"),
    "torchcases run double_vs_float_backward --torch 1.11 --as-nightly": (1, "an old bug is back"),
}
INSTALLS = ["pip install nox && nox", "pip install nox && nox -s tests", "pip install ."]
NIGHTLY = "nox -s cases-nightly"


@pytest.fixture
def clone(tmp_path, old_build):
    clone = tmp_path / "clone"
    for name in ("src", "cases/double_vs_float_backward", "cases/catalogue"):
        shutil.copytree(ROOT / name, clone / name)
    (clone / "cases/catalogue/rulings.toml").unlink(missing_ok=True)  # it names other cases
    for name in ("README.md", "noxfile.py", "pyproject.toml", "cases/tags.txt"):
        shutil.copy(ROOT / name, clone / name)
    question = shutil.copytree(ROOT / "cases/every_value_and_gradient", clone / "cases/every_fft")
    (question / "variants.toml").write_text('from = ["fft"]')
    matrix = re.sub(r'(?m)^"(?!1\.11\.|2\.13\.).*\n', "", (ROOT / "matrix.toml").read_text())
    (clone / "matrix.toml").write_text(re.sub(r"(?m)^cuda = .*", 'cuda = ["2.13.0"]', matrix))
    (clone / "tests").mkdir()
    (clone / "tests/test_one.py").write_text("import torchcases\ndef test(): assert torchcases.run")
    (clone / "train.py").write_text(TRAIN)
    (clone / ".venv").symlink_to(Path(old_build.python).parents[1])
    return clone


def shell(command, folder, *first_on_path):
    for release, instead in RELEASES.items():
        command = command.replace(release, instead)
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PYTEST_", "NOX_"))
    }
    env["PATH"] = os.pathsep.join([*map(str, first_on_path), env["PATH"]])
    return subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=env | NO_GPU,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_no_command_of_the_readme_goes_untested():
    spans = [token.content for token in tokens(README) if token.type == "code_inline"]
    inline = {span for span in spans if re.match(r"(torchcases|nox|pipx?|python|uvx?) ", span)}
    lines = {line.partition("#")[0].strip() for line in shell_lines(README)}
    assert inline | lines == {*INSTALLS, *EXPECTED, NIGHTLY}


@pytest.mark.slow
def test_a_new_user_can_install_it_and_run_each_command(clone, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    programs = tmp_path / "env/bin"
    for command in INSTALLS:
        done = shell(command, clone, programs)
        assert done.returncode == 0, done.stdout
    # `python` is the user's own, with a torch in it.
    (tmp_path / "own").mkdir()
    (tmp_path / "own/python").symlink_to(clone / ".venv/bin/python")
    for command, (code, words) in EXPECTED.items():
        # Online, bisect would install the releases between the two.
        offline = "UV_OFFLINE=1 UV_NO_CACHE=1 " if " bisect " in command else ""
        done = shell(offline + command, clone, tmp_path / "own", programs)
        assert done.returncode == code, done.stdout
        assert words in done.stdout


def test_the_nightly_session_runs_tonights_build(clone, index):
    """The index is on loopback, and its stand-in torch can run only a stand-in case."""
    shutil.rmtree(clone / "cases")
    write_case(clone / "cases", "ones")
    index.publish(night(0))
    done = shell(f"{NIGHTLY} --script-mode=none -- ones", clone, Path(sys.executable).parent)
    assert done.returncode == 0, done.stdout
    assert night(0) in done.stdout


def test_the_nightly_session_does_not_pass_without_its_hunts(clone, index):
    """This clone has no subjects to draw."""
    shutil.rmtree(clone / "cases")
    write_case(clone / "cases", "ones")
    (clone / "cases/catalogue/apis").mkdir(parents=True)
    index.publish(night(0))
    done = shell(f"{NIGHTLY} --script-mode=none", clone, Path(sys.executable).parent)
    assert done.stdout.count("torchcases hunt --good latest --bad nightly --device cpu") == 2
    assert done.returncode == 3
