from dataclasses import fields, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.model.strategies import LISTED, case_with, timelines
from tests.support.cases import write_case
from tests.support.timelines import timeline
from torchcases import load_case
from torchcases.model.expectation import Skip, expect
from torchcases.model.timeline import Entry, Expected
from torchcases.model.versions import parse_version as v

BUG = Entry(since=v("1.6.0"), outcomes=("wrong",), bug=True)
FIXED = Entry(since=v("2.12.1"))


def plan(case, version, device="cpu", script="repro", **how):
    found = expect(case, script, v(str(version)), device, **how)
    if isinstance(found, Skip) or script == "fixed":
        return found
    alternatives = tuple(map(as_entry, found.alternatives))
    return replace(found, current=as_entry(found.current), alternatives=alternatives)


def as_entry(span):
    return Entry(**{field.name: getattr(span, field.name) for field in fields(Entry)})


@given(timelines(), st.sampled_from(LISTED))
def test_a_listed_release_is_held_strictly_to_the_last_entry_that_has_begun(entries, version):
    found = plan(case_with(entries), version)
    begun = [entry for entry in entries if entry.since <= version]
    if begun:
        assert (found.current, found.alternatives, found.loose) == (begun[-1], (), False)
    else:
        assert str(entries[0].since) in found.reason


@given(timelines(), st.sampled_from(["2.16.1", "2.17.0.dev20261224", "3.0.0"]))
def test_anything_newer_is_held_strictly_to_the_last_entry(entries, version):
    found = plan(case_with(entries), version)
    assert (found.current, found.alternatives) == (entries[-1], ())


@given(timelines(), st.sampled_from(LISTED))
def test_as_nightly_uses_the_last_entry_wherever_the_case_applies(entries, version):
    found = plan(case_with(entries), version, as_nightly=True)
    assert isinstance(found, Skip) if version < entries[0].since else found.current == entries[-1]


@given(timelines())
def test_spans_share_out_the_releases_from_the_first_entry_on(entries):
    covered = [r for span in case_with(entries).timeline("cpu") for r in span.releases]
    assert covered == [version for version in LISTED if version >= entries[0].since]


@given(timelines(), st.sampled_from(LISTED), st.sampled_from(["cpu", "cuda"]))
def test_the_fix_must_be_ok_wherever_the_repro_runs(entries, version, device):
    repro, fixed = (plan(case_with(entries), version, device, s) for s in ("repro", "fixed"))
    assert fixed == repro if isinstance(repro, Skip) else fixed.current == Expected()


def test_an_unlisted_release_may_behave_like_either_neighbour():
    found = plan(case_with([BUG, FIXED]), "2.12.0")
    assert (found.current, found.alternatives) == (BUG, (FIXED,))
    assert plan(case_with([BUG, FIXED]), "2.4.0").alternatives == ()


@pytest.mark.parametrize(
    ("since", "build", "has_begun"),
    [
        ("2.17.0", "2.17.0.dev20261201", True),
        ("2.17.0.dev20261224", "2.17.0.dev20261223", False),
        ("2.17.0.dev20261224", "2.17.0.dev20261224", True),
        ("2.17.0.dev20261224", "2.17.0", True),
        ("2.17.0", "2.17.0a0+gitabc", True),
    ],
)
def test_a_nightly_counts_as_its_release_unless_the_entry_has_a_date(since, build, has_begun):
    change = Entry(since=v(since))
    assert plan(case_with([BUG, change]), build).current == (change if has_begun else BUG)


def test_a_measured_patch_release_is_judged_strictly():
    found = plan(case_with([BUG, FIXED], also_measured=(v("2.12.0"),)), "2.12.0")
    assert (found.current, found.alternatives, found.unmeasured) == (BUG, (), False)


def test_an_unmeasured_patch_release_lies_between_its_measured_neighbours():
    entries = [Entry(since=v("2.0.0")), replace(BUG, since=v("2.1.0")), Entry(since=v("2.1.1"))]
    case = case_with(entries, also_measured=(v("2.1.0"), v("2.1.1")))
    found = plan(case, "2.0.1")
    assert (found.current, found.alternatives) == (entries[0], (entries[1],))
    assert "was not measured" in found.describe()


def test_a_case_that_may_start_earlier_says_that_the_release_was_not_measured():
    assert "2.12.0 was not measured" in plan(case_with([FIXED]), "2.12.0").reason
    assert "not measured" not in plan(case_with([FIXED]), "2.4.0").reason


def test_a_range_needs_a_patch_release_only_where_it_has_no_listed_one():
    entries = [Entry(since=v("2.0.0")), replace(BUG, since=v("2.1.0")), Entry(since=v("2.1.1"))]
    case = case_with(entries, also_measured=(v("2.0.1"), v("2.1.0"), v("2.1.1")))
    first, second, _ = case.timeline("cpu")
    assert (first.when, first.releases) == ("2.0.0 to 2.0.1", (v("2.0.0"),))
    assert (second.when, second.releases) == ("2.1.0", (v("2.1.0"),))


def test_a_change_that_was_reverted_before_the_release():
    landed, reverted = (
        Entry(since=v("2.17.0.dev20261224")),
        Entry(since=v("2.17"), outcomes=("hang",)),
    )
    case = case_with([BUG, landed, reverted])
    builds = ["2.17.0.dev20261201", "2.17.0.dev20261230", "2.17.0"]
    assert [plan(case, build).current for build in builds] == [BUG, landed, reverted]


def test_until_is_the_first_release_without_the_case():
    case = case_with([BUG], until=v("2.16.0"))
    assert plan(case, "2.15.0").current == BUG
    assert all(isinstance(plan(case, later), Skip) for later in ("2.16.0", "2.16.0.dev20261001"))


def test_cuda_is_judged_strictly_only_where_it_was_measured():
    measured = Entry(since=v("1.6.0"), outcomes=("raises",), message="exact words")
    reported = Entry(since=v("1.6.0"), outcomes=("raises",), reported=True)
    assert plan(case_with([BUG]), "2.16.0", "cuda").borrowed
    assert plan(case_with([BUG], [reported]), "2.16.0", "cuda").loose
    assert plan(case_with([BUG], [measured]), "2.4.1", "cuda").loose
    assert not plan(case_with([BUG], [measured]), "2.16.0", "cuda").loose


@pytest.mark.parametrize(("on_gpu", "device"), [("silent-bug", "cpu"), ("loud-bug", "cuda")])
def test_one_record_on_a_gpu_hides_the_cpus_history_only_if_it_differs(tmp_path, on_gpu, device):
    entries = timeline("1.0.1 silent-bug, 2.13.0 ok") + timeline(f"2.11.0 {on_gpu}", "cuda")
    folder = write_case(tmp_path, "ones", timeline=entries, top='measured_on_cuda = ["2.11.0"]')
    assert load_case(folder).own_or_borrowed("cuda").device == device
