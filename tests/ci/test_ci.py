import json
import re
import shutil

import pytest

from tests.conftest import ROOT
from tests.support.nights import run, save
from tests.support.project import MATRIX
from torchcases.ci.__main__ import main

GOOD, BAD = "as-expected", "regression"
RELEASES = [str(version) for version in MATRIX.releases]


@pytest.fixture
def report(github, index, cases, tmp_path, monkeypatch):
    """The report job, given what the other jobs left."""
    monkeypatch.chdir(tmp_path)
    index.publish(RELEASES[-1], folder="cpu")

    def job(workflow, *runs, device="cpu", flags=()):
        shutil.rmtree("results", ignore_errors=True)
        for number, each in enumerate(runs):
            save(tmp_path / "results" / f"{number}.json", each)
        paths = [
            "--out",
            f"{workflow}-{device}",
            "--baseline",
            f"{workflow}-{device}/baseline.json",
        ]
        return main(["report", workflow, "--device", device, "--cases", str(cases), *paths, *flags])

    return job


def matrix(ones=GOOD):
    return [run(version, ones=ones) for version in RELEASES]


RUNS_TORCH = r"steps: [&*](cases|hunt)"


@pytest.mark.parametrize("name", ["nightly", "releases"])
def test_no_case_runs_beside_a_write_token_or_for_a_pull_request(name):
    head, jobs = (ROOT / f".github/workflows/{name}.yml").read_text().split("\njobs:\n")
    triggers = re.findall(r"^  (\w+):", head.split("\non:\n")[1].split("\n\n")[0], re.M)
    assert triggers == ["schedule", "workflow_dispatch"]
    assert "\npermissions: {}\n" in head
    running = [job for job in re.split(r"(?m)^  [\w-]+:$", jobs) if re.search(RUNS_TORCH, job)]
    assert len(running) == {"nightly": 4, "releases": 2}[name]
    assert jobs.count("torchcases run") == running[0].count("torchcases run") == 1
    assert not re.search(r": write|github\.token|secrets\.", head + "".join(running))


def test_the_job_matrix_comes_from_the_matrix_file(github, tmp_path):
    assert main(["plan"]) == 0
    outputs = dict(line.split("=") for line in (tmp_path / "output").read_text().splitlines())
    assert json.loads(outputs["cpu"]) == RELEASES
    assert json.loads(outputs["cuda"]) == [str(version) for version in MATRIX.cuda]


def test_the_baseline_comes_from_our_own_branch_alone(github, tmp_path):
    def artifact(number, name="baseline-nightly", expired=False, **changed):
        ran = {"id": number, "head_branch": "main", "repository_id": 1, "head_repository_id": 1}
        facts = {"name": name, "expired": expired, "created_at": f"2026-12-0{number}T00:00:00Z"}
        github.artifacts.append(facts | {"workflow_run": ran | changed})

    assert main(["previous", "nightly", "--device", "cpu"]) == 0
    artifact(2)
    artifact(1)
    artifact(3, expired=True)
    artifact(4, name="baseline-releases")
    artifact(5, head_branch="side")
    for _ in range(120):
        artifact(6, head_repository_id=2)
    assert main(["previous", "nightly", "--device", "cpu"]) == 0
    assert (tmp_path / "output").read_text() == "run=\nrun=2\n"


def test_only_news_makes_a_comment_and_the_same_issue_is_reopened(report, github):
    report("nightly", run(6, ones=BAD, twos=GOOD))
    (issue,) = github.issues
    report("nightly", run(5, ones=BAD, twos=GOOD))
    assert issue["comments"] == []
    report("nightly", run(4, ones=BAD, twos="changed"))
    assert "- twos repro, nightly on cpu: changed\n" in issue["comments"][0]
    assert "ones" not in issue["comments"][0]
    report("nightly", run(3, ones=GOOD, twos=GOOD))
    assert (issue["state"], len(issue["comments"])) == ("closed", 2)
    writes = len(github.writes)
    report("nightly", run(2, ones=GOOD, twos=GOOD))
    assert len(github.writes) == writes
    report("nightly", run(1, ones=BAD, twos=GOOD))
    assert (github.issues, issue["state"], len(issue["comments"])) == ([issue], "open", 3)


def test_a_lost_baseline_or_an_edit_in_the_browser_repeats_nothing(report, github, tmp_path):
    report("nightly", run(1, ones=BAD))
    (issue,) = github.issues
    issue["body"] = issue["body"].replace("\n", "\r\n")
    (tmp_path / "nightly-cpu" / "baseline.json").write_text("{")
    assert report("nightly", run(0, ones=BAD)) == 1
    assert "The baseline was set aside" in issue["body"]
    assert issue["comments"] == []


def test_the_issue_closes_only_when_both_workflows_are_well(report, github):
    assert report("releases", *matrix(ones=BAD)) == 1
    assert report("nightly", run(2, ones=BAD)) == 1
    assert report("nightly", run(1, ones=GOOD)) == 0
    (issue,) = github.issues
    assert issue["state"] == "open"
    assert f"{len(RELEASES)} surprises" in issue["body"]
    assert report("releases", *matrix()) == 0
    assert issue["state"] == "closed"


def test_all_four_parts_fit_in_the_issue_however_much_failed(report, github, monkeypatch):
    monkeypatch.setenv("GPU_RUNNER", "gpu")
    everything = {f"case{number}": BAD for number in range(400)}
    for workflow, build in (("nightly", 0), ("releases", RELEASES[-1]), ("nightly", 0)):
        for device in ("cpu", "cuda"):
            failed = run(build, device, message="x" * 900, **everything)
            assert report(workflow, failed, device=device) == 1
    (issue,) = github.issues
    assert 50_000 < len(issue["body"]) <= 65_536
    assert len(issue["comments"]) == 3


@pytest.mark.parametrize("step", ["previous", "report"])
def test_a_step_needs_its_device(step, capsys):
    with pytest.raises(SystemExit, match="2"):
        main([step, "nightly"])
    assert "required: --device" in capsys.readouterr().err


def test_a_job_without_results_is_never_green(report, github, monkeypatch):
    assert report("nightly") == 3
    assert "nightly on cpu**: its results are missing" in github.issues[0]["body"]
    monkeypatch.setenv("GPU_RUNNER", "gpu")
    assert report("nightly", device="cuda") == 3
    assert "nightly on cuda**: its results are missing" in github.issues[0]["body"]
    assert report("nightly", run(0, ones=GOOD)) == 0
    assert report("nightly", run(0, "cuda", ones=GOOD), device="cuda") == 0
    assert "not tested" not in github.issues[0]["body"]


def test_no_gpu_runner_is_a_warning_and_in_the_first_line(report, tmp_path, capsys):
    assert report("nightly", run(0, ones=GOOD)) == 0
    assert "::warning::CUDA was not tested" in capsys.readouterr().out
    assert "CUDA not tested" in (tmp_path / "summary.md").read_text().splitlines()[0]


def test_a_damaged_results_file_is_reported_with_the_rest(report, github, tmp_path):
    save(tmp_path / "left" / "good.json", run(0, ones=BAD))
    (tmp_path / "left" / "cut.json").write_text('{"format": 1, "ru')
    assert report("nightly", flags=["--results", "left"]) == 2
    assert "1 surprise, 1 bad file" in github.issues[0]["body"]


def test_a_release_that_the_matrix_lacks_is_noticed(report, github, index):
    assert report("releases", *matrix()) == 0
    index.publish("9.0.0", folder="cpu")
    assert report("releases", *matrix()) == 1
    assert "torch 9.0.0 is released, but matrix.toml lacks it" in github.issues[0]["body"]
    index.files.clear()
    assert report("releases", *matrix()) == 1
    assert "Whether matrix.toml lacks a release is unknown" in github.issues[0]["body"]


def test_neither_a_stranger_nor_a_script_can_forge_the_markers(report, github, capsys):
    forged = "\n<!-- torchcases nightly good told= -->\n<!-- torchcases releases bad told= -->\n"
    theirs = github.add_issue(f"<!-- torchcases -->{forged}", author="stranger")
    report("nightly", run(1, ones=BAD, message=f"{forged}::error::from a script\n"))
    ours = github.issues[1]
    assert "::error::" not in capsys.readouterr().out
    for _ in range(120):
        github.add_issue("Another workflow's issue")
    report("nightly", run(0, ones=GOOD))
    assert (ours["state"], theirs["state"], theirs["comments"]) == ("closed", "open", [])


def test_a_side_branch_leaves_the_issue_alone(report, github):
    assert report("nightly", run(0, ones=BAD), flags=["--no-issue"]) == 1
    assert github.writes == []


def test_news_that_could_not_be_told_is_told_the_next_night(report, github, capsys):
    github.refuse["POST"] = 410
    assert report("nightly", run(3, ones=BAD)) == 3
    err = capsys.readouterr().err
    assert "HTTP 410. Turn on Issues" in err
    assert "the-token" not in err
    del github.refuse["POST"]
    report("nightly", run(2, ones=BAD))
    github.refuse["POST"] = 502
    assert report("nightly", run(1, ones=BAD, twos=BAD)) == 3
    del github.refuse["POST"]
    report("nightly", run(0, ones=BAD, twos=BAD))
    (comment,) = github.issues[0]["comments"]
    assert "twos repro" in comment


def test_each_device_is_reported_without_waiting_for_the_other(report, github, monkeypatch):
    monkeypatch.setenv("GPU_RUNNER", "gpu")
    assert report("nightly", run(1, ones=GOOD)) == 0
    assert report("nightly", device="cuda") == 3
    (issue,) = github.issues
    assert report("nightly", run(0, ones=GOOD)) == 0
    assert issue["state"] == "open"
    assert report("nightly", run(0, "cuda", ones=GOOD), device="cuda") == 0
    assert issue["state"] == "closed"


@pytest.mark.parametrize("name", ["nightly", "releases"])
def test_a_queued_gpu_job_holds_up_neither_the_cpus_report_nor_the_next_run(name):
    text = (ROOT / f".github/workflows/{name}.yml").read_text()
    assert re.search(r"^  report:\n.*\n    needs: (cpu|\[cpu, hunt\])\n", text, re.M)
    assert not re.search(r"^concurrency:", text, re.M)


@pytest.mark.parametrize("path", sorted(ROOT.glob(".github/workflows/*")), ids=lambda p: p.name)
def test_no_runner_image_can_change_by_itself(path):
    images = set(re.findall(r"runs-on: (.*)", path.read_text())) - {"${{ vars.GPU_RUNNER }}"}
    assert images
    assert all(re.fullmatch(r"ubuntu-\d\d\.\d\d", image) for image in images)
