"""From two answers to a change, and from a change to its verdict, with no torch."""

from dataclasses import replace
from math import inf, nan
from types import SimpleNamespace

import pytest

from tests.conftest import ROOT
from tests.support.cases import write_case
from torchcases.errors import FileError
from torchcases.hunt import numbers
from torchcases.hunt.changes import change_between, gist_of
from torchcases.hunt.factors import FAR_APART
from torchcases.hunt.findings import HuntFinding, id_of
from torchcases.hunt.programs import Draw
from torchcases.hunt.results import HuntReport
from torchcases.hunt.rulings import read_rulings, rule_on, rulings_between
from torchcases.hunt.search import SubjectSearch, Suspect
from torchcases.hunt.sides import BuildAnswer, Side, Sides
from torchcases.hunt.verdicts import Judged, judge
from torchcases.model.results import Verdict
from torchcases.model.versions import parse_version

OK, CRASH = BuildAnswer("ok"), BuildAnswer("crash")
REFUSES = BuildAnswer("raises", "forward", "RuntimeError", "no")
FAILS_LATER = BuildAnswer("raises", "backward", "RuntimeError", "no")


def differing(of="result", fact="number", good=1.0, bad=2.0):
    found = {"of": of, "fact": fact, "good": good, "bad": bad, "at": 0, "dtype": "torch.float32"}
    return BuildAnswer("ok", difference=found)


@pytest.mark.parametrize(
    ("good", "bad", "kind"),
    [
        (OK, OK, None),
        (OK, REFUSES, "raises"),
        (OK, FAILS_LATER, "raises"),
        (FAILS_LATER, REFUSES, "raises"),
        (REFUSES, BuildAnswer("raises", "forward", "TypeError", "other words"), None),
        (REFUSES, CRASH, "crash"),
        (CRASH, OK, None),
        (REFUSES, OK, "accepts"),
        (BuildAnswer("raises", "forward", "AttributeError", "no such API"), OK, None),
        (REFUSES, FAILS_LATER, "accepts"),
        (FAILS_LATER, OK, "accepts"),
        (BuildAnswer("raises", "set-up"), OK, None),
        (OK, differing(), "value"),
        (OK, differing("x.grad"), "gradient"),
        (OK, differing("x"), "input"),
        (OK, differing(fact="stride"), "memory"),
        (OK, BuildAnswer("ok", warnings=["UserWarning: new"]), "warning"),
        (
            BuildAnswer("ok", warnings=["old words"]),
            BuildAnswer("ok", warnings=["new words"]),
            None,
        ),
        (OK, BuildAnswer("ok", printed="a graph"), "warning"),
        (OK, BuildAnswer("ok", printed="Intel MKL ERROR: Parameter 4"), None),
    ],
)
def test_the_kind_of_a_change(good, bad, kind):
    assert getattr(change_between(good, bad), "kind", None) == kind


def test_one_cause_has_one_gist():
    texts = ("\"sin_cpu\" not implemented for 'Half'", "\"cos_cpu\" not implemented for 'Bool'")
    assert gist_of(texts[0]) == gist_of(texts[1]) != gist_of("expected 3 dimensions")


def test_each_missing_name_is_a_cause():
    def lacking(name):
        return BuildAnswer(
            "raises", "forward", "AttributeError", f"'torch' has no attribute '{name}'"
        )

    assert change_between(OK, lacking("qr")).gist != change_between(OK, lacking("eig")).gist


REFUSAL = BuildAnswer("raises", "forward", "ValueError")
WITH_NAN = (("values", "sprinkled({}, [np.nan])"),)
SLOPE_OF_2 = {"left": -2e-6, "middle": 0.0, "right": 2e-6}


@pytest.mark.parametrize(
    ("good", "bad", "controls", "nudged", "more", "choices", "verdict"),
    [
        pytest.param(1.0, 2.0, (1.0, 1.0), 1.0, {}, (), "regression", id="worse than float64"),
        pytest.param(1.0, 2.0, (2.0, 2.0), 1.0, {}, (), "resolved", id="better"),
        pytest.param(1.0, 2.0, (9.0, 9.0), 1.0, {}, (), None, id="both far off"),
        pytest.param(1.0, 2.0, (1.0, 1.0), 1.9, {}, (), None, id="ill conditioned"),
        pytest.param(1.0, 2.0, (1.0, 2.0), 0.0, {}, (), "changed", id="a kink"),
        pytest.param(1.0, 2.0, (1.0, 2.0), 0.0, {"tied 0": 2.0}, (), None, id="a sign by rounding"),
        pytest.param(1.0, 2.0, (1.0, 2.0), 1.0, {}, (), "changed", id="no witness"),
        pytest.param(
            1.0, 2.0, (1.0, 2.0), 1.0, {"reference": 1.0}, (), "regression", id="reference"
        ),
        pytest.param(1.0, 2.0, (1.0, 2.0), 1.0, SLOPE_OF_2, (), "resolved", id="slope"),
        pytest.param(1, 2, (1, 2), 2, {}, (), None, id="the index of a tie"),
        pytest.param(0.0, nan, (0.0, nan), 0.0, {}, (), "regression", id="NaN from numbers"),
        pytest.param(0.0, nan, (0.0, nan), 0.0, {}, WITH_NAN, "reworded", id="NaN from NaN"),
        pytest.param(
            0.0, nan, (0.0, nan), 0.0, {}, (("state=", "'inference'"),), "regression", id="no inf"
        ),
        pytest.param(5e-41, -1e15, (7e-310, 7e-310), 5e-41, {}, WITH_NAN, "reworded", id="unset"),
        pytest.param(3e38, inf, (4e38, 4e38), 3e38, {}, (), "reworded", id="overflow"),
        pytest.param(0.5, nan, (0.5, 0.5), 0.1, {}, FAR_APART, "changed", id="a new overflow"),
        pytest.param(3e38, inf, (3e38, 3e38), 3e38, {}, FAR_APART, "reworded", id="at the limit"),
        pytest.param(1.0, 2.0, (1.0, 1.0), 1.0, {"reseeded 1": 3.0}, (), "changed", id="random"),
        pytest.param(
            1.0, -1.0, (1.0, 1.0), 1.0, {}, (("alpha=", "-(2**63)"),), "reworded", id="wrapped"
        ),
        pytest.param(0.02, -0.2, (0.0, 0.0), 0.02, {}, (), None, id="both are cancellation"),
    ],
)
def test_who_is_right(good, bad, controls, nudged, more, choices, verdict):
    suspect = Suspect(Draw(choices), change_between(OK, differing(good=good, bad=bad)))
    on_good = {"control": controls[0], "nudged 0": nudged, **more}
    assert numbers.judged(suspect, on_good, {"control": controls[1]}).verdict == verdict


@pytest.mark.parametrize(
    ("entry", "values", "on_bad", "expected"),
    [
        pytest.param("linalg.svd", "ties({})", {"control": 2.0}, True, id="no witness"),
        pytest.param("linalg.svd", "ties({})", {"control": 1.0, "tied 0": 1.3}, True, id="moves"),
        pytest.param("linalg.svd", "ties({})", {"control": 1.0, "tied 0": 2.0}, False, id="wrong"),
        pytest.param("linalg.svd", "-{}", {"control": 2.0}, False, id="an ordinary matrix"),
        pytest.param("torch.amax", "ties({})", {"control": 2.0}, False, id="no factorisation"),
    ],
)
def test_a_degenerate_matrix_has_many_factorisations(entry, values, on_bad, expected):
    suspect = Suspect(Draw((("values", values),)), change_between(OK, differing(good=1.0, bad=2.0)))
    assert numbers.is_one_of_many(entry, suspect, {"control": 1.0}, on_bad) == expected


@pytest.mark.parametrize(
    ("good", "bad", "size", "verdict"),
    [
        (REFUSAL, BuildAnswer("hang"), "2**63 - 1", "reworded"),
        (REFUSAL, BuildAnswer("raises", "backward", "RuntimeError"), "2**63 - 1", "reworded"),
        (REFUSAL, BuildAnswer("crash"), "2**63 - 1", "regression"),
        (OK, REFUSAL, "2**63 - 1", "regression"),
        (REFUSAL, BuildAnswer("hang"), "3", "regression"),
    ],
)
def test_an_integer_at_its_limit_may_fail_in_another_way(monkeypatch, good, bad, size, verdict):
    change = change_between(good, bad)
    monkeypatch.setattr(SubjectSearch, "again", lambda *_: [change])
    side = Side(SimpleNamespace(device="cpu"), 0)
    subject = SimpleNamespace(scope=None, most_draws=None)
    search = SubjectSearch(SimpleNamespace(subject=subject), Sides(side, side))
    (judged,) = judge(search, [Suspect(Draw((("size=", size),)), change)])
    assert judged.verdict == verdict


@pytest.mark.parametrize(
    ("values", "tied", "verdict"),
    [("{} * 1e3", 1.0, None), ("{} * 1e3", 2.0, "regression"), ("-{}", 1.0, "regression")],
)
def test_an_error_from_huge_operands_must_outlast_a_nudge(values, tied, verdict):
    suspect = Suspect(Draw((("values", values),)), change_between(OK, differing(good=1.0, bad=2.0)))
    on_bad = {"control": 1.0, "tied 0": tied}
    assert numbers.judged(suspect, {"control": 1.0}, on_bad).verdict == verdict


def test_a_build_is_steady_only_if_every_repeat_agrees():
    suspect = Suspect(Draw(()), change_between(OK, differing(good=1.0, bad=2.0)))
    assert not numbers.is_steady(suspect, "good", {"again": 1.0, "again 7": 2.0})


def test_a_gradient_that_is_right_for_a_changed_function_is_no_regression():
    suspect = Suspect(Draw(()), change_between(OK, differing("x.grad", good=2.0, bad=0.0)))
    on_good = {"control": 2.0, "nudged 0": 2.0, **SLOPE_OF_2}
    on_bad = {"control": 0.0, **dict.fromkeys(SLOPE_OF_2, 0.0)}
    assert numbers.judged(suspect, on_good, on_bad).verdict == "changed"


RULINGS = """\
[[intended]]
findings = ["value-a"]
release = "2.14.0"
reason = "It is documented."

[[bug]]
findings = ["value-b"]
release = "2.14.0"
case = "ones"
"""


def rulings_from(folder, text):
    write_case(folder, "ones")
    (folder / "catalogue").mkdir()
    (folder / "catalogue/rulings.toml").write_text(text)
    return read_rulings(folder / "catalogue/rulings.toml")


@pytest.mark.parametrize(
    ("name", "good", "bad", "verdict"),
    [
        ("value-a", "2.13.0", "2.14.1", "as-expected"),
        ("value-b", "2.4.1", "2.16.0", "known-bug"),
        ("value-a", "2.14.1", "2.15.0", "regression"),
        ("value-c", "2.13.0", "2.14.1", "regression"),
    ],
)
def test_a_ruling_holds_only_across_its_release(tmp_path, name, good, bad, verdict):
    finding = HuntFinding(name, "value", Verdict.REGRESSION, "1", "2", "", "", "")
    builds = parse_version(good), parse_version(bad)
    rule_on(finding, rulings_between(rulings_from(tmp_path, RULINGS), *builds))
    assert finding.verdict == verdict


def test_a_ruling_must_name_a_case_that_exists(tmp_path):
    with pytest.raises(FileError, match=r"rulings\.toml:9: there is no case 'twos'"):
        rulings_from(tmp_path, RULINGS.replace("ones", "twos"))


def finding_id(answer, *choices):
    judged = Judged(Draw(choices), change_between(OK, answer), Verdict.CHANGED)
    return id_of(judged, "torch.sin")


def test_a_new_nan_does_not_hide_behind_a_new_number():
    assert finding_id(differing(bad=nan)) != finding_id(differing())


def test_each_function_that_a_subject_is_handed_has_findings_of_its_own():
    sine, cosine = (("then=", f"lambda x: x.{name}()") for name in ("sin", "cos"))
    assert finding_id(differing(), sine) != finding_id(differing(), cosine)


def test_a_converters_change_of_memory_is_one_finding_in_every_api():
    exported = ("context", "exported_call")
    assert finding_id(differing(fact="shared"), exported) == "memory-exported_call-shared"


def test_a_parameters_spelling_is_one_finding_in_every_api():
    spelt = ("stride=", "torch.tensor(1)")
    assert finding_id(differing(fact="shape"), spelt) == "shape-stride-as-torch.tensor"


def test_a_spelling_is_blamed_only_if_the_change_needs_it():
    change = change_between(OK, differing())

    def has_changed(chosen):
        return "3" in chosen.get("size=", "") and chosen.get("stride=") == "torch.tensor(2)"

    search = SubjectSearch(SimpleNamespace(subject=SimpleNamespace(scope=None)), None)
    search.changes = lambda draws, alone: [
        change if has_changed(dict(each.choices)) else None for each in draws
    ]
    drawn = Draw((("size=", "np.int64(3)"), ("stride=", "torch.tensor(2)")))
    search.found = [Suspect(drawn, change)]
    (smallest,) = search.with_fewest_factors()
    assert smallest.draw.choices == (("size=", "3"), ("stride=", "torch.tensor(2)"))


def test_a_result_that_varies_is_its_entrys_however_an_argument_is_spelt():
    change = replace(change_between(OK, differing()), kind="varies")
    judged = Judged(Draw((("dim=", "np.int64(1)"),)), change, Verdict.REWORDED)
    assert id_of(judged, "torch.sin") == "varies-torch.sin"


def test_the_built_in_rulings_load():
    assert read_rulings(ROOT / "cases/catalogue/rulings.toml")


def test_a_ruling_holds_for_the_nightlies_of_its_release(tmp_path):
    path = tmp_path / "rulings.toml"
    path.write_text('[[intended]]\nfindings = ["a"]\nrelease = "2.17.0"\nreason = "Meant."')
    finding = HuntFinding("a", "value", Verdict.CHANGED, "", "", "", "", "")
    builds = map(parse_version, ("2.16.0", "2.17.0.dev20261224"))
    rule_on(finding, rulings_between(read_rulings(path), *builds))
    assert finding.verdict is Verdict.AS_EXPECTED


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"format": 1, "findings": [3]}'])
def test_a_file_that_no_hunt_wrote_gets_one_message(tmp_path, text):
    (tmp_path / "found.json").write_text(text)
    with pytest.raises(FileError, match="has no findings of a hunt"):
        HuntReport.read(tmp_path / "found.json")
