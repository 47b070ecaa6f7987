from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.model.strategies import LISTED, observations
from tests.support.cases import write_case
from tests.support.project import MATRIX
from tests.support.timelines import timeline
from torchcases import load_case
from torchcases.model.expectation import expect
from torchcases.model.judge import judge
from torchcases.model.load import parse_case
from torchcases.model.observation import Observation
from torchcases.model.timeline import entry_at
from torchcases.model.versions import parse_version as v
from torchcases.record.derive import Measurement, Refusal, derive
from torchcases.record.rewrite import rewrite

OK, WRONG = Observation(outcome="ok"), Observation(outcome="wrong")


def raises(message, type="RuntimeError"):
    return Observation(outcome="raises", type=type, message=message, at=("torch.ones(1)",))


def measured(by_version):
    pairs = {
        version: seen if isinstance(seen, tuple) else (seen, OK)
        for version, seen in by_version.items()
    }
    return {
        v(str(version)): Measurement([repro], [fixed]) for version, (repro, fixed) in pairs.items()
    }


def recorded(case, text, by_version, **how):
    entries = derive(case, "cpu", measured(by_version), **how)
    text = rewrite(text, case, "cpu", entries)
    return parse_case(text, case.path, MATRIX), text


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    def make(timeline="", **how):
        folder = write_case(tmp_path_factory.mktemp("cases"), "one", timeline=timeline, **how)
        return load_case(folder), (folder / "case.toml").read_text()

    return make


def outline(case):
    return [(str(e.since), *e.outcomes, *["bug"] * e.bug) for e in case.entries("cpu")]


some_builds = st.dictionaries(st.sampled_from(LISTED), observations(), min_size=1, max_size=8)


@given(first=some_builds, second=some_builds)
def test_what_was_measured_passes_the_rest_is_kept_and_again_changes_nothing(start, first, second):
    old, text = recorded(*start(), first)
    new, text = recorded(old, text, second, accept_regression=True)
    for version in LISTED:
        before, after = (entry_at(case.entries("cpu"), version) for case in (old, new))
        if version in second:
            plan = expect(new, "repro", version, "cpu")
            assert not judge(plan, second[version]).verdict.fails(strict=True)
        elif before:
            assert replace(after, since=before.since) == before
    assert recorded(new, text, second)[1] == text


def test_the_case_starts_where_the_fix_works_and_the_feature_exists(start):
    missing = raises("module 'torch' has no attribute 'new'", "AttributeError")
    case, _ = recorded(
        *start(), {"1.0.1": (WRONG, missing), "1.1": missing, "1.2": WRONG, "1.3.1": OK}
    )
    assert outline(case) == [("1.2.0", "wrong", "bug"), ("1.3.1", "ok")]


def test_an_absence_that_the_wordings_quote_is_recorded(start):
    message = "module 'torch' has no attribute 'new'"
    case, _ = start()
    builds = measured({"1.1": raises(message, "AttributeError"), "1.2": OK})
    entries = derive(replace(case, wordings=(message,)), "cpu", builds)
    assert [entry.outcomes for entry in entries] == [("raises",), ("ok",)]


def test_an_error_that_replaces_a_wrong_result_is_no_bug(start):
    case, _ = recorded(
        *start(), {"1.1": OK, "1.2": WRONG, "1.4": raises("overlap is not supported")}
    )
    assert outline(case) == [("1.1.0", "ok"), ("1.2.0", "wrong", "bug"), ("1.4.0", "raises")]


def test_a_worse_outcome_needs_to_be_accepted(start):
    case, text = recorded(*start(), {"2.15": OK})
    with pytest.raises(Refusal, match="--accept-regression"):
        recorded(case, text, {"2.17.0.dev20261224": WRONG})
    case, _ = recorded(case, text, {"2.17.0.dev20261224": WRONG}, accept_regression=True)
    assert outline(case) == [("2.15.0", "ok"), ("2.17.0.dev20261224", "wrong", "bug")]


def test_a_fix_that_torch_broke_needs_a_link(start):
    runs = {"2.15": WRONG, "2.16": (WRONG, raises("this function is gone"))}
    with pytest.raises(Refusal, match="--link"):
        recorded(*start(), runs)
    case, text = recorded(*start(), runs, link="https://example.org/9")
    assert case.entries("cpu")[1].fixed.link == "https://example.org/9"
    assert recorded(case, text, runs)[1] == text


@pytest.mark.parametrize(
    ("measurement", "words"),
    [
        (Measurement([OK, WRONG], [OK]), "flaky"),
        (Measurement([OK], [WRONG]), "works on none"),
        (Measurement([replace(raises("x"), fault="out of memory")], [OK]), "is broken"),
    ],
)
def test_what_cannot_be_trusted_is_refused(start, measurement, words):
    with pytest.raises(Refusal, match=words):
        derive(start()[0], "cpu", {LISTED[-1]: measurement})


def test_only_a_warning_that_the_fix_silences_is_declared(start):
    noise, telling = (
        "UserWarning: numpy is getting old",
        "UserWarning: target size differs from input",
    )
    runs = {"2.16": (replace(WRONG, warnings=(noise, telling)), replace(OK, warnings=(noise,)))}
    assert recorded(*start(), runs)[0].entries("cpu")[0].warns == "target size differs from input"


def warning(seen, text):
    return replace(seen, warnings=(text,))


DEPRECATED = "UserWarning: the epoch parameter is deprecated"
SLOW = "UserWarning: converting this mask will affect performance"


@pytest.mark.parametrize(
    ("kind", "repro", "is_kept"),
    [
        ("framework-bug", warning(WRONG, DEPRECATED), False),
        ("framework-bug", warning(OK, DEPRECATED), False),
        ("framework-bug", warning(WRONG, "FutureWarning: the default will soon be another"), False),
        ("framework-bug", warning(WRONG, SLOW), False),
        ("framework-bug", warning(WRONG, "RuntimeWarning: overflow encountered in exp"), False),
        ("user-error", warning(WRONG, "UserWarning: To copy construct from a tensor"), False),
        ("user-error", warning(WRONG, DEPRECATED), False),
        ("user-error", warning(raises("bad shape"), "UserWarning: target size differs"), False),
        ("behaviour-change", warning(WRONG, SLOW), False),
        ("behaviour-change", warning(OK, DEPRECATED), True),
        ("user-error", warning(OK, DEPRECATED), True),
    ],
)
def test_an_incidental_warning_is_not_declared(start, kind, repro, is_kept):
    case, _ = recorded(*start(kind=kind), {"2.16": repro})
    assert bool(case.entries("cpu")[0].warns) == is_kept


def test_a_warning_that_the_author_quotes_is_declared(start):
    case, _ = recorded(*start(top='wordings = ["will affect"]'), {"2.16": warning(WRONG, SLOW)})
    assert case.entries("cpu")[0].warns == SLOW.partition(": ")[2]


def test_a_warning_that_the_fix_shows_elsewhere_with_other_numbers_is_not_declared(start):
    text = "UserWarning: an output of {} elements was resized"
    runs = {"2.15": (WRONG, warning(OK, text.format(3))), "2.16": warning(WRONG, text.format(2))}
    assert outline(recorded(*start(), runs)[0]) == [("2.15.0", "wrong", "bug")]


@pytest.mark.parametrize(
    ("before", "after", "shared"),
    [
        (
            "numpy cannot view this Variable",
            "numpy cannot view this Tensor",
            "numpy cannot view this",
        ),
        (
            "the leaf weight here has been set",
            "the leaf weight here is set",
            "the leaf weight here",
        ),
        ("wanted state of size (1, 3)", "wanted state of size [1, 3]", "wanted state of size"),
        ("no mask fits this backend CPU", "no mask fits this device cpu", "no mask fits this"),
        ("too large for type at::Half", "too large for type c10::Half", "too large for type"),
        ("argument 0: all widths must agree", "all widths must agree", "all widths must agree"),
    ],
)
def test_a_trivial_rewording_splits_no_range(start, before, after, shared):
    runs = {"2.15": raises(before), "2.16": raises(after)}
    case, text = recorded(*start(), runs)
    assert [entry.message for entry in case.entries("cpu")] == [shared]
    assert recorded(case, text, runs)[1] == text


@pytest.mark.parametrize(
    "after",
    [
        raises("the two kernels differ in their dtype"),
        raises("weight and bias cannot be combined"),
        raises("the two kernels differ in the width", "ValueError"),
        raises("INTERNAL ASSERT FAILED the two kernels differ in width"),
    ],
)
def test_another_error_does_split_a_range(start, after):
    runs = {"2.15": raises("the two kernels differ in their width"), "2.16": after}
    assert len(recorded(*start(), runs)[0].entries("cpu")) == 2


def test_a_split_that_the_file_has_is_kept(start):
    entry = '[[cpu]]\nsince = "{}"\noutcome = "raises"\ntype = "RuntimeError"\nat = "ones"\n'
    messages = {"2.15": "wanted state of size (1, 3)", "2.16": "wanted state of size [1, 3]"}
    case, text = start("".join(f'{entry.format(k)}message = "{m}"\n' for k, m in messages.items()))
    assert recorded(case, text, {k: raises(m) for k, m in messages.items()})[1] == text


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ({"2.1.0": WRONG}, [("2.0.0", "ok"), ("2.1.0", "wrong", "bug"), ("2.1.2", "ok")]),
        ({"1.13.0": OK}, [("2.0.0", "ok")]),  # 1.13.1 lies between, and was not run
    ],
)
def test_a_patch_release_changes_nothing_that_is_known_of_listed_ones(start, runs, expected):
    assert outline(recorded(*start(timeline("2.0.0 ok")), runs)[0]) == expected


def test_a_patch_release_that_lacks_the_feature_is_no_start(start):
    missing = raises("module 'torch' has no attribute 'new'", "AttributeError")
    case, _ = recorded(*start(timeline("2.1.2 ok")), {"2.1.0": missing})
    assert outline(case) == [("2.1.2", "ok")]


def test_a_warning_moves_to_the_patch_release_that_brought_it(start):
    runs = {"2.1.0": warning(OK, "UserWarning: it is deprecated")}
    case, _ = recorded(*start(timeline("2.0.0 ok, 2.1.2 warns")), runs)
    assert [(str(e.since), e.warns) for e in case.entries("cpu")[1:]] == [
        ("2.1.0", "it is deprecated")
    ]


BY_HAND = """\
# above the first
[[cpu]]  # beside the header
since = "1.6.0"
outcome = "raises"  # beside a key that changes
type = "RuntimeError"
message = "chosen words"  # beside a key that goes
at = "ones"

# above one that is merged away
[[cpu]]
since = "2.0.0"
outcome = "ok"

# above the other device
[[cuda]]
since = "1.6.0"
outcome = "wrong"
evidence = "reported"
"""


def test_a_chosen_fragment_that_still_matches_is_kept(start):
    case, text = start(BY_HAND)
    assert recorded(case, text, {"1.6": raises("all of the chosen words and more")})[1] == text


def test_every_comment_and_the_other_device_survive(start):
    before, text = start(BY_HAND)
    after, new_text = recorded(before, text, dict.fromkeys(LISTED[6:], OK))
    assert outline(after) == [("1.6.0", "ok")]
    assert after.entries("cuda") == before.entries("cuda")
    comments = [line[line.index("#") :] for line in text.splitlines() if "#" in line]
    assert [new_text.count(comment) for comment in comments] == [1] * 6
