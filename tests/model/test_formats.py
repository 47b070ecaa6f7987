"""Files in tests/formats were written by released versions. They are never edited."""

import json
from pathlib import Path

import pytest

from torchcases import load_case
from torchcases.errors import FileError
from torchcases.model.results import Results, Verdict
from torchcases.project import Project
from torchcases.scan.triggers import read_triggers

FORMAT_1 = Path(__file__).parents[1] / "formats" / "1"
SUITE = FORMAT_1 / "suite"


def test_a_format_1_case_opens_whole():
    case = load_case(FORMAT_1 / "every_key")
    assert (case.kind, case.tags, case.needs) == ("framework-bug", ("dtype",), ("mkl", "gpu-16gb"))
    assert (str(case.earliest), str(case.until)) == ("1.4.0", "2.18.0")
    assert (case.threads, case.timeout, case.fresh) == (2, 7.5, True)
    assert case.wordings == ("Found another dtype",)
    first, second, third = case.timeline("cpu")
    assert (first.type, first.message, first.at) == ("RuntimeError", "Found dtype", "backward()")
    assert (first.warns, first.bug, first.link) == ("sizes differ", True, "https://example.org/2")
    assert second.outcomes == ("wrong", "crash")
    assert (str(third.since), third.fixed.outcomes) == ("2.17.0.dev20261224", ("raises",))
    assert case.timeline("cuda")[0].reported


def test_a_format_1_suite_opens_with_its_cases():
    project = Project(SUITE / "torch-cases")
    assert project.suite.torch == ("1.11", "2.1", "2.13")
    adam, _ = project.cases()
    assert project.errors == []
    assert [(span.when, span.outcomes) for span in adam.timeline("cpu")] == [
        ("1.0.1 to 1.4.0", ("wrong",)),
        ("1.5.0 onwards", ("ok",)),
    ]
    assert list(map(str, adam.symptoms["cpu"])) == ["1.0.1"]
    assert read_triggers(adam.path).calls


def test_a_format_1_question_opens_with_its_catalogue_and_timelines(cli):
    listed = cli("list", "--variants", cwd=SUITE).stdout.replace("every_transposed", "")
    right = "cpu 1.11.0: ok, 2.1.2: ok, 2.13.0: ok"
    assert dict(line.split("  ") for line in listed.splitlines()) == {
        "[F.gelu]": right,
        "[F.gelu-transposed]": "cpu 1.11.0: ok, 2.1.2: wrong gradient, 2.13.0: ok",
        "[F.gelu-tanh]": "cpu 2.1.2: ok, 2.13.0: ok",
        "[F.gelu-tanh-transposed]": "cpu 2.1.2: ok, 2.13.0: ok",
        "[torch.sin]": right,
        "[torch.sin-transposed]": right,
        "[Tensor.sin]": right,
        "[Tensor.sin-transposed]": right,
    }
    assert cli("lint", cwd=SUITE).stdout == "0 problems in 2 cases\n"


def test_a_format_1_baseline_remembers_a_variants_regression(cli):
    done = cli("report", "results.json", "--baseline", "baseline.json", "--markdown=-", cwd=SUITE)
    assert done.stdout.startswith("**Nothing surprising, 1 recovered.**")
    assert "its verdict was regression from 2.1.2" in done.stdout


def test_format_1_results_are_of_todays_variants(cli):
    done = cli("report", "results.json", "--markdown=-", cwd=SUITE)
    assert "y.backward(layout(" in done.stdout
    assert "It has been edited" not in done.stdout


@pytest.mark.real
def test_a_format_1_suite_runs(cli, new_build):
    done = cli("run", "--variants", "--strict", "--python", new_build.python, cwd=SUITE)
    assert "4 as-expected; variants: 8 as-expected" in done.stdout
    assert done.returncode == 0


@pytest.mark.parametrize("name", ["results.json", "suite/results.json", "suite/baseline.json"])
def test_a_format_1_results_file_opens_whole(tmp_path, name):
    results = Results.read(FORMAT_1 / name)
    assert {result.verdict for _, result in results} >= {Verdict.REGRESSION, Verdict.AS_EXPECTED}
    results.write(tmp_path / "again.json")

    def within(old, new):
        if isinstance(old, dict):
            return all(key in new and within(value, new[key]) for key, value in old.items())
        if isinstance(old, list):
            return len(old) == len(new) and all(map(within, old, new))
        return old == new

    files = (FORMAT_1 / name, tmp_path / "again.json")
    assert within(*(json.loads(path.read_text()) for path in files))


def results_with(**result):
    run = {"build": {"version": "2.16.0"}, "device": "cpu", "unheard_of": 1}
    run["results"] = [{"case": "a", "script": "repro", "outcome": "ok", **result}]
    return json.dumps({"format": 1, "runs": [run]})


def test_the_smallest_results_file_opens_despite_keys_from_the_future(tmp_path):
    (tmp_path / "r.json").write_text(results_with(colour="red"))
    ((_, result),) = Results.read(tmp_path / "r.json")
    assert result.observed.outcome == "ok"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (results_with()[:-9], "cut short"),
        ('{"format": 2, "runs": []}', "newer than this tool"),
        ("[]", "not a results file"),
        ('{"format": 1}', "'runs' is missing"),
        (results_with(outcome="fine"), "unknown outcome"),
        (results_with(verdict="fine"), "not a results file"),
        (results_with(message=3), "message cannot be 3"),
    ],
)
def test_a_bad_results_file_says_why(tmp_path, text, words):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(FileError, match=words):
        Results.read(tmp_path / "r.json")
