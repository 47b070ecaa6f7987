"""The CUDA route, driven with a stand-in torch. No test here needs or uses a GPU."""

import json

import pytest

from tests.support.cases import write_case
from tests.support.gpu import GARBAGE, HOPPER, NO_GPU, ON_DEVICE, REFUSES, gru
from tests.support.project import MATRIX
from torchcases.builds import driver
from torchcases.builds.recipe import recipes_for
from torchcases.builds.targets import ReleaseTarget, resolve_release
from torchcases.errors import CannotRun
from torchcases.model.results import Results


@pytest.fixture
def run(cli, tmp_path):
    def go(*pythons):
        builds = [f"--python={python}" for python in pythons]
        done = cli("run", "--cases", "cases", "--device", "cuda", "--json", "r.json", *builds)
        done.results = Results.read(tmp_path / "r.json")
        done.verdicts = [result.verdict for _, result in done.results]
        return done

    return go


@pytest.mark.parametrize(
    ("version", "repro", "verdict", "code"),
    [
        ("1.6.0", GARBAGE, "known-bug", 0),
        ("1.7.1", REFUSES, "as-expected", 0),
        ("2.16.0+cu132", REFUSES, "as-expected", 0),
        ("2.17.0.dev20261224+cu132", GARBAGE, "regression", 1),
    ],
)
def test_the_grus_history_is_judged_on_cuda(run, standin, tmp_path, version, repro, verdict, code):
    gru(tmp_path, repro)
    done = run(standin(version, card=HOPPER))
    assert (done.verdicts, done.returncode) == ([verdict, "as-expected"], code)
    assert "1 result judged by the kind of outcome alone" in done.stdout
    assert (done.results.runs[0].device, done.results.runs[0].build.gpu) == ("cuda", "Stand-in GPU")


def test_a_script_that_never_touched_cuda_is_a_broken_case(run, standin, tmp_path):
    write_case(tmp_path / "cases", "one", fixed=ON_DEVICE)
    done = run(standin(card=HOPPER))
    assert (done.verdicts, done.returncode) == (["broken-case", "as-expected"], 1)


def test_a_build_without_kernels_for_the_card_is_reported_as_such(run, standin, tmp_path):
    gru(tmp_path, REFUSES)
    old = standin("1.7.1", card=HOPPER, arches=("sm_37", "sm_75", "compute_37"))
    alone, beside = run(old), run(old, standin(card=HOPPER))
    assert "has no kernels for Stand-in GPU (sm_90)" in alone.stdout
    assert (alone.verdicts, alone.returncode) == (["skipped"] * 2, 3)
    assert (beside.verdicts, beside.returncode) == (["skipped"] * 2 + ["as-expected"] * 2, 0)


def test_a_cpu_only_build_cannot_run_on_cuda(run, standin, tmp_path):
    gru(tmp_path, REFUSES)
    done = run(standin())
    assert done.returncode == 3
    assert "CPU-only build" in done.stdout


@pytest.mark.parametrize(
    ("need", "verdict"), [("gpu-8gb", "as-expected"), ("gpu-9gb", "skipped"), ("sm100", "skipped")]
)
def test_needs_of_the_card(run, standin, tmp_path, need, verdict):
    write_case(
        tmp_path / "cases", "one", repro=ON_DEVICE, fixed=ON_DEVICE, top=f'needs = ["{need}"]'
    )
    assert run(standin(card=HOPPER)).verdicts == [verdict] * 2


def test_a_gpus_results_become_a_measured_timeline(run, cli, standin, tmp_path):
    gru(tmp_path, REFUSES)
    run(standin("2.16.0", card=HOPPER))
    assert cli("record", "--cases", "cases", "--from", "r.json").returncode == 0
    assert 'message = "words that the report' in (tmp_path / "cases/gru/case.toml").read_text()
    assert not any(result.loose for _, result in run(standin("2.16.0", card=HOPPER)).results)


def test_xdist_starts_few_workers_on_one_gpu(python_m, standin, tmp_path):
    gru(tmp_path, REFUSES)
    flags = ["-p", "torchcases.plugin", f"--python={standin(card=HOPPER)}", "--device=cuda"]
    done = python_m(
        "pytest", "cases", *flags, "-n", "auto", env={"PYTEST_XDIST_AUTO_NUM_WORKERS": "9"}
    )
    assert "2 passed" in done.stdout
    assert any(f"{n}/{n} worker" in done.stdout for n in (1, 2))


def test_cuda_builds_are_wheels_and_never_the_cpu_builds():
    assert {recipes_for(v, "cuda", MATRIX)[0].source for v in MATRIX.cuda} == {"pypi"}


def test_without_a_gpu_nothing_is_downloaded(cli, tmp_path):
    env = NO_GPU | {"TORCHCASES_CACHE": str(tmp_path / "cache")}
    done = cli("run", "--torch", "all", "--device", "cuda", env=env)
    assert done.returncode == 3
    assert done.output.count("no GPU") == 1
    assert not (tmp_path / "cache").exists()


def test_a_memory_fault_does_not_pass_for_the_grus_error(run, standin, tmp_path):
    gru(tmp_path, ON_DEVICE + "raise RuntimeError('CUDA error: an illegal memory access')")
    assert run(standin("2.16.0", card=HOPPER)).verdicts == ["regression", "as-expected"]


def test_an_error_before_the_first_use_of_the_gpu_is_torchs(run, standin, tmp_path):
    write_case(tmp_path / "cases", "one", repro="import torch\ntorch.removed()", fixed=ON_DEVICE)
    assert run(standin(card=HOPPER)).verdicts == ["regression", "as-expected"]


def test_recording_one_release_leaves_the_older_ones_checked(run, cli, standin, tmp_path):
    write_case(tmp_path / "cases", "one", repro=ON_DEVICE, fixed=ON_DEVICE)
    run(standin("2.16.0", card=HOPPER))
    assert cli("record", "--cases", "cases", "--from", "r.json").returncode == 0
    assert '[[cuda]]\nsince = "2.16.0"' in (tmp_path / "cases/one/case.toml").read_text()
    assert run(standin("2.15.0", card=HOPPER)).verdicts == ["as-expected"] * 2


def test_rocm_is_neither_reported_nor_recorded_as_cuda(run, cli, standin, tmp_path):
    write_case(tmp_path / "cases", "one", repro=ON_DEVICE, fixed=ON_DEVICE)
    write_case(tmp_path / "cases", "hopper", repro=ON_DEVICE, top='needs = ["sm90"]')
    done = run(standin(card=HOPPER, extra="version.hip = '7.0'"))
    assert done.results.runs[0].device == "rocm"
    assert done.verdicts == ["skipped"] * 2 + ["as-expected"] * 2
    refused = cli("record", "--cases", "cases", "--from", "r.json")
    assert refused.returncode == 1
    assert "ran on ROCm" in refused.stderr


@pytest.mark.parametrize(("card", "verdict"), [(HOPPER, "as-expected"), ((12, 0), "skipped")])
def test_a_need_can_name_one_generation_of_cards(run, standin, tmp_path, card, verdict):
    write_case(tmp_path / "cases", "one", repro=ON_DEVICE, fixed=ON_DEVICE, top='needs = ["sm9x"]')
    assert run(standin(card=card, arches=("sm_90", "sm_120"))).verdicts == [verdict] * 2


@pytest.mark.parametrize(
    ("release", "words"),
    [("2.16", "driver is too old: it supports CUDA 12"), ("2.4", "a download began")],
)
def test_a_driver_that_is_too_old_is_named_before_any_download(monkeypatch, release, words):
    def download(*_, **__):
        raise CannotRun("a download began")

    monkeypatch.delenv("TORCHCASES_TORCH_INDEX", raising=False)
    monkeypatch.setattr(driver, "_driver_cuda", lambda: 12)
    monkeypatch.setattr(ReleaseTarget, "acquire", download)
    with pytest.raises(CannotRun, match=words):
        driver.acquire(
            ReleaseTarget(resolve_release(release, MATRIX), "cuda", MATRIX), "cuda", discard=False
        )


def test_explain_finds_the_gru_by_its_cuda_message(cli):
    message = (
        "RuntimeError: Input and hidden tensors are not the same dtype, "
        "found input tensor with Float and hidden tensor with Double"
    )
    found = json.loads(cli("explain", "--json", input=message).stdout)
    assert found["matches"][0]["case"] == "gru_dtype_gpu"
