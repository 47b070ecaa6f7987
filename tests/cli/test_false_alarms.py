"""Ways in which a sound torch could be blamed."""

import pytest

from tests.support.cases import FAILS, write_case
from tests.support.timelines import timeline

NUMPY = "import numpy\nimport torch\n"


def test_without_numpy_the_cases_that_need_it_are_skipped_and_counted(run, cases):
    write_case(cases, "plain")
    write_case(cases, "imports", repro=NUMPY)
    write_case(cases, "converts", fixed="import torch\ntorch.ones(1).numpy()")
    done = run()
    assert done.returncode == 0
    assert "4 scripts skipped, since this build has no working numpy" in done.stdout


def test_with_numpy_they_run(cli, cases, standin):
    write_case(cases, "imports", repro=NUMPY)
    assert "2 as-expected" in cli("run", "--cases", cases, "--python", standin(numpy=True)).stdout


@pytest.mark.parametrize(
    ("version", "verdict"),
    [
        ("2.6.0a0+git1234567", "1 known-bug"),
        ("2.6.0a0+df5bbc09d1.nv24.12", "1 known-bug"),
        ("2.6.0.dev20241101+cpu", "1 known-bug"),
        ("2.6.0", "1 regression"),
        ("2.7.0a0+git1234567", "1 regression"),
    ],
)
def test_a_build_from_the_middle_of_a_cycle_may_lack_its_fixes(
    cli, cases, standin, version, verdict
):
    write_case(cases, "one", repro=FAILS, timeline=timeline("2.4.1 silent-bug, 2.6.0 ok"))
    assert verdict in cli("run", "--cases", cases, "--python", standin(version)).stdout


def warns(*texts):
    return "import torch, warnings\n" + "".join(f"warnings.warn({text!r})\n" for text in texts)


@pytest.mark.parametrize(
    ("repro", "verdict"),
    [
        (warns("noise", "it is deprecated"), "as-expected"),
        (warns("noise", "this will be removed"), "reworded"),
        (warns("noise"), "regression"),
        (warns(), "regression"),
    ],
)
def test_a_warning_in_other_words_passes_but_an_unrelated_one_does_not(run, cases, repro, verdict):
    write_case(cases, "one", repro=repro, fixed=warns("noise"), timeline=timeline("1.0.1 warns"))
    assert run().results["one", "repro"].verdict == verdict


def test_a_script_in_latin_1_runs_as_it_does_in_python(run, cases):
    folder = write_case(cases, "one")
    text = "# -*- coding: latin-1 -*-\nimport torch\nassert ord('é') == 0xE9\n"
    (folder / "repro.py").write_bytes(text.encode("latin-1"))
    assert run().returncode == 0


@pytest.mark.parametrize("flags", [[], ["--fresh"]])
def test_a_cases_own_threads_win_in_a_fork_and_fresh_alike(run, cases, flags):
    check = "import torch\nassert torch.get_num_threads() == {}"
    write_case(cases, "insists", repro=check.format(1), top="threads = 1")
    write_case(cases, "follows", repro=check.format(4))
    done = run("--env", "OMP_NUM_THREADS=4", *flags)
    assert [(r.verdict, r.note) for r in done.results.values()] == [("as-expected", "")] * 4
