"""How `torchcases run` makes sure of a verdict."""

import pytest

from tests.support.cases import FAILS_IN_A_FORK, write_case


def counting(tmp_path, test):
    """A script that passes when `test` holds for n, the number of its earlier runs."""
    log = str(tmp_path / "runs")
    count = f"with open({log!r}, 'a') as f:\n    n = f.tell()\n    f.write('.')"
    return f"import torch\n{count}\nassert {test}"


def test_fresh_runs_that_disagree_are_flaky(run, cases, tmp_path):
    write_case(cases, "one", repro=counting(tmp_path, "n % 2"))
    assert run().results["one", "repro"].verdict == "flaky"


def test_a_wrong_result_that_is_seen_once_is_flaky(run, cases, tmp_path):
    write_case(cases, "one", repro=counting(tmp_path, "n > 0"))
    done = run()
    assert done.results["one", "repro"].verdict == "flaky"
    assert done.returncode == 1


def test_fresh_runs_overrule_what_only_forks_show_with_a_note(run, cases):
    write_case(cases, "one", repro=FAILS_IN_A_FORK)
    done = run()
    assert done.returncode == 0
    assert "fresh interpreters do not" in done.stdout


ERRATIC = """
    [[cpu]]
    since = "1.0.1"
    outcome = ["wrong", "ok"]
    bug = true

    [[cpu]]
    since = "2.0.0"
    outcome = "ok"
"""


@pytest.mark.parametrize(
    "passes", ["n < 3", "n % 2", "n > 0"], ids=["hides at first", "comes and goes", "shows once"]
)
def test_an_erratic_old_bug_is_a_regression_despite_lucky_runs(run, cases, tmp_path, passes):
    write_case(cases, "one", repro=counting(tmp_path, passes), timeline=ERRATIC)
    result = run("--as-nightly").results["one", "repro"]
    assert (result.verdict, result.reason) == ("regression", "an old bug is back")


GUARDED = "import os, torch\nassert 'MALLOC_CHECK_' not in os.environ\n"


def test_an_erratic_old_bug_that_hides_is_found_on_another_heap(run, cases):
    write_case(cases, "one", repro=GUARDED, timeline=ERRATIC)
    result = run("--as-nightly").results["one", "repro"]
    assert result.verdict == "regression"
    assert "MALLOC_CHECK_=3" in result.note


@pytest.mark.parametrize(
    "scripts",
    [
        {"repro": GUARDED, "fixed": GUARDED},
        {"repro": "import os, torch\nif 'MALLOC_CHECK_' in os.environ:\n    os.abort()\n"},
    ],
    ids=["it breaks the fix too", "it is not the old bug"],
)
def test_trouble_from_the_allocator_is_no_regression(run, cases, scripts):
    write_case(cases, "one", timeline=ERRATIC, **scripts)
    assert run("--as-nightly").returncode == 0


def test_other_heaps_leave_the_users_variables_alone(run, cases):
    repro = "import os, torch\nassert os.environ['MALLOC_PERTURB_'] == '7'"
    write_case(cases, "one", repro=repro, timeline=ERRATIC)
    assert run("--as-nightly", "--env", "MALLOC_PERTURB_=7").returncode == 0


def test_a_measured_release_is_not_searched_for_an_erratic_bug(run, cases, tmp_path):
    write_case(cases, "one", repro=counting(tmp_path, "True"), timeline=ERRATIC)
    assert (run().returncode, (tmp_path / "runs").read_text()) == (0, ".")


def test_repeat_exposes_a_script_that_depends_on_the_hash_seed(run, cases):
    write_case(cases, "one", repro="import torch\nassert hash('seed') % 2")
    done = run("--repeat", "24", "-k", "repro")
    assert (done.returncode, done.results["one", "repro"].verdict) == (1, "flaky")
