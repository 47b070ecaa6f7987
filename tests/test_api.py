"""torchcases.run, on a stand-in torch."""

import pytest

import torchcases
from tests.support.cases import FAILS, write_case
from torchcases.errors import UsageError


def verdicts(run):
    return {(result.case, result.script): result.verdict for result in run.results}


def test_it_gives_what_the_command_writes(cli, cases, standin, tmp_path):
    write_case(cases, "broke", repro=FAILS)
    pythons = [standin("2.4.1"), standin("2.13.0")]
    results = torchcases.run(cases=cases, python=pythons)
    done = cli("run", "--cases", cases, *(f"--python={each}" for each in pythons), "--json=r.json")
    written = torchcases.Results.read(tmp_path / "r.json")
    assert list(map(verdicts, results.runs)) == list(map(verdicts, written.runs))
    assert verdicts(results.runs[0])["broke", "repro"] == "regression"
    assert results.exit_code == done.returncode == 1


def test_one_name_and_one_path_need_no_list(cases, standin):
    write_case(cases, "other")
    (run,) = torchcases.run("ones", cases=str(cases), python=standin()).runs
    assert list(verdicts(run)) == [("ones", "repro"), ("ones", "fixed")]


def test_paths_may_be_strings(cases, standin, tmp_path):
    assert torchcases.load_case(str(cases / "ones")).name == "ones"
    results = torchcases.run(cases=cases, python=standin())
    results.write(str(tmp_path / "r.json"))
    assert torchcases.Results.read(str(tmp_path / "r.json")) == results


def test_the_condition_reaches_the_scripts_and_the_results(cases, standin):
    repro = "import os, torch\nassert torch.get_num_threads() == 2\nassert os.environ['A'] == 'b'"
    write_case(cases, "one", repro=repro)
    results = torchcases.run("one", cases=cases, python=standin(), threads=2, env={"A": "b"})
    assert results.exit_code == 0
    assert results.runs[0].condition.name == "cpu --threads=2 --env=A=b"


def test_a_bad_case_and_a_bad_build_hide_nothing_else(cases, standin):
    write_case(cases, "misspelt", top="timout = 3")
    results = torchcases.run(cases=cases, python=[standin(extra="1 / 0"), standin("2.4.1")])
    (error,) = results.errors
    assert "Did you mean 'timeout'?" in error
    assert "division by zero" in results.runs[0].error
    assert set(verdicts(results.runs[1]).values()) == {"as-expected"}


def test_selecting_nothing_is_not_green(cases, standin):
    assert torchcases.run(cases=cases, python=standin(), tags="rnn").exit_code == 3


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ({"names": "onse"}, "Did you mean 'ones'?"),
        ({"device": "tpu"}, "Choose from: cpu, cuda"),
        ({"threads": 0}, "above 0"),
        ({"max_memory": -1}, "above 0"),
        ({"torch": 2.4}, "Put it in quotes"),
        ({"env": ["A=B"]}, "Give a dict"),
        ({"shard": (1, 2)}, "not a shard"),
        ({"shard": "2"}, "not a shard"),
        ({"tags": ["autograd", "autogard"]}, "Did you mean 'autograd'?"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused(cases, standin, how, words):
    with pytest.raises(UsageError, match=words):
        torchcases.run(cases=cases, python=standin(), **how)
