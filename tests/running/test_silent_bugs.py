import pytest

from tests.support.cases import write_case
from tests.support.timelines import result, run_of, timeline
from torchcases import load_case
from torchcases.running.silent_bugs import list_silent_bugs

WRONG = "import torch\nassert torch.ones(1)[0] == 2\n"


@pytest.fixture
def listing(tmp_path):
    def run(entries, version, outcome="wrong", verdict="known-bug", device="cpu"):
        case = load_case(write_case(tmp_path, "a", timeline=timeline(entries)))
        seen = result("a", outcome, verdict)
        return list_silent_bugs(run_of(version, seen, device=device), [case])

    return run


@pytest.mark.parametrize(
    ("entries", "version", "said"),
    [
        ("1.0.1 silent-bug, 2.6.0 ok", "2.4.1+cpu", "fixed in 2.6.0"),
        ("1.0.1 silent-bug, 2.5.1 loud-bug, 2.6.0 error", "2.4.1", "fixed in 2.6.0"),
        ("1.0.1 ok, 2.4.1 silent-bug, 2.6.0 ok", "2.4.0", "fixed in 2.6.0"),
        ("1.0.1 ok, 2.1.2 silent-bug, 2.6.0 ok", "2.0.1", "fixed in 2.6.0"),
        ("1.0.1 silent-bug, 2.6.0 ok, 2.8.0 silent-bug", "2.4.1", "fixed in 2.6.0, back in 2.8.0"),
        ("1.0.1 silent-bug", "2.4.1", "no release is known to fix it"),
    ],
)
def test_names_the_release_that_fixes_each(listing, entries, version, said):
    assert f"a: {said}\n" in listing(entries, version)


def test_a_bug_that_is_back_is_not_promised_its_old_fix(listing):
    text = listing("1.0.1 silent-bug, 2.0.0 ok", "2.4.1", verdict="regression")
    assert "showed 1 of" in text
    assert "no fix is known" in text


def test_what_was_seen_counts_and_not_the_version(listing):
    assert "showed none of the 1 known" in listing("1.0.1 silent-bug", "2.4.1", "ok", "resolved")


def test_a_wrong_result_that_is_not_torchs_fault_is_left_out(listing):
    assert "none" in listing("1.0.1 silent-bug, 2.0.0 pitfall", "2.4.1", verdict="as-expected")


def test_gives_no_all_clear_for_what_was_skipped(listing):
    assert listing("1.0.1 silent-bug", "2.4.1", None, "skipped") == ""


def test_a_fix_on_the_cpu_is_not_claimed_for_cuda(listing):
    text = listing("1.0.1 silent-bug, 2.6.0 ok", "2.4.1", device="cuda")
    assert "fixed in 2.6.0 on the CPU; not measured on cuda" in text


def test_run_on_ones_own_torch_ends_with_the_list(cli, standin, tmp_path):
    root = tmp_path / "cases"
    write_case(root, "has_it", repro=WRONG, timeline=timeline("1.0.1 silent-bug, 2.14.1 ok"))
    write_case(root, "had_it", timeline=timeline("1.0.1 silent-bug, 2.0.0 ok"))
    write_case(root, "will_have_it", timeline=timeline("2.15.0 silent-bug"))
    done = cli("run", "--cases", root, "--python", standin("2.13.0"))
    assert done.returncode == 0
    assert done.stdout.splitlines()[-5:] == [
        "Your torch 2.13.0 on cpu showed 1 of the 2 known silent bugs tried:",
        "  Something goes wrong",
        "    has_it: fixed in 2.14.1",
        "`torchcases show NAME` gives a bug's trigger and its workaround.",
        "1 more could not be tried on this build.",
    ]
