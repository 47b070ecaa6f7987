"""A ruling that names its bug's case, as each command and page tells it."""

import json
import re

import pytest

from tests.support.rulings import GELU, GONE, RULING, RuledCorpus
from torchcases.lint import cases as lint_cases
from torchcases.model.versions import parse_version
from torchcases.project import Project, built_in

TWICE = "1.0.1 to 1.5.1: wrong", "1.6.0 to 2.1.2: ok", *GONE[1:]
ALIVE = "1.0.1 to 2.1.2: ok", "2.2.2 to 2.16.0: wrong"
INTENDED = '[[intended]]\nreason = "It says so."\nvariants = ["every_x[*]"]\n'


@pytest.fixture
def corpus(tmp_path, capsys):
    return RuledCorpus(tmp_path / "cases", capsys)


class TestWhichFailure:
    @pytest.mark.parametrize(
        ("release", "case"),
        [("1.5.1", None), ("2.0.0", None), ("2.2.2", "bent"), ("2.4.1", "bent"), ("2.6.0", None)],
    )
    def test_a_case_explains_the_span_that_it_overlaps(self, corpus, release, case):
        corpus.record(gelu=TWICE)
        assert corpus.case_on(release) == case

    def test_two_bugs_in_one_span_each_have_their_case(self, corpus):
        corpus.case("later", "1.0.1 ok, 2.5.1 silent-bug, 2.6.0 ok")
        corpus.rule(RULING.format("bent"), RULING.format("later"))
        assert [corpus.case_on(each) for each in ("2.4.1", "2.5.1")] == ["bent", "later"]

    def test_what_is_intended_now_may_have_been_a_bug(self, corpus):
        corpus.record(gelu=(*GONE[:2], "2.6.0 to 2.16.0: raises"))
        corpus.rule(INTENDED, RULING.format("bent"))
        variant = Project(corpus.root).subject(GELU)
        assert [span.bug for span in variant.timeline("cpu")] == [False, True, False]
        releases = map(parse_version, ("2.4.1", "2.16.0"))
        assert list(map(variant.is_intended_on, releases)) == [False, True]

    def test_show_leads_from_a_variant_to_its_case(self, corpus):
        assert "# Its bug on 2.3.1 to 2.4.1 is the case bent. Mend bent." in corpus.cli(
            "show", GELU
        )

    def test_a_questions_control_is_not_called_a_fix(self, corpus):
        assert "The fix" not in corpus.cli("show", "every_x") + corpus.page("case/every_x.html")


class TestLint:
    @pytest.fixture
    def as_built_in(self, corpus, monkeypatch):
        monkeypatch.setattr(lint_cases, "built_in", lambda name: corpus.root)

    @pytest.mark.parametrize(
        ("ruling", "problem"),
        [
            (RULING.format("bend"), "triage.toml:2: there is no case 'bend'. Did you mean 'bent'?"),
            (RULING.format("every_x"), "triage.toml:2: every_x has variants"),
            (RULING.format("bent") + 'title = "t"', "triage.toml:4: title comes from the case"),
            ('[[bug]]\nvariants = ["*"]', 'or case = "NAME" in place of title and link'),
        ],
    )
    def test_a_bad_ruling(self, corpus, ruling, problem):
        corpus.rule(ruling)
        assert problem in corpus.cli("lint")

    @pytest.mark.usefixtures("as_built_in")
    def test_a_good_ruling(self, corpus):
        assert "triage.toml" not in corpus.cli("lint")

    def test_a_case_that_never_overlaps(self, corpus):
        corpus.case("early", "1.0.1 silent-bug, 2.2.2 ok")
        corpus.rule(RULING.format("early"))
        assert "every_x[*] fails on no release on which early is a bug" in corpus.cli("lint")

    def test_a_failure_that_outlives_its_case(self, corpus):
        corpus.record(gelu=ALIVE)
        assert f"{GELU} still fails, but bent has its bug only on 2.3.1" in corpus.cli("lint")

    def test_a_past_bugs_case_does_not_excuse_a_new_failure(self, corpus):
        corpus.record(gelu=(*GONE[:2], "2.6.0 to 2.15.0: ok", "2.16.0: wrong"))
        assert "says nothing of 1 failure" in corpus.cli("lint")

    @pytest.mark.parametrize("is_built_in", [True, False])
    def test_only_a_built_in_live_bug_needs_a_case(self, corpus, request, is_built_in):
        if is_built_in:
            request.getfixturevalue("as_built_in")
        corpus.record(gelu=ALIVE)
        corpus.rule('[[bug]]\ntitle = "t"\nlink = "no report found"\nvariants = ["*"]')
        assert ("this bug is alive, and has no case" in corpus.cli("lint")) == is_built_in

    @pytest.mark.usefixtures("as_built_in")
    @pytest.mark.parametrize(
        ("history", "is_reported"),
        [
            (GONE, True),
            (("1.0.1 to 2.5.1: raises", GONE[2]), False),
            (("1.0.1 to 1.13.1: wrong", "2.0.0 to 2.16.0: ok"), False),
        ],
    )
    def test_a_silently_wrong_result_on_2_x_needs_a_ruling(self, corpus, history, is_reported):
        corpus.record(gelu=history)
        corpus.rule()
        assert ("says nothing of 1 silently wrong result" in corpus.cli("lint")) == is_reported


class TestScan:
    def test_a_call_that_the_case_finds_is_reported_once(self, corpus):
        assert corpus.findings("F.gelu(x)", "2.4", "case", "variant") == [("bent", None)]

    def test_a_call_that_the_case_rules_out_is_not_reported(self, corpus):
        assert corpus.findings("F.gelu(x, approximate='tanh')", "2.4", "case") == []

    @pytest.mark.parametrize(("api", "release"), [("F.mish", "2.4"), ("F.gelu", "2.2")])
    def test_what_only_a_variant_covers_has_the_cases_remedy(self, corpus, api, release):
        found = corpus.findings(f"{api}(x)", release, "case", "variant", "title", "remedy")
        assert found == [("bent", f"every_x[{api}]", "It is bent", "Mend bent.")]

    def test_the_text_has_one_paragraph_and_says_which_place_differs(self, corpus):
        text = corpus.scan("F.gelu(x)\nF.mish(x)", "2.4")
        assert text.count("It is bent") == 1
        assert "possible: F.mish (wrong gradient: 2.2.2 to 2.5.1; fixed in 2.6.0)" in text

    @pytest.mark.parametrize("name", ["bent", "every_x"])
    def test_the_case_or_the_question_silences_it(self, corpus, name):
        assert corpus.findings(f"F.mish(x)  # torchcases: ignore[{name}]", "2.4", "case") == []


class TestDiff:
    def test_variants_are_counted_under_their_case(self, corpus):
        text = corpus.cli("diff", "2.1", "2.4")
        assert "Variants 2 variants of F.gelu, F.mish (ok, then wrong gradient)" in text
        assert "Variants that start failing" not in text

    @pytest.mark.parametrize("pair", [("2.1", "2.2"), ("2.5", "2.6")])
    def test_a_change_that_the_case_lacks_is_told_once(self, corpus, pair):
        (line,) = (each for each in corpus.cli("diff", *pair).split("\n") if "bent" in each)
        assert re.fullmatch(r"- It is bent \[bent\]: 2 variants of .*\. Mend bent\.", line)

    def test_json_ties_the_variants_to_the_case(self, corpus):
        said = json.loads(corpus.cli("diff", "2.1", "2.4", "--json"))
        assert [each["variants"] for each in said["changes"]] == [[GELU, "every_x[F.mish]"]]
        assert [each["remedy"] for each in said["variants"]] == ["Mend bent."] * 2

    def test_a_questions_own_change_has_no_workaround_or_source(self, corpus):
        corpus.write("bent/variants.toml", 'from = ["all"]\n')
        text = corpus.cli("diff", "2.1", "2.4")
        assert "It is bent" in text
        assert not re.search("Workaround|Source", text)


class TestSite:
    @pytest.mark.parametrize("release", ["2.4", "2.2"])
    def test_a_release_shows_the_bug_once(self, corpus, release):
        page = corpus.page(f"release/{release}.html")
        told = ("It is bent", "Mend bent.", "case/bent.html", "(2 variants)", "Not triaged")
        assert [page.count(each) for each in told] == [1, 1, 1, 1, 0]

    def test_an_api_leads_to_the_case(self, corpus):
        silent = corpus.page("api/F.mish.html").partition('<section id="silent">')[2]
        assert 'case/bent.html">It is bent</a>' in silent.partition("</section>")[0]


class TestWarnings:
    @pytest.fixture(autouse=True)
    def of_warnings(self, corpus):
        corpus.write("every_x/variants.toml", 'from = ["all"]\nwrong_is_warning = true\n')
        corpus.record(mish=("1.0.1 to 2.5.1: wrong", GONE[2]))
        corpus.rule()

    def test_scan(self, corpus):
        assert corpus.findings("F.mish(x)", "2.2", "symptom", "silent") == [("warns", False)]

    def test_diff(self, corpus):
        assert "every_x[F.mish]: warns, then ok" in corpus.cli("diff", "2.5", "2.6")

    def test_the_site(self, corpus):
        silent, loud = corpus.page("release/2.2.html").split('<section id="loud">')
        assert "F.mish" not in silent
        assert "A warning on 1.0.1 to 2.5.1" in loud

    def test_the_built_in_question_of_warnings_says_so(self):
        variant = Project(built_in("cases")).subject("every_call_is_quiet[F.sigmoid]")
        assert [span.is_silent for span in variant.timeline("cpu") if span.bug] == [False]


class TestPageOfBugs:
    def test_the_worst_come_first_and_reports_last(self, corpus):
        corpus.case("a_report", "1.0.1 reported-bug", 'impact = "training"', "cuda")
        corpus.case("b_odd", "1.0.1 silent-bug", 'impact = "curiosity"')
        corpus.case("c_error", "1.0.1 error")
        corpus.write(
            "c_error/case.toml", (corpus.root / "c_error/case.toml").read_text() + "bug = true"
        )
        corpus.case("d_crash", "1.0.1 loud-bug")
        corpus.case("e_silent", "1.0.1 silent-bug")
        corpus.case("f_training", "1.0.1 silent-bug", 'impact = "training"')
        page = corpus.bugs()
        assert "".join(re.findall(r"^\| It is (\w)", page, re.M)) == "fedcba"
        assert "| CUDA 1.0.1 (reported) |" in page.partition("## Only reported")[2]

    def test_a_bug_has_one_row_with_its_remedy_and_closed_report(self, corpus):
        url = "https://example.org/report/live"
        corpus.case("live", "1.0.1 ok, 2.2.2 loud-bug, 2.4.1 silent-bug", f'closed = ["{url}"]')
        corpus.record(gelu=ALIVE, mish=ALIVE)
        corpus.rule(RULING.format("live"))
        rows = [line for line in corpus.bugs().split("\n") if "It is" in line]
        assert rows == [f"| It is live | [live](live) | 2.2.2 | Mend live. | <{url}> (closed) |"]

    def test_a_variant_that_outlives_its_case_is_listed(self, corpus):
        corpus.record(gelu=ALIVE)
        assert f"| [bent](bent) | 2.2.2, in `{GELU}` | Mend bent. |" in corpus.bugs()

    def test_a_past_regression_has_one_row(self, corpus):
        row = "| 2.3.1 to 2.4.1 | wrong gradient | [bent](bent) | F.gelu, F.mish |"
        assert corpus.bugs().endswith(f"---|\n{row}\n")
