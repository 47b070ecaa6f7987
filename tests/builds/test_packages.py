"""A suite's packages over a build."""

import subprocess

import pytest
from packaging import tags

from tests.support.loopback import serve
from tests.support.standin import make_interpreter, torch_files
from tests.support.suites import publish, write_project, write_suite
from torchcases.builds.build import Build
from torchcases.builds.packages import with_packages
from torchcases.builds.resolve import IndexFailure
from torchcases.builds.store import Store
from torchcases.cli import main
from torchcases.errors import CannotRun
from torchcases.model.suite import suite_around


def installed(name, version, requires=""):
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}"
    return {f"{name}-{version}.dist-info/METADATA": metadata}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    files = torch_files("1.11.0.post2") | {"numpy/__init__.py": "", "sympy.py": ""}
    files |= installed("torch", "1.11.0.post2", "Requires-Dist: sympy<2")
    files |= installed("numpy", "1.26.4") | installed("sympy", "1.5")
    python = make_interpreter(tmp_path_factory.mktemp("build"), files)
    return Build(python, "conda-forge", managed=True)


@pytest.fixture
def over(index, build, tmp_path):
    """over(*packages) gives the build with those packages."""

    def install(*packages):
        write_suite(tmp_path, *packages)
        with with_packages(build, suite_around(tmp_path), None, discard=False) as layered:
            return layered

    return install


def test_versions_are_chosen_to_fit_the_build_which_stays_as_it_is(index, build, over):
    publish(index, "vision", "1", "torch==1.11.0")
    publish(index, "vision", "2", "torch==2.13.0")
    publish(index, "frames", "1", "numpy")
    publish(index, "frames", "2", "numpy>=2")
    publish(index, "algebra", "1", "sympy")
    publish(index, "algebra", "2", "sympy>=2")
    for name, version in (("torch", "2.13.0"), *(("sympy", v) for v in ("1.5", "1.9", "2"))):
        publish(index, name, version)
    home = build.python.parents[1]
    before = set(home.rglob("*"))
    layered = over("vision", "frames", "algebra")
    assert layered.packages == ("algebra==1", "frames==1", "vision==1")
    assert set(home.rglob("*")) == before
    where = [layered.python, "-Bc", "import vision, torch; print(torch.__file__)"]
    assert subprocess.check_output(where, text=True).startswith(str(home))

    index.files.clear()
    assert over("vision", "frames", "algebra") == layered  # without asking the index


@pytest.mark.dependencies
def test_a_missing_version_is_named_and_asked_for_again(index, over, capsys):
    publish(index, "plain", "1")
    publish(index, "late", "1", "torch>=2")
    layered = over("late", "plain")
    assert layered.packages == ("plain==1",)
    assert layered.lacking[0].startswith("late has no version for torch 1.11.0: ")
    assert "torch>=2" in layered.lacking[0]

    publish(index, "late", "2", "torch")
    assert over("late", "plain").packages == ("late==2", "plain==1")
    assert len(Store().stored()) == 1
    main(["builds", "prune", "packages"])
    assert Store().stored() == []


def test_another_numpy_is_never_installed_and_then_nothing_may_run(over):
    layered = over("numpy>=2")
    assert layered.packages == ()
    assert layered.has_wrong_version


@pytest.mark.dependencies
@pytest.mark.parametrize("status", [200, 401, 403, 404, 503])
def test_an_index_that_gives_no_list_is_an_error(over, monkeypatch, status):
    with serve(lambda _: (status, b"<p>Back soon", {"Content-Type": "text/html"})) as url:
        monkeypatch.setenv("UV_DEFAULT_INDEX", url.replace("://", "://me:hunter22@"))
        with pytest.raises(IndexFailure) as caught:
            over("plain")
    assert "hunter22" not in str(caught.value)


def test_a_damaged_wheel_is_an_error(index, over):
    index.files["/simple/plain-1-py3-none-any.whl"] = b"<p>Back soon"
    with pytest.raises(CannotRun):
        over("plain")


def test_a_torch_under_another_name_is_refused(index, over):
    publish(index, "impostor", "1", files=torch_files("2.13.0"))
    with pytest.raises(CannotRun, match="brings a torch of its own"):
        over("impostor")
    assert Store().stored() == []


def test_a_project_with_compiled_code_is_refused(over, tmp_path):
    write_project(tmp_path, "", tag=str(next(tags.sys_tags())))
    with pytest.raises(CannotRun, match="ours has compiled code"):
        over(".")
