"""`torchcases run`, on a stand-in torch."""

import shlex
from xml.etree import ElementTree

import pytest

from tests.conftest import ROOT
from tests.support.cases import BUG, FAILS, LATER, write_case
from tests.support.standin import make_interpreter
from torchcases.cli import COMMANDS
from torchcases.model.results import Results

REFUSES = """
    [[cpu]]
    since = "1.0.1"
    outcome = "raises"
    type = "ValueError"
    message = "old words"
    at = "raise ValueError"
"""


@pytest.mark.dependencies
def test_a_failure_shows_all_that_is_needed_and_its_command_reruns_it(run, cli, cases):
    write_case(cases, "fine")
    write_case(cases, "broke", repro=FAILS + "\n", top="timeout = 9")
    done = run()
    assert done.returncode == 1
    for words in ("regression", "expected  ok", 'observed  wrong "one is not two"', "torch 2.13.0"):
        assert words in done.stdout
    assert "https://example.org/report/broke" in done.stdout
    assert 'repro.py", line 2, in <module>' in done.stdout
    assert done.results["broke", "repro"].observed.fresh
    rerun = next(line for line in done.stdout.splitlines() if line.strip().startswith("rerun"))
    again = cli(*shlex.split(rerun)[2:])
    assert again.returncode == 1
    assert "1 as-expected, 1 regression" in again.stdout


def test_a_known_bug_passes_and_a_vanished_one_does_not(run, cases):
    write_case(cases, "still", repro=FAILS, timeline=BUG)
    write_case(cases, "gone", timeline=BUG)
    assert (run("still").returncode, run("gone").returncode) == (0, 1)
    assert run().results["gone", "repro"].verdict == "resolved"


def test_a_rewording_fails_only_a_strict_run(run, cases):
    write_case(cases, "one", repro="import torch\nraise ValueError('new words')", timeline=REFUSES)
    done = run()
    assert done.returncode == 0
    assert "reworded: one repro" in done.stdout
    assert run("--strict").returncode == 1


@pytest.mark.parametrize("flags", [[], ["-k", "nothing"], ["--tag", "nothing"]])
def test_a_run_in_which_nothing_ran_is_not_green(run, cases, flags):
    write_case(cases, "one", timeline=LATER)
    done = run(*flags)
    assert done.returncode == 3
    assert "nothing ran" in done.output.lower()


def test_an_unmet_need_is_skipped_with_the_reason(run, cases):
    write_case(cases, "one", top='needs = ["mkl"]')
    assert run().results["one", "repro"].reason == "the case needs MKL"


def test_a_bad_case_gets_one_message_and_hides_no_other(run, cases):
    write_case(cases, "good")
    write_case(cases, "misspelt", top="timout = 3")
    write_case(cases, "unrecorded", timeline="")
    (write_case(cases, "incomplete") / "fixed.py").unlink()
    done = run()
    assert done.returncode == 2
    for words in (
        "Did you mean 'timeout'?",
        "fixed.py: is missing",
        "torchcases record unrecorded",
    ):
        assert done.output.count(words) == 1
    assert [r.verdict for r in done.results.values()] == ["as-expected"] * 2


def test_a_build_that_does_not_import_hides_no_other(run, cases, standin):
    write_case(cases, "one")
    done = run("--python", standin("2.4.1", extra="raise OSError('libomp is missing')"))
    assert done.returncode == 3
    assert done.output.count("libomp is missing") == 1
    assert "torch 2.13.0 on cpu: 2 as-expected" in done.stdout


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        (["--torch", "banana"], 2, "not a torch version"),
        (["--torch", "lates"], 2, "Did you mean 'latest'?"),
        (["--python", "/no/such/python"], 2, "no such program"),
        (["--python", "/bin/false"], 2, "not a working Python"),
        (["--cases", "nowhere"], 2, "no such folder"),
        (["--torch", "2.13", "--no-such-flag"], 2, "unrecognized arguments"),
        (["gru_dtype"], 2, "Did you mean 'gru_dtype_gpu'?"),
    ],
)
def test_bad_usage_gets_one_message(cli, flags, code, words):
    done = cli("run", *flags)
    assert done.returncode == code, done.output
    assert done.output.count(words) == 1


def test_an_interpreter_without_torch_is_told_what_to_do(cli, tmp_path):
    done = cli("run", "--python", make_interpreter(tmp_path / "empty", {}))
    assert done.returncode == 3
    assert done.output.count("has no torch") == 1
    assert "--torch" in done.output


def test_a_results_file_that_cannot_be_written_is_not_green(run, cases):
    write_case(cases, "one")
    done = run("--json", "/dev/full")
    assert done.returncode == 3
    assert "No space left" in done.output


def test_threads_and_env_reach_the_scripts(run, cases):
    check = "import os, torch\nassert (torch.get_num_threads(), os.environ['A']) == ({}, 'b=c')"
    write_case(cases, "follows", repro=check.format(2))
    write_case(cases, "insists", repro=check.format(3), top="threads = 3")
    assert run("--threads", "2", "--env", "A=b=c").returncode == 0


def test_torch_is_imported_once_for_each_job(cli, cases, standin, tmp_path):
    for number in range(10):
        write_case(cases, f"case_{number}")
    python = standin(extra=f"open({str(tmp_path / 'imports')!r}, 'a').write('.')")
    assert cli("run", "--cases", cases, "--python", python, "-n", "2").returncode == 0
    assert (tmp_path / "imports").read_text() == ".."


def test_a_scripts_text_stays_text(run, cases, tmp_path):
    text = "\x1b]0;title\x07</failure><b>\x00"
    write_case(cases, "one", repro=f"import torch\nprint({text!r})\nraise ValueError({text!r})")
    done = run("--junitxml", "j.xml")
    assert not set(done.output) & set("\x1b\x07\x00")
    assert "</failure><b>" in ElementTree.parse(tmp_path / "j.xml").find(".//failure").text


@pytest.mark.parametrize("command", [["--help"], ["list"], ["show", "gru_dtype_gpu"]])
def test_the_light_commands_load_nothing_heavy(python_m, command):
    done = python_m("torchcases", *command, env={"PYTHONPROFILEIMPORTTIME": "1"}, cwd=ROOT)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "torchcases.cli" in loaded
    assert not loaded & {"pytest", "rich", "rattler", "jinja2", "tomlkit", "torch"}
    assert "gru_dtype_gpu" in done.stdout or command == ["--help"]


def test_the_help_groups_every_command_by_purpose(cli):
    groups = [block.splitlines() for block in cli("--help").stdout.split("\n\n")]
    commands = {lines[0]: [line.split()[0] for line in lines[1:]] for lines in groups}
    assert commands["Understand an error:"] == ["explain"]
    assert commands["Plan an upgrade:"] == ["diff", "scan"]
    assert {name for names in commands.values() for name in names} >= COMMANDS.keys()


def test_a_run_that_stopped_early_says_so_in_its_results(run, cases, tmp_path):
    write_case(cases, "a", repro=FAILS)
    write_case(cases, "b")
    assert run("-x").returncode == 1
    assert Results.read(tmp_path / "r.json").interrupted
    run()
    assert not Results.read(tmp_path / "r.json").interrupted


@pytest.mark.parametrize(
    ("version", "is_measured"), [("2.1.2", True), ("2.1.0", True), ("2.1.1", False)]
)
def test_a_run_says_where_a_patch_release_was_not_measured(
    cli, cases, standin, tmp_path, version, is_measured
):
    write_case(cases, "one", top='also_measured = ["2.1.0"]')
    done = cli("run", "--cases", cases, "--python", standin(version), "--json", "r.json")
    assert done.returncode == 0
    assert ("this release was not measured for 1 case." not in done.stdout) == is_measured
    assert {not r.unmeasured for _, r in Results.read(tmp_path / "r.json")} == {is_measured}
