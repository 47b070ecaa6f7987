import json
import re

import pytest

from tests.support.cases import write_case
from tests.support.timelines import timeline
from torchcases.cli import main

CASES = {
    "a_crash_comes": "1.0.1 ok, 2.6.0 loud-bug",
    "a_crash_goes": "1.0.1 loud-bug, 2.6.0 error",
    "a_warning_comes": "1.0.1 ok, 2.6.0 warns",
    "comes_and_goes": "1.0.1 ok, 2.5.1 silent-bug, 2.7.1 ok",
    "crash_turns_silent": "1.0.1 loud-bug, 2.6.0 silent-bug",
    "default_changes": "1.0.1 ok, 2.6.0 pitfall",
    "new_and_sound": "2.6.0 error",
    "new_and_wrong": "2.6.0 silent-bug",
    "other_words": "1.0.1 error, 2.6.0 reworded",
    "silent_goes": "1.0.1 silent-bug, 2.6.0 ok",
    "wrong_comes": "1.0.1 ok, 2.5.1 silent-bug, 2.13.0 ok",
    "wrong_stays": "1.0.1 silent-bug",
}


@pytest.fixture
def root(tmp_path):
    for name, text in CASES.items():
        write_case(tmp_path, name, timeline=timeline(text), repro="x = 1\n", fixed="x = 2\n")
    write_case(tmp_path, "removed", timeline=timeline("1.0.1 silent-bug"), top='until = "2.7.1"')
    return tmp_path


@pytest.fixture
def diff(root, capsys):
    def run(*arguments, code=0):
        assert main(["diff", *arguments, "--cases", str(root)]) == code
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in arguments else out + err

    return run


def test_sorts_changes_into_kinds_with_the_silent_ones_first(diff):
    changes = diff("2.4", "2.8", "--json")["changes"]
    assert [(c["case"], c["change"], c["silent"], c["fixed_in"]) for c in changes] == [
        ("crash_turns_silent", "gained", True, None),
        ("new_and_wrong", "gained", True, None),
        ("wrong_comes", "gained", True, "2.13.0"),
        ("default_changes", "changed", True, None),
        ("silent_goes", "lost", True, "2.6.0"),
        ("a_crash_comes", "gained", False, None),
        ("a_warning_comes", "changed", False, None),
        ("removed", "changed", False, None),
        ("a_crash_goes", "lost", False, "2.6.0"),
        ("other_words", "reworded", False, None),
    ]


def test_going_back_swaps_gains_and_losses(diff):
    changes = {c["case"]: c["change"] for c in diff("2.8", "2.4", "--json")["changes"]}
    assert (changes["wrong_comes"], changes["silent_goes"]) == ("lost", "gained")


def test_text_gives_the_fixing_release_and_the_workaround(diff):
    text = diff("v2.4.1+cu121", "2.8")
    assert "4 bugs gained, 2 lost and 3 other changes, among 13 cases" in text
    assert text.index("Silent bugs that you gain (3)") < text.index("Other bugs that you gain (1)")
    block = next(part for part in text.split("\n\n") if "[wrong_comes]" in part)
    assert "wrong result; fixed in 2.13.0" in block
    assert block.endswith("- x = 1\n    + x = 2")
    assert "not measured" not in text


def test_an_intended_change_is_not_called_wrong(diff, root):
    entries = timeline("1.0.1 ok, 2.6.0 pitfall")
    write_case(root, "new_rounding", timeline=entries, kind="behaviour-change")
    block = next(part for part in diff("2.4", "2.8").split("\n\n") if "[new_rounding]" in part)
    assert "different result" in block


def test_an_unlisted_release_is_said_to_have_a_stand_in(diff):
    answer = diff("2.4.0", "latest", "--json")
    assert answer["notes"][0].startswith("2.4.0 was not measured, so 2.4.1 stands in")
    assert answer["changes"] == diff("2.4", "latest", "--json")["changes"]


def test_two_patches_of_one_release_get_no_all_clear(diff):
    assert "a change between them cannot show" in diff("2.4.0", "2.4.1")


def test_a_measured_patch_release_answers_for_itself(diff, root):
    entries = timeline("1.0.1 ok, 2.1.0 silent-bug, 2.1.1 ok")
    write_case(root, "short_lived", timeline=entries, top='also_measured = ["2.1.0", "2.1.1"]')
    answer = diff("2.1.0", "2.1.1", "--json")
    changes = [(c["case"], c["change"], c["fixed_in"]) for c in answer["changes"]]
    assert changes == [("short_lived", "lost", "2.1.1")]
    assert "short_lived" not in answer["unmeasured"][0]["cases"]
    assert "2.1.0 was not measured for 11 of them" in answer["notes"][0]


def test_the_cases_that_changed_around_an_unmeasured_release_are_named(diff):
    (gap,) = diff("2.5.0", "2.5.1", "--json")["unmeasured"]
    assert gap["doubtful"] == ["comes_and_goes", "wrong_comes"]
    assert "comes_and_goes, wrong_comes" in diff("2.5.0", "2.5.1")
    assert "wrong result (measured on 2.5.1)" in diff("2.4", "2.5.0")


def test_a_workaround_that_fails_on_the_new_release_is_flagged(diff, root):
    broken = 'fixed = { outcome = "crash", link = "https://example.org/fix" }\n'
    write_case(root, "no_way_out", timeline=timeline("1.0.1 ok, 2.6.0 silent-bug") + broken)
    assert "the workaround fails there too: https://example.org/fix" in diff("2.4", "2.8")


def test_cuda_borrows_no_bug_from_the_cpu(diff, root):
    assert "nothing was compared" in diff("2.4", "2.8", "--device", "cuda", code=3)
    write_case(root, "on_gpu", timeline=timeline("1.6.0 reported-ok, 2.6.0 reported-bug", "cuda"))
    text = diff("2.4", "2.8", "--device", "cuda")
    assert "1 bug gained, 0 lost and 0 other changes, among 1 case." in text
    assert "wrong result (reported, not measured)" in text


def test_cuda_borrows_what_torch_means_to_do(diff, root):
    write_case(root, "gone", timeline=timeline("1.0.1 ok, 2.6.0 error"), kind="behaviour-change")
    (change,) = diff("2.4", "2.8", "--device", "cuda", "--json")["changes"]
    assert (change["case"], change["measured_on"]) == ("gone", "cpu")
    assert "bad shape (measured on the CPU)" in diff("2.4", "2.8", "--device", "cuda")


def test_markdown_keeps_a_title_as_text(diff, root):
    toml = root / "wrong_comes" / "case.toml"
    toml.write_text(toml.read_text().replace("Something goes wrong", "<img src=x> [a](b)"))
    text = diff("2.4", "2.8", "--markdown")
    assert r"### \<img src=x\> \[a\](b)" in text
    assert "```diff\n--- repro.py" in text


@pytest.mark.parametrize(
    ("release", "cause"),
    [("9.1", "never measured"), ("0.4", "never measured"), ("2", "not a torch release")],
)
def test_a_release_that_nothing_is_known_of_is_refused(diff, release, cause):
    assert cause in diff("2.4", release, code=2)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_removed_names_and_parameters_are_listed_on_every_device(diff, root, device):
    write_case(root, "meant", timeline=timeline("1.0.1 ok"), kind="behaviour-change")
    removed = diff("2.4", "2.16", "--device", device, "--json")["removed"]
    assert {"name": "torch.jit.script", "parameter": None, "only_raises": False} in removed
    assert {"name": "torch.qr", "parameter": None, "only_raises": True} in removed
    assert {"name": "torch.zeros", "parameter": "names", "only_raises": False} in removed


def test_what_breaks_is_printed_first_and_what_needs_no_action_last(diff, root):
    write_case(root, "gone", timeline=timeline("1.0.1 ok, 2.6.0 error"), kind="behaviour-change")
    headings = re.findall(r"^(.*) \(\d+\)\n-", diff("2.4", "2.8"), re.M)
    assert headings == [
        "Removed names and parameters",
        "Code that worked, and now raises an error",
        "Silent bugs that you gain",
        "Results that change silently",
        "Other bugs that you gain",
        "Other behaviour that changes",
        "Silent bugs that you lose",
        "Cases that no longer apply",
        "Other bugs that you lose",
    ]


def test_a_bug_that_you_lose_has_one_line(diff):
    assert "\n\n- Something goes wrong [silent_goes]\n\n" in diff("2.4", "2.8")


def test_a_bug_is_not_said_to_be_absent_before_its_first_report(diff, root):
    write_case(root, "on_gpu", timeline=timeline("2.6.0 reported-bug", "cuda"))
    text = diff("2.4", "2.8", "--device", "cuda")
    assert "2.4.1    not known; it was first reported on 2.6.0" in text
