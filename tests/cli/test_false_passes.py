"""Ways in which a run could be green without having shown anything."""

import json
from xml.etree import ElementTree

import pytest

from tests.support.cases import BUG, FAILS, write_case
from tests.support.standin import torch_files

ABORTS_AT_EXIT = """
class Unloader:
    def __del__(self, abort=os.abort):
        abort()

os.unloader = Unloader()
"""


@pytest.mark.parametrize("how", ["--env=PYTHONOPTIMIZE=1", "--env=PYTHONOPTIMIZE=2"])
@pytest.mark.parametrize("flags", [[], ["--fresh"]])
def test_a_run_without_asserts_is_refused(run, cases, how, flags):
    write_case(cases, "one", repro=FAILS)
    done = run(how, *flags)
    assert done.returncode == 3
    assert "asserts are off" in done.output


def test_a_script_that_torch_leaves_early_is_not_ok(cli, cases, standin):
    write_case(cases, "one")
    python = standin(extra="def ones(size):\n    raise SystemExit(0)")
    done = cli("run", "--cases", cases, "--python", python)
    assert done.returncode == 1
    assert "sys.exit(0) was called inside a library" in done.stdout


def test_a_script_may_leave_through_unittest(run, cases):
    test = "class Test(unittest.TestCase):\n    def test_it(self):\n        assert torch.ones(1)\n"
    write_case(cases, "one", repro=f"import unittest, torch\n{test}unittest.main()")
    assert run().returncode == 0


@pytest.mark.parametrize(
    "extra",
    [ABORTS_AT_EXIT, "import weakref\nweakref.finalize(os, os.abort)"],
    ids=["destructor", "finalizer"],
)
def test_a_torch_that_dies_on_its_way_out_is_not_ok(cli, cases, standin, extra):
    write_case(cases, "one")
    done = cli("run", "--cases", cases, "--python", standin(extra=extra))
    assert done.returncode == 1
    assert "killed by SIGABRT while exiting" in done.stdout
    assert "so every script runs fresh" in done.stdout


def shows(value):
    return f"import torch\nassert torch.ones(1)[0] == 2, {value!r}"


@pytest.mark.parametrize(
    ("now", "verdict", "strict_code"),
    [("got 0.2501", "known-bug", 0), ("got 7.0", "reworded", 1), ("got nan", "reworded", 1)],
)
def test_a_known_bug_that_goes_wrong_in_a_new_way(run, cases, now, verdict, strict_code):
    folder = write_case(cases, "one", repro=shows(now), timeline=BUG)
    (folder / "symptoms.toml").write_text('[cpu]\n"1.0.1" = "0.25"\n')
    done = run()
    assert done.results["one", "repro"].verdict == verdict
    assert done.returncode == 0
    assert ("fails in a new way" in done.stdout) == bool(strict_code)
    assert run("--strict").returncode == strict_code


def test_a_damaged_symptoms_file_is_named(run, cases):
    folder = write_case(cases, "one", repro=FAILS, timeline=BUG)
    (folder / "symptoms.toml").write_text("[cpu]\nbanana = 3\n")
    done = run()
    assert done.returncode == 2
    assert "symptoms.toml:1: is damaged. Delete it, and record the case again" in done.output


@pytest.mark.parametrize(
    "flags",
    [["--tag=autograd", "--tag=autogard"], ["-m", "autograd or autogard"], ["good", "godo"]],
)
def test_a_misspelt_word_beside_a_right_one_is_refused(run, cases, flags):
    write_case(cases, "good")
    done = run(*flags)
    assert done.returncode == 2
    assert "Did you mean" in done.output


@pytest.mark.parametrize(
    "env",
    [{"PYTEST_ADDOPTS": "-k good"}, {"PYTEST_ADDOPTS": "-n auto"}, {"PYTEST_PLUGINS": "drop"}],
)
def test_pytests_variables_do_not_change_a_run(cli, cases, standin, tmp_path, env):
    write_case(cases, "good")
    write_case(cases, "bad", repro=FAILS)
    (tmp_path / "drop.py").write_text(
        "def pytest_collection_modifyitems(items):\n    del items[:2]"
    )
    done = cli("run", "--cases", cases, "--python", standin(), env=env)
    assert done.returncode == 1
    assert "3 as-expected, 1 regression" in done.stdout


def test_a_torch_on_pythonpath_is_tested_or_named(cli, cases, standin, tmp_path, pytestconfig):
    write_case(cases, "one")
    for name, text in torch_files("2.4.1").items():
        (tmp_path / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "mine" / name).write_text(text)
    command = ["run", "--cases", cases, "--python", standin("2.13.0")]
    env = {"PYTHONPATH": f"{pytestconfig.rootpath / 'src'}:{tmp_path / 'mine'}"}
    refused = cli(*command, env=env)
    assert refused.returncode == 2
    remedy = f"PYTHONPATH={tmp_path / 'mine'}"
    assert f"add --env {remedy}" in refused.output
    assert "torch 2.4.1 on cpu" in cli(*command, "--env", remedy, env=env).stdout


def test_a_refused_run_leaves_no_green_file_of_an_earlier_one(run, cli, cases, tmp_path):
    write_case(cases, "one")
    assert run("--junitxml=j.xml").returncode == 0
    assert run("--junitxml=j.xml", "misspelt").returncode == 2
    assert cli("report", "r.json", "--cases", cases).returncode == 3
    assert not (tmp_path / "j.xml").exists()


@pytest.mark.parametrize("flag", ["--json", "--junitxml"])
def test_an_unwritable_output_is_refused_before_any_script_runs(run, cases, tmp_path, flag):
    write_case(cases, "one", repro=f"import torch\nopen({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "file").touch()
    done = run(flag, "file/out")
    assert done.returncode == 3
    (line,) = done.output.splitlines()
    assert "file/out: cannot be written" in line
    assert not (tmp_path / "ran").exists()


def test_results_and_the_rerun_line_keep_variables_but_no_secret(run, cases, tmp_path):
    write_case(cases, "one", repro="import os, torch\nassert 0, os.environ['HF_TOKEN']")
    variables = ["ATEN_CPU_CAPABILITY=default", "HF_TOKEN=hunter22", "URL=https://me:pw99@x.org/"]
    done = run(*(f"--env={each}" for each in variables), "--junitxml=j.xml")
    (ran,) = json.loads((tmp_path / "r.json").read_text())["runs"]
    assert ran["env"] == {
        "ATEN_CPU_CAPABILITY": "default",
        "HF_TOKEN": "<secret>",
        "URL": "https://<secret>@x.org/",
    }
    rerun = next(line for line in done.stdout.splitlines() if "rerun" in line)
    assert "--env=ATEN_CPU_CAPABILITY=default" in rerun
    for text in (done.output, *((tmp_path / name).read_text() for name in ("r.json", "j.xml"))):
        assert "hunter22" not in text
        assert "pw99" not in text


@pytest.mark.parametrize("command", ["run", "list", "show", "sweep", "lint"])
def test_no_text_becomes_a_workflow_command(cli, cases, standin, command):
    text = "\n::error::one\n  ::stop-commands::two\r::add-mask::three ##[error]four"
    folder = write_case(cases, "one", repro=f"import torch\n'''{text}'''\nraise OSError({text!r})")
    toml = folder / "case.toml"
    toml.write_text(toml.read_text().replace("Something goes wrong", "::error::a ##[error]title"))
    arguments = {
        "run": ["--cases", cases, "--python", standin()],
        "show": ["--cases", cases, "one"],
        "sweep": [folder / "repro.py", "--markdown", "--python", standin()],
    }.get(command, ["--cases", cases])
    output = cli(command, *arguments).output
    assert "one" in output
    assert [line for line in output.splitlines() if line.strip().startswith("::")] == []
    assert "##[" not in output


def test_cases_in_subfolders_are_the_same_for_every_command(run, cli, cases):
    write_case(cases / "rnn", "deep")
    assert "deep" in cli("list", "--cases", cases).stdout
    assert run("deep").returncode == 0
    write_case(cases / "optim", "deep")
    done = run()
    assert done.returncode == 2
    assert "have the same name" in done.output


def test_shards_run_each_case_once_and_report_misses_none(run, cli, cases, tmp_path):
    for number in range(7):
        write_case(cases, f"case_{number}")
    for number in (1, 2, 3):
        run("--shard", f"{number}/3", "--json", f"parts/{number}.json", "--junitxml=j.xml")
        assert int(ElementTree.parse(tmp_path / "j.xml").find("testsuite").get("tests")) in (4, 6)
    files = sorted((tmp_path / "parts").iterdir())
    rows = [row for file in files for row in json.loads(file.read_text())["runs"][0]["results"]]
    assert len({(row["case"], row["script"]) for row in rows}) == len(rows) == 14
    assert cli("report", "parts", "--cases", cases).returncode == 0
    files[1].unlink()
    done = cli("report", "parts", "--cases", cases)
    assert done.returncode == 3
    assert "shard 2/3 has no results" in done.stdout


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1", "1/999", "a/b"])
def test_a_bad_shard_is_refused(run, cases, shard):
    write_case(cases, "one")
    done = run("--shard", shard)
    assert done.returncode == 2
    assert "is not a shard" in done.output
