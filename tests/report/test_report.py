from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from tests.support.cases import PASSES, write_case
from tests.support.nights import run, save
from tests.support.wheel_index import NEXT, commit, night
from torchcases.cli import main
from torchcases.model.results import Results

GOOD, BAD = "as-expected", "regression"


@pytest.fixture
def report(tmp_path, cases, capsys):
    """Reports on one night, against the baseline that the nights before it saved."""
    for name in "abc":
        write_case(cases, name)
    baseline = tmp_path / "baseline.json"

    def one_night(*runs, flags=()):
        files = [save(tmp_path / f"{number}.json", each) for number, each in enumerate(runs)]
        arguments = [*files, "--cases", cases, "--save-baseline", baseline, *flags]
        if baseline.exists():
            arguments += ["--baseline", baseline]
        arguments += ["--markdown", tmp_path / "report.md"]
        code = main(["report", *map(str, arguments)])
        return code, capsys.readouterr().out

    return one_night


def section(text, title):
    return text.partition(f"\n{title}:\n")[2].partition("\n\n")[0]


def test_new_ongoing_and_recovered_are_apart_and_the_last_good_build_is_remembered(report):
    assert report(run(5, a=GOOD, b=GOOD, c=GOOD))[0] == 0
    report(run(4, a=BAD, b=BAD, c=GOOD))
    report(run(3, a=BAD, b=BAD, c=GOOD))
    code, out = report(run(2, a=BAD, b=GOOD, c="changed"))
    assert code == 1
    assert "1 new surprise, 1 ongoing surprise, 1 recovered." in out
    assert section(out, "New surprises").startswith("  c repro, nightly on cpu: changed")
    assert f"last good {night(3)}, first bad {night(2)}" in section(out, "New surprises")
    assert f"last good {night(5)}, first bad {night(4)}" in section(out, "Ongoing surprises")
    assert section(out, "Recovered").startswith("  b repro")


def test_a_baseline_does_not_grow(report, tmp_path):
    sizes = []
    for age in range(9, 0, -1):
        report(run(age, a=GOOD, b=GOOD if age == 9 else BAD))
        sizes.append(len(list(Results.read(tmp_path / "baseline.json"))))
    assert sizes[2:] == [4] * 7


def test_a_night_that_could_not_run_neither_recovers_nor_forgets(report):
    report(run(4, a=GOOD))
    report(run(3, a=BAD))
    code, out = report(run(2, error="the nightly index is stale"))
    assert code == 3
    assert "could not run: the nightly index is stale" in section(out, "Jobs that did not deliver")
    assert f"not checked since {night(3)}" in section(out, "Ongoing surprises")
    assert "Recovered" not in out
    out = report(run(1, a=BAD))[1]
    assert f"last good {night(4)}, first bad {night(3)}" in section(out, "Ongoing surprises")


@pytest.mark.parametrize("rest", [{"b": "skipped"}, {}], ids=["skipped", "absent"])
def test_a_script_that_stops_running_is_flagged_until_it_runs_again(report, rest):
    report(run(4, a=GOOD, b=GOOD, c="skipped"))
    for age in (3, 2):
        code, out = report(run(age, a=GOOD, c="skipped", **rest))
        (line,) = section(out, "Used to run, and no longer do").splitlines()
        assert (code, line[:9]) == (3, "  b repro")
        assert line.endswith(f"last ran on {night(4)}")
    assert report(run(1, a=GOOD, b=GOOD))[0] == 0


def test_a_case_that_was_ended_or_removed_is_mentioned_once(report, cases):
    write_case(cases, "ended", top=f'until = "{NEXT}"')
    report(run(3, a=GOOD, ended=BAD, removed=GOOD))
    code, out = report(run(2, a=GOOD, ended="skipped"))
    assert (code, len(section(out, "Used to run, and no longer apply").splitlines())) == (0, 2)
    assert "Used to run" not in report(run(1, a=GOOD, ended="skipped"))[1]


def test_with_the_wrong_cases_a_lost_script_is_not_taken_for_a_removed_one(report):
    report(run(2, foreign=GOOD, other=GOOD))
    assert report(run(1, foreign=GOOD))[0] == 3


def test_a_job_stays_missing_until_it_is_no_longer_expected(report):
    report(run(3, a=GOOD), run(3, "cuda", a=GOOD))
    for age in (2, 1):
        code, out = report(run(age, a=GOOD))
        assert code == 3
        assert "nightly on cuda: its results are missing" in out
    assert report(run(0, a=GOOD), flags=["--expect", "nightly/cpu"])[0] == 0
    code, out = report(run(0, a=GOOD), flags=["--expect", "2.4/cpu"])
    assert code == 3
    assert "2.4.1 on cpu: its results are missing" in out


def test_a_nightly_job_that_skipped_everything_is_not_covered_by_another(report):
    code, out = report(run(0, a=GOOD), run(0, "cuda", a="skipped"))
    assert code == 3
    assert "nightly on cuda: could not run: nothing ran" in out


def test_one_machine_does_not_recover_for_another(report):
    report(run(1, a=BAD))
    code, out = report(run(0, a=GOOD), run(0, a=BAD))
    assert code == 1
    assert "1 ongoing surprise." in out


def test_one_release_can_be_the_baseline_of_another_build(report):
    report(run("2.13.0", a=GOOD))
    out = report(run(0, a=BAD))[1]
    assert f"last good 2.13.0, first bad {night(0)}" in out
    assert "missing" not in out


def test_a_release_cannot_stand_in_for_the_nightly(report):
    report(run(1, a=GOOD))
    assert report(run("2.13.0", a=GOOD))[0] == 3


def test_a_rewording_fails_only_a_strict_run(report):
    assert report(run(1, a="reworded"))[0] == 0
    assert report(replace(run(0, a="reworded"), strict=True))[0] == 1


def test_a_regression_is_ready_to_file(report, tmp_path):
    report(run(2, "cuda", a=GOOD, b=GOOD))
    report(run(1, "cuda", a=BAD, b="changed"), flags=["--upstream", tmp_path / "up"])
    (file,) = (tmp_path / "up").iterdir()
    text = file.read_text()
    assert f"```python\n{PASSES}```" in text
    assert "`python repro.py cuda`" in text
    assert "**Expected:** `ok`" in text
    assert '**Observed:** `raises Error "it differs"`' in text
    assert f"last good {night(2)}, first bad {night(1)}" in text
    assert f"/compare/{commit(night(2))}...{commit(night(1))}\n" in text
    assert "python: 3.12.1" in text
    page = (tmp_path / "report.md").read_text()
    assert text in page
    assert f"torchcases bisect a --good {night(2)} --bad {night(1)} --device cuda" in page


def test_the_report_to_file_says_what_it_took_to_show_the_bug(report, tmp_path):
    ran = run(0, a=BAD)
    ran.results[0] = replace(ran.results[0], note="it showed with A=1")
    report(ran)
    assert "**Note:** it showed with A=1" in (tmp_path / "report.md").read_text()


def test_a_repro_that_changed_since_the_run_says_so(report, tmp_path):
    ran = run(0, a=BAD)
    ran.results[0] = replace(ran.results[0], digest="0" * 16)
    report(ran)
    assert "It has been edited since this result" in (tmp_path / "report.md").read_text()


def test_the_markdown_fits_however_much_failed(report, tmp_path):
    names = [f"case{number}" for number in range(600)]
    jobs = [run(f"1.{minor}.0", error="\N{SNOWMAN}" * 900) for minor in range(300)]
    everything = run(0, message="\N{SNOWMAN}" * 3000, **dict.fromkeys(names, BAD))
    report(everything, *jobs, flags=["--upstream", tmp_path / "up"])
    page = (tmp_path / "report.md").read_text()
    assert 50_000 < len(page.encode()) < 65_536
    assert page.startswith("**600 surprises, 300 jobs that could not run.**")
    shown = page.count("<details>")
    assert shown == page.count("</details>") > 0
    assert f"{600 - shown} more reports did not fit" in page
    assert len(list((tmp_path / "up").iterdir())) == 600


def test_text_from_a_run_stays_text(report, tmp_path):
    hostile = "x\n````\n</details><img src=x> [a](http://example.org) @someone \x1b[2J `"
    name = "../../<img src=y>"
    runs = run(0, message=hostile, **{name: BAD}), run(0, "cuda", error=hostile)
    _, out = report(*runs, flags=["--upstream", tmp_path / "up"])
    (filed,) = (tmp_path / "up").iterdir()
    assert "\x1b" not in out
    for file in (tmp_path / "report.md", filed):
        html = MarkdownIt().render(file.read_text())
        assert "&lt;img src=x&gt;" in html
        assert "<img" not in html
        assert "<a " not in html
        assert html.count("<details>") == html.count("</details>")


def test_a_folder_stands_for_its_files_and_an_empty_one_is_no_pass(tmp_path, cases, capsys):
    folder = tmp_path / "results"
    folder.mkdir()
    arguments = ["report", str(folder), "--cases", str(cases)]
    assert main(arguments) == 3
    assert "Nothing ran" in capsys.readouterr().out
    save(folder / "job" / "cpu.json", run(0, ones=BAD))
    assert main(arguments) == 1


@pytest.mark.dependencies
def test_the_site_needs_no_results_but_a_report_does(tmp_path, cases, capsys):
    assert main(["report", "--cases", str(cases)]) == 2
    assert "name the results files" in capsys.readouterr().err
    assert main(["report", "--cases", str(cases), "--html", str(tmp_path / "site")]) == 0
    assert "Something goes wrong" in (tmp_path / "site" / "index.html").read_text()


def test_a_file_without_verdicts_is_not_green_beside_a_good_one(report):
    swept = run(0, "cuda", a=GOOD)
    swept.results[0] = replace(swept.results[0], verdict=None)
    code, out = report(run(0, a=GOOD), swept)
    assert code == 3
    assert "its results have no verdicts" in out


def test_a_file_without_runs_is_not_green_beside_a_good_one(report, tmp_path):
    code, out = report(run(0, a=GOOD), flags=[save(tmp_path / "empty.json")])
    assert code == 3
    assert "empty.json" in out


def test_older_results_neither_recover_nor_replace_the_baseline(report):
    report(run(3, a=GOOD))
    report(run(1, a=BAD))
    code, out = report(run(2, a=GOOD))
    assert code == 3
    assert "older than the baseline's" in out
    assert "Recovered" not in out
    assert f"first bad {night(1)}" in section(report(run(0, a=BAD))[1], "Ongoing surprises")


@pytest.mark.parametrize("how", [{"threads": 2}, {"env": {"ATEN_CPU_CAPABILITY": "default"}}])
def test_two_conditions_never_merge_in_a_baseline(report, how):
    report(run(2, a=GOOD), replace(run(2, a=BAD), **how))
    code, out = report(run(1, a=GOOD))
    assert code == 3
    assert "its results are missing" in out
    assert "Recovered" not in out
    assert "1 recovered" in report(run(0, a=GOOD), replace(run(0, a=GOOD), **how))[1]


def test_the_report_to_file_repeats_the_variables(report, tmp_path):
    report(replace(run(2, a=GOOD), env={"A": "b c"}))
    report(replace(run(1, a=BAD), env={"A": "b c"}))
    page = (tmp_path / "report.md").read_text()
    assert "`env 'A=b c' python repro.py`" in page
    assert f"--bad {night(1)} '--env=A=b c'" in page
