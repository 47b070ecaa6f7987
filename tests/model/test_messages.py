import pytest

from torchcases.model.messages import choose_fragment, is_vague, lacks_a_kernel


@pytest.mark.parametrize(
    ("message", "fragment"),
    [
        ("Found dtype Double but expected Float", "Found dtype Double but expected Float"),
        (
            "Sizes of tensors must match at /build/aten/THTensor.cpp:689",
            "Sizes of tensors must match",
        ),
        ("Function 'MulBackward0' returned nan values", "returned nan values"),
        ("cannot pickle this <Net object at 0x7f3a12bc>", "cannot pickle this <Net object"),
        (
            'Error(s) in loading state_dict for Net:\n\tMissing key(s) in state_dict: "w". ',
            'Missing key(s) in state_dict: "w"',
        ),
        (
            "Caught RuntimeError in DataLoader worker process 0.\nOriginal Traceback (most recent "
            'call last):\n  File "/x/y.py", line 1\nRuntimeError: stack expects equal sizes\n',
            "stack expects equal sizes",
        ),
        (
            'ok INTERNAL ASSERT FAILED at "../aten/Conv.cpp":12, please report a bug to PyTorch. x',
            "ok INTERNAL ASSERT FAILED",
        ),
        (
            "The size of the first tensor is not right. Some advice that changes every year.",
            "The size of the first tensor is not right",
        ),
    ],
)
def test_the_fragment_is_the_cause_without_what_varies(message, fragment):
    assert choose_fragment([message]) == fragment


def test_numbers_that_differ_between_runs_are_left_out():
    runs = [f"probability {n} lies outside the unit interval" for n in (1.25, 3.5)]
    assert choose_fragment(runs) == "lies outside the unit interval"


def test_vagueness():
    assert all(map(is_vague, ["error", "Expected", "RuntimeError: expected tensor", "x = 1"]))
    assert not any(map(is_vague, ["index out of range", "Mismatch in shape"]))


@pytest.mark.parametrize(
    "message",
    [
        "getCudnnDataTypeFromScalarType() not supported for Long",
        "HalfTensor is not supported",
        "`fused=True` requires all the params to be floating point Tensors of supported devices",
    ],
)
def test_an_h100s_words_for_a_missing_kernel(message):
    assert lacks_a_kernel(message)
