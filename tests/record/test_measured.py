"""A case's timeline knows where it was measured, and no command says more than that."""

import json

import pytest

from tests.conftest import ROOT
from tests.support.cases import write_case
from tests.support.gpu import HOPPER
from tests.support.timelines import timeline
from torchcases import load_case

FIXED_IN_2_14 = "import torch\nassert torch.__version__ >= '2.14', 'too old'\n"
NOT_MEASURED = "not measured on 2.14.1, 2.15.0"


@pytest.fixture
def ask(cli, standin, tmp_path):
    """Runs a command on one case, which was fixed in 2.14 and recorded on three releases."""
    folder = write_case(tmp_path / "cases", "one", repro=FIXED_IN_2_14, timeline="")
    (folder / "triggers.toml").write_text('[[trigger]]\napi = "torch.ones"\n')

    def run(*arguments):
        return cli(*arguments, "--cases", "cases")

    builds = [f"--python={standin(version)}" for version in ("2.12.1", "2.13.0", "2.16.0")]
    assert run("record", "one", *builds).returncode == 0
    return run


def test_list_and_show_name_the_gap(ask):
    assert f"[2.12.1 to 2.13.0 ({NOT_MEASURED})]" in ask("list").stdout
    assert "Before that, not measured on 26 releases from 1.0.1" in ask("show", "one").stdout


@pytest.mark.parametrize(("old", "new"), [("2.15", "2.16"), ("2.4", "2.13")])
def test_diff_compares_no_release_that_was_not_measured(ask, tmp_path, old, new):
    assert "was not measured, so nothing was compared" in ask("diff", old, new).stderr
    write_case(tmp_path / "cases", "other")
    answer = json.loads(ask("diff", old, new, "--json").stdout)
    assert answer["changes"] == []
    assert [gap["cases"] for gap in answer["unmeasured"]] == [["one"]]


def test_scan_is_sure_neither_of_the_bug_nor_of_its_fix(ask, tmp_path):
    (tmp_path / "a.py").write_text("import torch\ntorch.ones(1)\n")
    (finding,) = json.loads(ask("scan", "a.py", "--torch=2.15", "--json").stdout)["findings"]
    assert finding["confidence"] == "possible"
    assert finding["releases"] == f"2.12.1 to 2.13.0 ({NOT_MEASURED}); fixed in 2.16.0 or before"
    assert "2.4.1 was not measured for 1 case" in ask("scan", "a.py", "--torch=2.4").stdout


def test_the_site_draws_no_release_that_was_not_measured(ask, tmp_path):
    ask("report", "--html", "site")
    assert 'title="2.15.0: not measured"' in (tmp_path / "site/case/one.html").read_text()
    assert "not measured for 1 case" in (tmp_path / "site/release/2.15.html").read_text()


def test_a_run_in_the_gap_accepts_either_neighbour_and_says_so(ask, standin):
    done = ask("run", "--strict", "--python", standin("2.15.0"))
    assert done.returncode == 0
    assert "this release was not measured for 1 case" in done.stdout


def test_lint_asks_for_the_gap_until_the_change_is_found(ask, standin, tmp_path):
    assert "`torchcases record one --torch 2.14.1 --torch 2.15.0`" in ask("lint").stdout
    ask("record", "one", "--python", standin("2.14.1"))
    assert "not measured" not in ask("lint").stdout
    assert [span.when for span in load_case(tmp_path / "cases/one").timeline("cpu")] == [
        "2.12.1 to 2.13.0",
        "2.14.1 onwards (not measured on 2.15.0)",
    ]


def test_a_release_that_was_just_added_was_not_measured(cli, cases, standin, tmp_path):
    (tmp_path / "src" / "torchcases").mkdir(parents=True)
    added = '"2.17.0" = { source = "pypi", python = "3.12.15", numpy = "2.5.4" }\n'
    (tmp_path / "matrix.toml").write_text((ROOT / "matrix.toml").read_text() + added)
    assert cli("diff", "2.16", "2.17").returncode == 3
    assert "1.0.1 to 2.16.0 (not measured on 2.17.0)" in cli("show", "ones").stdout
    cli("record", "ones", "--python", standin("2.17.0"))
    assert "No change among 1 case" in cli("diff", "1.0", "2.17").stdout


def test_a_sweep_claims_no_release_between_its_builds(cli, standin, tmp_path):
    (tmp_path / "a.py").write_text("import torch")
    builds = [f"--python={standin(version)}" for version in ("2.4.1", "2.15.0", "2.16.0")]
    assert "2.4.1, 2.15.0 to 2.16.0  ok" in cli("sweep", "a.py", *builds).stdout


@pytest.mark.parametrize("flags", [["--env=A=b"], ["--threads=2"]])
def test_a_run_that_is_not_plain_is_recorded_only_if_asked(ask, standin, flags):
    python = f"--python={standin('2.15.0')}"
    assert "is no plain timeline" in ask("record", "one", python, *flags).stderr
    assert ask("record", "one", python, "--as-plain", *flags).returncode == 0


def test_a_gpus_record_keeps_the_cpus_bug_and_makes_no_later_release_red(cli, standin, tmp_path):
    start = "import sys, torch\ntorch.ones(1, device=sys.argv[1])\n"
    repro = f"{start}assert torch.__version__ >= '2.14', 'too old'\n"
    entries = timeline("1.0.1 silent-bug, 2.14.1 ok")
    folder = write_case(
        tmp_path / "cases", "one", repro=repro, fixed=start, timeline=entries, kind="user-error"
    )

    def on_gpu(version, *flags):
        python = standin(version, card=HOPPER)
        return cli("run", "--cases=cases", "--device=cuda", "--strict", "--python", python, *flags)

    on_gpu("2.11.0", "--json=r.json")
    assert cli("record", "--cases=cases", "--from=r.json").returncode == 0
    assert [span.bug for span in load_case(folder).timeline("cuda")] == [True]
    assert [on_gpu(v).returncode for v in ("2.13.0", "2.16.0", "2.17.0.dev20261224")] == [0, 0, 0]


def test_lint_asks_for_a_cuda_entry_where_a_wording_quotes_its_assert(cli, tmp_path):
    write_case(tmp_path / "cases", "one", top='wordings = ["Assertion `index < size` failed"]')
    assert "Add a [[cuda]] entry" in cli("lint", "--cases=cases").stdout
