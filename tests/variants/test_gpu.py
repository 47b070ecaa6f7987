"""Variants on a stand-in GPU, which borrows the CPU's timeline until it has its own."""

import pytest

from tests.support.gpu import HOPPER
from tests.variants.test_run import NEXT, at_zero
from torchcases import Results

ZERO = "torch.negate-zero"
ASSERT = "raise RuntimeError('CUDA error: device-side assert triggered')"
REFUSAL = "raise ValueError('zero is not allowed')"


def on_gpu(suite, change="", version="2.13.0"):
    return suite.run(suite.torch(change, version, card=HOPPER), "--device=cuda")


@pytest.mark.parametrize(
    ("on_cpu", "on_the_gpu", "verdict"),
    [
        ("pass", "pass", None),
        ("pass", "return 7", "regression"),
        ("pass", "raise OSError('CUDA error: misaligned address')", "regression"),
        ("pass", ASSERT, "regression"),
        ("pass", REFUSAL, "changed"),
        ("pass", """raise RuntimeError('"neg" not implemented for Half')""", "skipped"),
        ("pass", "raise RuntimeError('Failed to find C compiler. Please specify')", "skipped"),
        (REFUSAL, REFUSAL, None),
        (REFUSAL, ASSERT, None),
        (REFUSAL, "raise OSError('CUDA error: misaligned address')", "regression"),
        ("return 7", "return 7", "known-bug"),
        ("return 7", "pass", None),
        ("return 7", "os.abort()", "changed"),
    ],
)
def test_a_gpu_is_judged_by_the_cpus_timeline(new_suite, on_cpu, on_the_gpu, verdict):
    new_suite.record(new_suite.torch(at_zero(on_cpu)))
    assert on_gpu(new_suite, at_zero(on_the_gpu)).odd == ({ZERO: verdict} if verdict else {})


def test_an_api_that_always_raises_on_the_gpu_is_red(suite):
    change = "def negate(x): raise RuntimeError('Expected all tensors to be on the same device')"
    assert on_gpu(suite, change).odd == {"torch.negate": "regression", ZERO: "regression"}


def test_an_error_in_backward_on_the_gpu_is_red(suite):
    done = on_gpu(suite, "def backward(number): raise RuntimeError('Found dtype Double')")
    assert list(done.odd.values()) == ["regression"] * 10


def test_a_wrong_result_where_the_cpu_raises_cleanly_is_red(new_suite):
    new_suite.edit("every_number/variants.toml", "may_refuse = true", "")
    new_suite.record(new_suite.torch(at_zero(REFUSAL)))
    assert on_gpu(new_suite, at_zero("return 7")).odd == {ZERO: "changed"}


@pytest.mark.parametrize("words", ["cuda runtime error (710)", "CUDNN_STATUS_EXECUTION_FAILED"])
def test_a_dead_context_does_not_reach_the_next_variant(suite, words):
    change = f"""
dead = []
def double(x, shift=0):
    if dead or (x, shift) == (0, 0):
        dead.append(x)
        raise RuntimeError({words!r})
    return 2 * x + shift
"""
    assert on_gpu(suite, change).odd == {"torch.double-zero": "regression"}


def test_each_variant_finds_the_card_seeded_and_filled(suite):
    change = """
uint8, done = "uint8", []
cuda.manual_seed = done.append
class Block:
    fill_ = done.append
def empty(size, dtype, device):
    return Block()
def negate(x):
    assert done[-6:] == [0, 190, 190, 190, 190, 190]
    done.clear()
    return -x
"""
    assert on_gpu(suite, change).odd == {}


def test_a_record_of_one_release_makes_no_later_one_red(suite):
    """The CPU refuses from 2.16 on, and the GPU has a failure of its own."""
    own, refusal = at_zero("return 7", "twice"), at_zero(REFUSAL)
    suite.record(suite.torch(refusal, "2.16.0"))
    on_gpu(suite, own)
    assert suite.record("--from=r.json", "--accept-regression").returncode == 0
    for version in ("2.16.0", NEXT):
        assert on_gpu(suite, own + refusal, version).returncode == 0


def test_a_failure_on_one_card_need_not_recur_on_another(suite):
    on_gpu(suite, at_zero("return 7"))
    suite.record("--from=r.json", "--accept-regression")
    assert on_gpu(suite).odd == {}


def test_an_api_that_is_broken_on_the_gpu_is_not_recorded_as_absent(suite, tmp_path):
    on_gpu(suite, "del negate")
    suite.record("--from=r.json", "--accept-regression")
    assert "cuda 2.13.0: refuses" in suite.cli("show", f"every_number[{ZERO}]").stdout
    assert Results.read(tmp_path / "r.json").exit_code == 1
