"""sweep and record, as a contributor runs them."""

import codecs
import json

import pytest

from tests.support.cases import FAILS_IN_A_FORK, PASSES, write_case
from torchcases import load_case

BROKEN_IN_2_5 = """
    import torch
    if torch.__version__.startswith(("2.5", "2.6")):
        raise ValueError("sizes `differ` | <b>a lot</b> at /b/" + torch.__version__ + "/a.cpp:1")
"""


@pytest.fixture
def builds(standin):
    return [f"--python={standin(version)}" for version in ("2.7.1", "2.4.1", "2.5.1", "2.6.0")]


def test_sweep_merges_ranges_oldest_first(cli, builds, tmp_path):
    script = write_case(tmp_path, "my scripts", repro=BROKEN_IN_2_5) / "repro.py"
    done = cli("sweep", script, *builds, "--json", "s.json")
    rows = [line.split("  ")[1] for line in done.stdout.splitlines()[1:]]
    assert (done.returncode, rows) == (0, ["2.4.1", "2.5.1 to 2.6.0", "2.7.1"])
    assert "[4/4]" in done.stderr
    result = json.loads((tmp_path / "s.json").read_text())["runs"][1]["results"][0]
    assert result["case"] == "repro"
    assert result["outcome"] == "raises"
    assert "verdict" not in result


def test_sweep_markdown_keeps_a_message_inside_its_cell(cli, builds, tmp_path):
    script = write_case(tmp_path, "one", repro=BROKEN_IN_2_5) / "repro.py"
    done = cli("sweep", "--markdown", script, *builds)
    assert "| raises | `` ValueError: sizes `differ` \\| <b>a lot</b>" in done.stdout
    assert "```python" in done.stdout and script.read_text().startswith("\nimport torch")


def test_sweep_shows_a_build_that_could_not_run_as_a_gap(cli, standin, tmp_path):
    (tmp_path / "a.py").write_text(PASSES)
    pythons = [standin("2.4.1"), standin("2.5.1", extra="1 / 0"), standin("2.6.0")]
    done = cli("sweep", "a.py", *(f"--python={python}" for python in pythons))
    assert done.returncode == 3
    assert "2.5.1  not run" in done.stdout
    assert " to " not in done.stdout


@pytest.mark.dependencies
def test_record_writes_a_timeline_that_runs_green_and_stays_put(cli, builds, tmp_path):
    folder = write_case(tmp_path / "cases", "one", repro=BROKEN_IN_2_5, timeline="")
    path = folder / "case.toml"
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))
    empty = path.read_bytes()
    record = ["record", "one", "--cases", "cases", *builds]
    assert "+since" in cli(*record, "--dry-run").stdout and path.read_bytes() == empty
    assert "Confirming" in cli(*record).stderr
    first = path.read_bytes()
    assert first.startswith(empty.rstrip())
    assert first.count(b"\n") == first.count(b"\r\n")
    assert [e.message for e in load_case(folder).timeline("cpu")] == [
        "",
        "sizes `differ` | <b>a lot</b>",
        "",
    ]
    assert "unchanged" in cli(*record).stdout and path.read_bytes() == first
    assert cli("run", "--cases", "cases", "--strict", *builds).returncode == 0


def test_record_keeps_the_whole_wordings_of_a_range_for_explain(cli, standin, tmp_path):
    repro = """
        import torch
        thing = "Variable" if torch.__version__ < "2.5" else "Tensor"
        raise ValueError(f"no numpy view of a {thing} here")
    """
    folder = write_case(tmp_path / "cases", "one", repro=repro, timeline="")
    cli("record", "one", "--cases=cases", *(f"--python={standin(v)}" for v in ("2.4.1", "2.5.1")))
    wordings = load_case(folder).wordings
    assert wordings == ("no numpy view of a Variable here", "no numpy view of a Tensor here")


def test_record_refuses_what_only_a_fork_gives_and_still_records_the_rest(cli, standin, tmp_path):
    python = standin(extra="importer = os.getpid()")
    forked = "import os, torch\nassert torch.importer == os.getpid()"
    for name, repro in (("odd", forked), ("plain", PASSES)):
        write_case(tmp_path / "cases", name, repro=repro, timeline="")
    done = cli("record", "--all", "--cases", "cases", "--python", python)
    assert done.returncode == 1
    assert "odd: repro.py is flaky" in done.stderr
    assert [bool(load_case(tmp_path / "cases" / n).timelines) for n in ("odd", "plain")] == [
        False,
        True,
    ]


def test_results_of_another_script_are_not_adopted(cli, standin, tmp_path):
    folder = write_case(tmp_path / "cases", "one")
    cli("run", "--cases", "cases", "--python", standin(), "--json", "r.json")
    (folder / "repro.py").write_text(PASSES + "x = 1\n")
    done = cli("record", "one", "--cases", "cases", "--from", "r.json")
    assert done.returncode == 1
    assert "is not today's script" in done.stderr


@pytest.mark.real
def test_a_real_case_is_recorded_as_it_stands_in_the_corpus(
    cli, old_build, new_build, tmp_path, request
):
    original = load_case(request.config.rootpath / "cases" / "double_vs_float_backward")
    scripts = {which: original.source(which) for which in ("repro", "fixed")}
    folder = write_case(tmp_path / "cases", "mse", timeline="", **scripts)
    assert (
        cli("record", "mse", "--cases", "cases", "--torch", "1.11", "--torch", "2.13").returncode
        == 0
    )
    found = [entry.describe() for entry in load_case(folder).timeline("cpu")]
    assert found == [entry.describe() for entry in original.timeline("cpu")[-2:]]


def with_dynamo(standin, **how):
    python = standin(**how)
    (package,) = python.parents[1].glob("lib/*/site-packages/torch")
    (package / "_dynamo.py").touch()
    return python


def test_record_writes_a_preload_where_fork_and_fresh_agree(cli, standin, tmp_path):
    folder = write_case(tmp_path / "cases", "one", repro="import torch\nimport torch._dynamo")
    cli("record", "one", "--cases", "cases", "--python", with_dynamo(standin))
    assert load_case(folder).preload == ("torch._dynamo",)


def test_what_torch_imports_by_itself_needs_no_preload(cli, cases, standin):
    python = with_dynamo(standin, extra="from . import _dynamo")
    assert cli("record", "ones", "--cases", cases, "--python", python).returncode == 0
    assert load_case(cases / "ones").preload == ()


@pytest.mark.parametrize("top", ["", 'preload = ["torch._dynamo"]'])
def test_record_leaves_no_preload_that_changes_the_outcome(cli, standin, tmp_path, top):
    repro = "import torch\nbefore = len(dir(torch))\nimport torch._dynamo\n"
    repro += "assert len(dir(torch)) == before"
    folder = write_case(tmp_path / "cases", "one", repro=repro, timeline="", top=top)
    cli("record", "one", "--cases", "cases", "--python", with_dynamo(standin))
    case = load_case(folder)
    assert case.timeline("cpu")[0].outcomes == ("wrong",)
    assert case.preload == ()


@pytest.mark.parametrize(
    ("shown", "symptom"),
    [
        ("'off by 0.5'", "0.5"),
        ("random.random()", ""),
        ("len(os.environ)", ""),
        ("os.environ['OMP_NUM_THREADS']", ""),
    ],
    ids=["steady", "random", "differs elsewhere", "depends on threads"],
)
def test_record_keeps_a_symptom_only_if_it_is_steady(cli, standin, tmp_path, shown, symptom):
    repro = f"import os, random, torch\nassert 0, {shown}"
    folder = write_case(tmp_path / "cases", "one", repro=repro, timeline="")
    assert cli("record", "one", "--cases", "cases", "--python", standin()).returncode == 0
    assert list(load_case(folder).symptoms["cpu"].values()) == [symptom]


def test_record_keeps_the_symptom_of_a_case_with_its_own_thread_count(cli, standin, tmp_path):
    repro = "import os, torch\nassert 0, os.environ['OMP_NUM_THREADS']"
    folder = write_case(tmp_path / "cases", "one", repro=repro, timeline="", top="threads = 1")
    assert cli("record", "one", "--cases", "cases", "--python", standin()).returncode == 0
    assert list(load_case(folder).symptoms["cpu"].values()) == ["1"]


def test_results_under_other_variables_are_no_timeline(cli, cases, standin):
    cli("run", "--cases", cases, "--python", standin(), "--env=A=b", "--json=r.json")
    done = cli("record", "--cases", cases, "--from", "r.json")
    assert done.returncode == 1
    assert "a run with --env=A=b is no plain timeline" in done.stderr


def test_sweep_gives_the_answer_of_a_fresh_interpreter(cli, standin, tmp_path):
    (tmp_path / "a.py").write_text(FAILS_IN_A_FORK)
    assert cli("sweep", "a.py", "--python", standin()).stdout.split()[-1] == "ok"
