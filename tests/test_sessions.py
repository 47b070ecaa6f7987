"""The nox sessions, on a stand-in torch."""

import shutil

import pytest

from tests.conftest import ROOT
from tests.support.gpu import GARBAGE, HOPPER, NO_GPU, REFUSES, gru

pytestmark = pytest.mark.dependencies


@pytest.fixture
def nox(python_m, tmp_path):
    """A copy of the noxfile, so that its results land in the test's own folder."""
    for name in ("noxfile.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    return lambda *arguments, **how: python_m("nox", "--script-mode=none", *arguments, **how)


@pytest.mark.parametrize(
    ("session", "flags", "expected"),
    [("cases", [], False), ("cases-cuda", [], True), ("cases-cuda", ["--no-variants"], False)],
)
def test_which_sessions_ask_for_variants(nox, standin, tmp_path, session, flags, expected):
    gru(tmp_path, REFUSES)
    done = nox("-s", session, "--", "--cases=cases", f"--python={standin(card=HOPPER)}", *flags)
    assert ("--variants-if-any" in done.output and "--no-variants" not in flags) is expected


def test_a_session_with_variants_takes_cases_that_have_none(nox, standin, tmp_path):
    gru(tmp_path, REFUSES)
    done = nox("-s", "cases-cuda", "--", "--cases=cases", f"--python={standin(card=HOPPER)}")
    assert done.returncode == 0, done.output


def test_the_cuda_session_stops_at_once_without_a_gpu(nox):
    done = nox("-s", "cases-cuda", env=NO_GPU)
    assert done.returncode == 3
    assert done.output.count("no GPU") == 1


@pytest.mark.parametrize(
    ("arches", "repro", "code"),
    [(("sm_90",), REFUSES, 0), (("sm_90",), GARBAGE, 1), (("sm_50",), REFUSES, 3)],
)
def test_the_cuda_session_is_green_only_if_it_ran(nox, standin, tmp_path, arches, repro, code):
    gru(tmp_path, repro)
    python = standin(card=HOPPER, arches=arches)
    done = nox("-s", "cases-cuda", "--", "--cases", tmp_path / "cases", "--python", python, "-x")
    assert done.returncode == code, done.output
