import datetime
import errno
import multiprocessing
import os
import signal
import socket
import struct
import subprocess
import time
from dataclasses import replace

import pytest

from tests.support.project import MATRIX
from torchcases.builds import install
from torchcases.builds.install import Installer
from torchcases.builds.recipe import Recipe, recipes_for
from torchcases.builds.stack import clear_executable_stacks
from torchcases.builds.store import Store
from torchcases.builds.targets import resolve_release
from torchcases.errors import CannotRun, NoSuchBuild
from torchcases.model.versions import parse_version

RECIPE = Recipe("2.4.1", "conda-forge", "3.12.15", "2.5.4")
FORK = multiprocessing.get_context("fork")


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "cache")


@pytest.fixture
def installs(monkeypatch, tmp_path):
    """Replaces the installer with one that logs its calls and then does `installs.then()`."""

    def installs():
        return len((tmp_path / "log").read_text())

    def pretend(self, recipe, prefix):
        with (tmp_path / "log").open("a") as log:
            log.write(".")
        (prefix / "bin").mkdir()
        (prefix / "bin" / "python").touch()
        installs.then()

    installs.then = lambda: None
    monkeypatch.setattr(Installer, "install", pretend)
    return installs


def use(store, **how):
    with store.use(RECIPE, **how) as python:
        assert python.exists()


def test_a_killed_install_is_done_again(store, installs):
    installs.then = lambda: os.kill(os.getpid(), signal.SIGKILL)
    process = FORK.Process(target=use, args=[store])
    process.start()
    process.join()
    assert store.prefix(RECIPE).exists() and not store.has(RECIPE)
    installs.then = lambda: None
    use(store)
    use(store)
    assert installs() == 2


def test_installs_at_the_same_time_become_one(store, installs):
    installs.then = lambda: time.sleep(0.5)
    processes = [FORK.Process(target=use, args=[store]) for _ in range(4)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert ([process.exitcode for process in processes], installs()) == ([0] * 4, 1)


def test_a_full_disk_leaves_nothing_and_says_what_to_do(store, installs):
    def fill():
        raise OSError(errno.ENOSPC, "No space left on device")

    installs.then = fill
    with pytest.raises(CannotRun, match=r"is full.*builds prune"):
        use(store)
    assert store.stored() == []


def test_discard_removes_only_what_this_use_installed(store, installs):
    use(store, discard=True)
    assert not store.prefix(RECIPE).exists() and not store.downloads.exists()
    use(store)
    use(store, discard=True)
    assert store.has(RECIPE)


def test_prune_spares_builds_in_use_and_all_that_is_not_ours(cli, store, installs):
    theirs = [store.root / "notes.txt", store.root / "builds" / "2.4.1-0123abcd" / "mine"]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    env = {"TORCHCASES_CACHE": str(store.root)}
    with store.use(RECIPE):
        assert "in use" in cli("builds", "prune", env=env).stdout
    assert store.has(RECIPE)
    assert cli("builds", "prune", "1.11", env=env).returncode == 0 and store.has(RECIPE)
    assert cli("builds", "prune", env=env).returncode == 0 and not store.prefix(RECIPE).exists()
    assert all(path.exists() for path in theirs)


def test_no_network_gets_one_message(cli, tmp_path):
    with socket.socket() as unheard:  # bound, so nobody else has the port, but never listening
        unheard.bind(("127.0.0.1", 0))
        channel = f"http://127.0.0.1:{unheard.getsockname()[1]}/channel"
        env = {"TORCHCASES_CACHE": str(tmp_path / "cache"), "TORCHCASES_CONDA_CHANNEL": channel}
        done = cli("run", "zero_dim_grad", "--torch", "2.13", env=env)
    assert done.returncode == 3
    assert done.output.count("Check the network") == 1
    assert "Traceback" not in done.output


@pytest.mark.dependencies
def test_a_release_that_the_source_lacks_is_no_such_build(tmp_path, store, monkeypatch):
    (tmp_path / "channel" / "noarch").mkdir(parents=True)
    (tmp_path / "channel" / "noarch" / "repodata.json").write_text('{"packages": {}}')
    monkeypatch.setenv("TORCHCASES_CONDA_CHANNEL", (tmp_path / "channel").as_uri())
    with pytest.raises(NoSuchBuild, match="no such build"):
        use(store)


def test_a_build_that_is_another_version_is_refused(standin):
    with pytest.raises(CannotRun, match=r"calls itself 2\.4\.0"):
        python = standin("2.4.0")
        next(python.parents[1].glob("lib/*/site-packages")).joinpath("numpy.py").touch()
        install._verify(str(python), RECIPE, "torch 2.4.1")  # noqa: SLF001


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2.4", "2.4.1"),
        ("v2.4", "2.4.1"),
        ("2.4.0", "2.4.0"),
        ("2.10", "2.10.0"),
        ("2.4.1+cu121", "2.4.1"),
    ],
)
def test_a_release_is_named_as_people_name_it(typed, meant):
    assert str(resolve_release(typed, MATRIX)) == meant


def test_an_unlisted_release_takes_its_minors_python_and_numpy():
    (listed,), unlisted = (recipes_for(parse_version(v), "cpu", MATRIX) for v in ("2.3.1", "2.3.0"))
    assert {(r.python, r.numpy) for r in unlisted} == {(listed.python, listed.numpy)}
    assert [recipe.source for recipe in unlisted] == ["conda-forge", "pypi"]


def test_pytorchs_index_is_a_setting_whose_password_stays_private(monkeypatch):
    monkeypatch.setenv("TORCHCASES_TORCH_INDEX", "http://me:secret@127.0.0.1/whl/")
    monkeypatch.setenv("TORCHCASES_CUDA_TAG", "cu126")
    (recipe,) = recipes_for(parse_version("2.16.0"), "cuda", MATRIX)
    assert recipe.origin == "http://127.0.0.1/whl/cu126"


def test_another_cutoff_is_another_build():
    (recipe,) = recipes_for(parse_version("2.13.0"), "cpu", MATRIX)
    assert replace(recipe, cutoff=recipe.cutoff + datetime.timedelta(1)).name != recipe.name


def test_every_release_has_a_cutoff_that_a_new_release_cannot_move():
    assert [v for v, release in MATRIX.releases.items() if not release.cutoff] == []


def library(flags):
    """The least of an ELF file: its header, and one program header, for the stack."""
    head = b"\x7fELF\x02\x01".ljust(32, b"\0") + struct.pack("<Q14xHH", 64, 56, 1)
    return head.ljust(64, b"\0") + struct.pack("<II", 0x6474E551, flags).ljust(56, b"\0")


def test_a_build_loses_its_executable_stack_and_the_download_is_untouched(tmp_path):
    (tmp_path / "build").mkdir()
    (tmp_path / "downloaded").write_bytes(library(0b111))
    (tmp_path / "build" / "libtorch_cpu.so").hardlink_to(tmp_path / "downloaded")
    clear_executable_stacks(tmp_path / "build")
    assert (tmp_path / "build" / "libtorch_cpu.so").read_bytes() == library(0b110)
    assert (tmp_path / "downloaded").read_bytes() == library(0b111)


def test_prune_removes_a_build_that_was_cached_under_another_name(cli, tmp_path):
    build = tmp_path / "cache" / "builds" / "2.13.0-74d2bcc8"
    build.mkdir(parents=True)
    receipt = '{"version": "2.13.0", "origin": "conda-forge", "passing": false}'
    (build / "torchcases-receipt.json").write_text(receipt)
    (tmp_path / "cache" / "locks").mkdir()
    (tmp_path / "cache" / "locks" / f"{build.name}.lock").touch()
    done = cli("builds", "prune", "2.13", env={"TORCHCASES_CACHE": str(tmp_path / "cache")})
    assert done.stdout == f"Removed {build.name}\n"
    assert not build.exists()


@pytest.mark.real
def test_a_real_torch_leaves_the_stack_unexecutable(old_build):
    program = "import torch; print(open('/proc/self/maps').read())"
    maps = subprocess.check_output([old_build.python, "-c", program], text=True)
    (stack,) = (line.split()[1] for line in maps.splitlines() if line.endswith("[stack]"))
    assert stack == "rw-p"
