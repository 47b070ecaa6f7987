import random

import pytest

from torchcases.model.results import BuildRecord
from torchcases.printout.compare import Comparer, Printout, describe_differences
from torchcases.printout.sampling import versions_in
from torchcases.printout.tokens import Tolerance, without_incidentals

DEFAULT = Tolerance()


def printout(first, *again, tolerance=DEFAULT, build="2.4.1"):
    found = Printout(first, tolerance, versions_in(BuildRecord(version=build)))
    for text in again:
        found.add_run(text)
    return found


def shown(before, after, *others, tolerance=DEFAULT):
    before, after = (printout(p) if isinstance(p, str) else p for p in (before, after))
    differences = Comparer([before, after, *others], tolerance).differences(before, after)
    return describe_differences(differences)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("0.30000001192092896", "0.30000004172325134"),
        ("error 1.19e-07", "error 0"),
        ("tensor([ 1.0000, -0.0000])", "tensor([1., 0.])"),
        ("tensor(0.0512)", "tensor(0.0513)"),
        ("tensor([0.1235, 100.0000])", "tensor([1.2346e-01, 1.0000e+02])"),
        ("tensor([[1., 2.],\n\n        [3., 4.]])", "tensor([[1., 2.], [3.,\n   4.]])"),
        ("[1. 2.\n 3.]", "[1. 2. 3.]"),
        ("tensor(1., grad_fn=<AddmmBackward>)", "tensor(1., grad_fn=<AddmmBackward0>)"),
        ("nan -inf 1.0", "nan -inf 1.00001"),
        ("took 0.1s, 12 ms each", "took 3s, 1.5 ms each"),
        ("2026-12-24 10:59 done", "2026-12-24 11:00 done"),
        ("<Net object at 0x7f3a2c1d0e50>", "<Net object at 0x55d0c8a1b2c0>"),
        ("/tmp/torchcases-a1b2_c3d/tmp/tmpx81", "/tmp/torchcases-zzzzzzzz/tmp/tmp0a7"),
        ("/c/1.5-a/lib/python3.7/site-packages/a.py", "/c/b/lib/python3.12/site-packages/a.py"),
        ("10%\r50%\rdone\r\n", "done\n"),
    ],
)
def test_what_is_no_change(before, after):
    assert shown(before, after) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("loss 0.5", "loss 0.6"),
        ("lr 0.0001", "lr 0.0002"),
        ("tensor(0.0512)", "tensor(0.0514)"),
        ("1.5", "-1.5"),
        ("1000000", "1000001"),
        ("tensor([7., 7.])", "tensor([7, 7])"),
        ("torch.float32", "torch.float64"),
        ("1.0", "nan"),
        ("inf", "-inf"),
        ("1e308", "inf"),
        ("tensor([1., 2.])", "tensor([1., 2., 2.])"),
        ("u = 0.5 s = 1", "u = 0.7 s = 1"),
        ("5 steps", "6 steps"),
        ("crc 0x1234abcd", "crc 0x1234abce"),
    ],
)
def test_what_is_a_change(before, after):
    assert shown(before, after) == [f"- {before}", f"+ {after}"]


def test_a_given_tolerance_makes_no_allowance_for_rounding():
    assert shown("0.0512", "0.0513", tolerance=Tolerance(allows_rounding=False))


def test_a_value_that_varies_hides_no_other_on_its_line():
    before = printout("pid 10 loss 0.5", "pid 11 loss 0.5")
    assert shown(before, "pid 12 loss 0.5") == []
    assert shown(before, "pid 12 loss 0.7") == ["- pid 10 loss 0.5", "+ pid 12 loss 0.7"]


def test_what_varies_on_a_third_build_is_not_blamed():
    assert shown("waited 1", "waited 2", printout("waited 2", "waited 3")) == []


def test_a_place_that_varies_in_a_longer_output_is_another_place():
    assert shown("1\n2", "1\n3", printout("a\n7\n1", "a\n8\n1")) == ["- 2", "+ 3"]


def test_lines_before_a_varying_number_of_lines_are_still_compared():
    before = printout("loss 1\nwait\nend", "loss 1\nwait\nwait\nend")
    assert shown(before, "loss 1\nwait\nwait\nwait\nend") == []
    assert shown(before, "loss 2\nwait\nend") == ["- loss 1", "+ loss 2"]


def test_an_added_line_is_shown_without_the_lines_that_it_moves():
    steps = "".join(f"step {number}\n" for number in range(1000))
    assert shown(f"start\n{steps}", f"start\nfallback\n{steps}") == ["+ fallback"]


def test_lost_lines_are_a_change():
    assert shown("a\nb", "a") == ["- b"]


def test_a_long_line_is_shown_around_its_difference():
    before, after = (f"[{'1., ' * 500}{middle}, {'1., ' * 500}]" for middle in ("2.", "3."))
    old, new = shown(before, after)
    assert "1., 2., 1." in old
    assert "1., 3., 1." in new
    assert len(new) < 140


def test_any_edit_of_whole_lines_is_a_change():
    draw = random.Random(0)
    for _ in range(60):
        lines = [draw.choice(["a 1", "a 2", "b", "7"]) for _ in range(draw.choice([3, 20, 310]))]
        edited, place = list(lines), draw.randrange(len(lines))
        edited[place : place + draw.randrange(2)] = ["a 3"] * draw.randrange(3)
        assert bool(shown("\n".join(lines), "\n".join(edited))) == (lines != edited)


@pytest.mark.parametrize(
    "version", ["1.0.1.post2", "2.4.1", "v2.4.1+cu121", "2.17.0.dev20261224+cpu", "2.6.0a0+git12"]
)
def test_a_version_is_left_out(version):
    own = printout(f"torch {version} here", build=version.lstrip("v"))
    assert shown(printout("torch 1.11.0 here", build="1.11.0.post2"), own) == []


def test_another_number_in_three_parts_is_compared():
    assert shown("layer 0.1.2", "layer 0.1.3") == ["- layer 0.1.2", "+ layer 0.1.3"]


def test_a_text_that_names_one_of_the_builds_is_no_change():
    assert shown("needs 2.4.1", printout("needs 2.4.1", build="2.16.0")) == []


def test_a_key_of_a_state_dict_is_no_version():
    assert without_incidentals("0.0.1.weight") == ("0.0.1.weight", [])
