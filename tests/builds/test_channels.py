import base64
import json
import socket
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.support.cases import write_case
from tests.support.project import MATRIX
from tests.support.wheel_index import NEXT, day, night, standin_files, wheel
from torchcases.builds.nightly import KEPT, channel_target
from torchcases.builds.store import Store
from torchcases.errors import CannotRun, NoSuchBuild, UsageError

BROKEN = "def ones(size, device='cpu'):\n    return Tensor([0])"


@pytest.fixture
def run(cli, cases):
    return lambda word="nightly": cli("run", "--cases", cases, "--torch", word, "--json", "r.json")


def chosen(word, device="cpu"):
    return str(channel_target(word, device, MATRIX).offer.version)


def install(word):
    with channel_target(word, "cpu", MATRIX).acquire() as build:
        return build.python


@pytest.mark.dependencies
def test_the_newest_nightly_runs_fresh_and_is_named_by_date_for_a_rerun(index, run, tmp_path):
    index.publish(night(2))
    index.publish(night(1), BROKEN)
    index.publish(NEXT)  # a release outranks its nightlies for an installer
    done = run()
    assert done.returncode == 1, done.output
    assert f"--torch {night(1)}" in done.stdout
    (ran,) = json.loads((tmp_path / "r.json").read_text())["runs"]
    assert (ran["label"], ran["build"]["version"]) == ("nightly", f"{night(1)}+cpu")
    assert ran["build"]["origin"] == f"{index.url}/whl/nightly/cpu"
    assert run(f"nightly-{day(2)}").returncode == 0
    (ran,) = json.loads((tmp_path / "r.json").read_text())["runs"]
    assert [result["fresh"] for result in ran["results"]] == [True, True]


def test_recording_a_regression_by_its_night_turns_the_nightly_green(index, cli, tmp_path):
    cases = write_case(tmp_path / "triaged", "zeros", fixed="import torch\n").parent
    index.publish(night(2))
    index.publish(night(1), BROKEN)
    record = "record", "zeros", "--cases", cases, "--torch", night(1)
    assert cli(*record).returncode != 0
    done = cli(*record, "--accept-regression")
    assert done.returncode == 0, done.output
    both = cli("run", "--cases", cases, "--torch", "nightly", "--torch", night(2))
    assert both.returncode == 0, both.output
    assert f"torch {night(1)}+cpu on cpu: 1 as-expected, 1 known-bug" in both.stdout
    assert f"torch {night(2)}+cpu on cpu: 2 as-expected" in both.stdout


def stale(index):
    index.publish(night(4))


def only_stable(index):
    index.publish("2.16.0")


def dropped_connection(index):
    index.cut_off.add(index.publish(night(0)))


def short_file(index):
    path = index.publish(night(0))
    index.files[path] = index.files[path][:900]


def stable_in_disguise(index):
    index.publish(night(0), files=standin_files("2.16.0"))


def no_import(index):
    index.publish(night(0), "raise ImportError('libgomp is missing')")


def other_platform(index):
    index.publish(night(0), tag="cp312-cp312-win_amd64")


def no_such_folder(index):
    index.publish(night(0), folder="nightly/cu999")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (stale, "the nightly index is stale"),
        (only_stable, "offers no nightly build: its newest torch is 2.16.0"),
        (dropped_connection, "the download is truncated or damaged"),
        (short_file, "the download is truncated or damaged"),
        (stable_in_disguise, "calls itself 2.16.0, which is not a nightly"),
        (no_import, "does not import: ImportError: libgomp is missing"),
        (other_platform, "no nightly wheel for this platform"),
        (no_such_folder, "the index answers HTTP 403"),
    ],
)
def test_a_bad_index_exits_3_with_the_cause(index, run, tmp_path, fault, cause):
    fault(index)
    done = run()
    assert done.returncode == 3, done.output
    assert cause in done.output
    assert cause in json.loads((tmp_path / "r.json").read_text())["runs"][0]["error"]
    assert Store().stored() == []


@pytest.mark.dependencies
def test_an_unreachable_index_exits_3_though_a_nightly_is_in_the_cache(index, run, monkeypatch):
    index.publish(night(0))
    install("nightly")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}/whl/nightly"
        monkeypatch.setenv("TORCHCASES_NIGHTLY_INDEX", f"http://me:secret@{address}")
        done = run()
    assert done.returncode == 3
    assert f"cannot reach the index at http://{address}/cpu/torch/" in done.output
    assert "secret" not in done.output


def test_a_nightly_that_hangs_on_import_is_given_up(index, monkeypatch):
    monkeypatch.setattr("torchcases.builds.install._IMPORT_LIMIT", 0.5)
    index.publish(night(0), "import signal; signal.pause()")
    with pytest.raises(CannotRun, match="hangs on import"):
        install("nightly")


def test_the_age_limit_is_a_setting_and_spares_a_dated_nightly(index, monkeypatch):
    index.publish(night(5))
    assert chosen(night(5)) == chosen(f"nightly-{day(5):%Y%m%d}") == night(5)
    with pytest.raises(CannotRun, match="days old, and the limit is 3"):
        chosen("nightly")
    monkeypatch.setenv("TORCHCASES_NIGHTLY_MAX_AGE", "7")
    assert chosen("nightly") == night(5)


def test_a_missing_night_names_the_nearest(index):
    index.publish(night(9))
    index.publish(night(3))
    with pytest.raises(NoSuchBuild, match=f"the nearest is {night(3)}"):
        chosen(f"nightly-{day(4)}")
    with pytest.raises(NoSuchBuild, match=r"has no nightly 2\.3\.0"):
        chosen(f"2.3.0.dev{day(3):%Y%m%d}")


def test_cuda_takes_the_wheels_of_its_tag_alone(index, monkeypatch):
    monkeypatch.setenv("TORCHCASES_CUDA_TAG", "cu999")
    index.publish(night(0))
    index.publish(f"{night(0)}+cpu", folder="nightly/cu999")
    index.publish(night(1), folder="nightly/cu999")
    assert chosen("nightly", "cuda") == night(1)


def test_a_python_that_the_index_dropped_does_not_hold_the_nightly_back(index, monkeypatch):
    monkeypatch.delenv("TORCHCASES_NIGHTLY_PYTHON")
    index.publish(night(1), tag="py311-none-any")
    index.publish(night(0), tag="cp313-none-any")
    offer = channel_target("nightly", "cpu", MATRIX).offer
    assert (str(offer.version), offer.recipe.python[:5]) == (night(0), "3.13.")


def test_a_mirror_gets_its_credentials_and_results_do_not(index, run, tmp_path, monkeypatch):
    index.authorization = "Basic " + base64.b64encode(b"me:secret").decode()
    index.publish(night(0))
    mirror = index.url.replace("://", "://me:secret@")
    monkeypatch.setenv("TORCHCASES_NIGHTLY_INDEX", f"{mirror}/whl/nightly/cpu/")
    done = run()
    assert done.returncode == 0, done.output
    assert "secret" not in done.output + (tmp_path / "r.json").read_text()


def test_a_candidate_that_is_replaced_under_its_name_is_installed_again(index, run):
    index.publish(NEXT, folder="test/cpu")
    assert run("rc").returncode == 0
    assert "Installing" not in run("rc").output
    index.publish(NEXT, BROKEN, folder="test/cpu")
    assert run("rc").returncode == 1


def test_a_candidate_that_has_been_released_is_none(index):
    index.publish("2.16.0", folder="test/cpu")
    with pytest.raises(NoSuchBuild, match="no release candidate now"):
        chosen("rc")


def test_old_nightlies_do_not_pile_up_but_one_in_use_stays(index, cli):
    for age in range(6):
        index.publish(night(age), f"PADDING = {'x' * 500_000!r}")
    with channel_target(night(5), "cpu", MATRIX).acquire() as held:
        for age in range(4, -1, -1):
            install(night(age))
        assert held.python.exists()
    store = Store()
    assert {each.version for each in store.stored()} == set(map(night, (5, *range(KEPT))))
    assert not [path for path in store.downloads.rglob("*") if path.lstat().st_size > 400_000]
    assert cli("builds", "prune", f"nightly-{day(5)}").stdout.count("Removed") == 1
    assert cli("builds", "prune", "rc").stdout == "No build to remove\n"
    assert cli("builds", "prune", "nightly").stdout.count("Removed") == KEPT


@pytest.mark.parametrize(
    ("word", "setting", "value"),
    [
        ("nightly", "TORCHCASES_NIGHTLY_INDEX", "whl/nightly"),
        ("rc", "TORCHCASES_RC_INDEX", "http://127.0.0.1:port/whl"),
        ("nightly", "TORCHCASES_NIGHTLY_MAX_AGE", "a week"),
        ("nightly", "TORCHCASES_NIGHTLY_PYTHON", f"{sys.executable}-none"),
    ],
)
def test_a_bad_setting_is_named(index, monkeypatch, word, setting, value):
    monkeypatch.setenv(setting, value)
    with pytest.raises(UsageError, match=setting):
        channel_target(word, "cpu", MATRIX)


@pytest.mark.parametrize("word", ["nightly-2026-13-01", "nightly-", "2.17.0.dev3"])
def test_a_bad_date_is_refused(index, word):
    with pytest.raises(UsageError, match="does not name a night"):
        channel_target(word, "cpu", MATRIX)


def test_nox_skips_cuda_visibly_beside_the_cpu_and_fails_on_it_alone(
    index, python_m, cases, tmp_path
):
    (tmp_path / "src").symlink_to(ROOT / "src")
    for name in ("noxfile.py", "pyproject.toml"):
        (tmp_path / name).write_text((ROOT / name).read_text())

    def nox(session):
        flags = ["--script-mode", "none", "-s", session, "--", "--cases", cases]
        return python_m("nox", *flags, env={"CUDA_VISIBLE_DEVICES": ""})

    index.publish(night(5))
    assert nox("cases-nightly").returncode == 3
    index.publish(night(0))
    done = nox("cases-nightly")
    assert done.returncode == 0, done.output
    assert "cases-nightly(cuda) skipped: CUDA was not tested" in done.output
    assert nox("cases-nightly(cuda)").returncode == 3


@pytest.mark.dependencies
def test_only_torch_is_a_prerelease_in_a_nightly(index):
    for version in ("1.14.0", "1.15.0rc3"):
        files = {"sympy.py": f"print({version!r})"}
        index.files[f"/whl/nightly/cpu/sympy-{version}-py3-none-any.whl"] = wheel(
            "sympy", version, files
        )
    index.publish(night(1), requires="sympy>=1.13")
    assert subprocess.check_output([install("nightly"), "-m", "sympy"], text=True) == "1.14.0\n"


def test_a_dependency_that_the_index_lacks_is_called_that(index):
    index.publish(night(1), requires="brand-new")
    with pytest.raises(CannotRun, match="lacks a dependency"):
        install("nightly")
