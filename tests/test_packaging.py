import subprocess
import sys
import tomllib
import zipfile

import nox
import pytest

from tests.conftest import ROOT


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    """Variables that put a built and unpacked wheel in place of the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = folder.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(folder / "site")
    return {"PYTHONPATH": str(folder / "site")}


def test_the_wheel_carries_the_cases_and_the_matrix(python_m, env):
    assert "1.6.0" in python_m("torchcases", "show", "gru_dtype_gpu", env=env).stdout
    listed = python_m("torchcases", "list", env=env).stdout.splitlines()
    assert len(listed) == len(list(ROOT.glob("cases/*/case.toml")))
    # Only an installed copy refuses this, which shows that the wheel is what ran.
    assert "--cases DIR" in python_m("torchcases", "new", "one", env=env).stderr


@pytest.mark.real
def test_the_wheel_runs_a_case_from_python_without_pytest(python_m, env, new_build, tmp_path):
    (tmp_path / "program.py").write_text(f"""\
import sys
sys.modules["pytest"] = None
import torchcases
results = torchcases.run(["zero_dim_grad"], python=[{str(new_build.python)!r}])
assert [r.verdict for r in results.runs[0].results] == ["as-expected"] * 2
print(torchcases.__file__)
""")
    done = python_m("program", env=env)
    assert done.stdout.startswith(env["PYTHONPATH"]), done.output


def test_the_matrix_comes_from_the_checkout_that_the_cases_come_from(cli, env, tmp_path):
    (tmp_path / "src" / "torchcases").mkdir(parents=True)
    added = '"9.0.0" = { source = "pypi", python = "3.12.15", numpy = "2.5.4" }\n'
    (tmp_path / "matrix.toml").write_text((ROOT / "matrix.toml").read_text() + added)
    assert "9.0.0" in cli("builds", "list", env=env).stdout


@pytest.mark.real
@pytest.mark.dependencies
def test_a_checkout_runs_with_only_pytest_and_packaging(python_m, new_build, tmp_path):
    absent = ["jinja2", "nox", "platformdirs", "rattler", "rich", "tenacity", "tomlkit", "torch"]
    absent += ["uv", "xdist"]
    hide = f"import sys\nsys.modules.update(dict.fromkeys({absent}))\n"
    (tmp_path / "sitecustomize.py").write_text(hide)
    env = {"PYTHONPATH": str(tmp_path), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = python_m(
        "pytest", "cases/gru_dtype_gpu", "--python", new_build.python, env=env, cwd=ROOT
    )
    assert done.returncode == 0, done.output
    assert "2 passed" in done.stdout


def test_the_noxfile_asks_for_what_the_package_does():
    package = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    script = nox.project.load_toml(ROOT / "noxfile.py")["dependencies"]
    assert [each for each in script if not each.startswith("nox")] == package
