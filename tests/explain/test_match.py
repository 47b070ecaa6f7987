"""The matcher, on a small corpus of its own, so that a new case never changes these answers."""

import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.cases import write_case
from tests.support.project import cases_in
from torchcases.explain.match import Matcher

SHAPES = "mat1 and mat2 shapes cannot be multiplied (2x32 and 18x5)"
FLOATS = "expected scalar type Float but found Double"
LEAF = "a leaf Variable that requires grad is being used in an in-place operation"
KEYS = 'Missing key(s) in state_dict: "weight", "bias"'
DEVICES = (
    "Expected all tensors to be on the same device, but found at least two devices, cuda:0 and "
    "cpu! (when checking argument for argument mat2 in method wrapper_mm)"
)
MESSAGES = {
    "two_devices": [DEVICES],
    "linear_features": ["size mismatch, m1: [2 x 32], m2: [18 x 5]", SHAPES],
    "linear_dtype": [FLOATS],
    "gru_dtype": [FLOATS],
    "conv_dtype": ["Input type (double) and bias type (float) should be the same"],
    "float_labels": [
        "Expected object of scalar type Long but got scalar type Float for argument #2 'target'",
        "expected scalar type Long but found Float",
    ],
    "int_labels": ["expected scalar type Long but found Int"],
    "leaf_update": [LEAF],
    "embedding_range": ["index out of range", "index out of range in self"],
    "loader_next": ["'_SingleProcessDataLoaderIter' object has no attribute 'next'"],
    "half_fill": ["\"masked_fill\" not implemented for 'Half'"],
    "module_prefix": [KEYS],
    "nested_epoch_checkpoint": [KEYS],
    "label_smoothing": ["index -100 is out of bounds for dimension 0 with size 4"],
    "rnn_dtype": ["Input and parameter tensors are not the same dtype"],
    "scheduler_period": ["division by zero"],
    "scheduler_pickle": ["cannot pickle 'WeakMethod' object"],
    "too_few_grads": ["function ReverseBackward returned an incorrect number of gradients"],
}
WORDINGS = {
    "linear_features": ["size '[-1 x 3 x 96 x 96]' is invalid for input with 64 elements"],
    "scheduler_period": ["inconsistent tensor sizes"],
    "embedding_range": ["device-side assert triggered"],
    "int_labels": ["Caught RuntimeError in DataLoader worker process 0"],
    "module_prefix": ["Error(s) in loading state_dict for"],
    "broadcast": ["Assertion `rows == columns` failed", 'no "rows" in this table'],
}
BROADCAST = """
[[cpu]]
since = "1.0.1"
outcome = "wrong"
warns = "Using a target size (torch.Size([4])) that is different to the input size"
[[cuda]]
since = "1.6.0"
outcome = "raises"
message = "the kernel refuses a broadcast target"
evidence = "reported"
"""
TRACEBACK = f"""\
Traceback (most recent call last):
  File "train.py", line 31, in <module>
    weight -= 0.1 * weight.grad
RuntimeError: {LEAF}.
"""


def wordings(name):
    return f"wordings = {json.dumps(WORDINGS.get(name, []))}"


@pytest.fixture(scope="module")
def find(tmp_path_factory):
    root = tmp_path_factory.mktemp("cases")
    for name, messages in MESSAGES.items():
        error = "ZeroDivisionError" if name == "scheduler_period" else "RuntimeError"
        timeline = "".join(
            f'[[cpu]]\nsince = "1.{minor}.0"\noutcome = "raises"\ntype = "{error}"\n'
            f"message = {json.dumps(message)}\n"
            for minor, message in enumerate(messages)
        )
        kind = "framework-bug" if name in ("gru_dtype", "label_smoothing") else "user-error"
        write_case(root, name, timeline=timeline, kind=kind, top=wordings(name))
    write_case(root, "broadcast", timeline=BROADCAST, top=wordings("broadcast"))
    matcher = Matcher(cases_in(root))
    return lambda text: [match.case.name for match in matcher.find(text)]


@pytest.mark.parametrize(
    ("pasted", "case"),
    [
        ("mat1 and mat2 shapes cannot be multiplied (4096x7 and 1x1000)", "linear_features"),
        ("RuntimeError: addmm: mat1 and mat2 shapes cannot be multiplied", "linear_features"),
        ("RuntimeError: size mismatch, m1: [6 x 7], m2: [1 x 9] at a.cu:290", "linear_features"),
        ("RuntimeError: mat1 and mat2 shapes cannot be mul", "linear_features"),
        ("Epoch 3 stopped: mat1 and mat2 shapes cannot be multiplied. Why?", "linear_features"),
        ("RuntimeError: expected scalar type Long but found Float", "float_labels"),
        ("RuntimeError: expected scalar type Long but found Double", "float_labels"),
        ("RuntimeError: expected scalar type Long but found Int", "int_labels"),
        ("RuntimeError: expected scalar type Double but found Float", "linear_dtype"),
        (
            "Expected object of type torch.cuda.LongTensor but found type torch.cuda.FloatTensor "
            "for argument #2 \u2018target\u2019",
            "float_labels",
        ),
        (
            "Input type (torch.cuda.DoubleTensor) and weight type (torch.cuda.FloatTensor) "
            "should be the same",
            "conv_dtype",
        ),
        ("RuntimeError: a view of " + LEAF, "leaf_update"),
        ("IndexError: index out of range in self", "embedding_range"),
        ("IndexError: index -100 is out of bounds for dimension 0 with size 4", "label_smoothing"),
        (
            "label_smoothing=0.1)\nindex -100 is out of bounds for dimension 0 with size 9",
            "label_smoothing",
        ),
        ("'_MultiProcessingDataLoaderIter' object has no attribute 'next'", "loader_next"),
        ("RuntimeError: \u201cmasked_fill\u201d not implemented for \u2018Half\u2019", "half_fill"),
        (
            "loss.py:5: UserWarning: Using a target size (torch.Size([64, 1])) that is different "
            "to the input size (torch.Size([64])). This will likely lead to incorrect results.",
            "broadcast",
        ),
        ("RuntimeError: the kernel refuses a broadcast target", "broadcast"),
        ("cannot pickle 'WeakMethod' object", "scheduler_pickle"),
        ("MyOwnFancyOpBackward returned an incorrect number of gradients", "too_few_grads"),
        ('ValueError: no "rows" in this table', "broadcast"),
        ("k.cu:9: thread: [7,0,0] Assertion `rows == columns` failed.", "broadcast"),
    ],
)
def test_finds_other_sizes_dtypes_releases_and_devices(find, pasted, case):
    assert find(pasted)[0] == case


@pytest.mark.parametrize("rest", ["", ", but got", ", but got index is on cuda:0", " (see above)"])
def test_a_whole_first_clause_is_enough_however_it_goes_on(find, rest):
    assert find(f"RuntimeError: {DEVICES.partition(',')[0]}{rest}") == ["two_devices"]


@pytest.mark.parametrize(
    "pasted",
    [
        "IndexError: list index out of range",
        "IndexError: Dimension out of range (expected to be in range of [-1, 0], but got 1)",
        "Input type (torch.FloatTensor) and weight type (torch.cuda.FloatTensor) "
        "should be the same",
        "Expected object of backend CUDA but got backend CPU for argument #2 'target'",
        "AttributeError: 'generator' object has no attribute 'next'",
        "RuntimeError: \"addmm_impl_cpu_\" not implemented for 'Half'",
        "RuntimeError: you can only change requires_grad flags of leaf variables.",
        "RuntimeError: CUDA out of memory. Tried to allocate 20.00 MiB",
        "ZeroDivisionError: division by zero",
        "RuntimeError: expected scalar type Half but found Float",
        "IndexError: index 5 is out of bounds for dimension 0 with size 5",
        "RuntimeError: Input and parameter tensors are not at the same device",
        "RuntimeError: expected",
        "TypeError: cannot pickle 'generator' object",
    ],
)
def test_a_lookalike_is_no_match(find, pasted):
    assert find(pasted) == []


def _each_line(prefix, text):
    return textwrap.indent(text, prefix)


def _hard_wrap(text, width):
    lines = text.splitlines()
    return "\n".join(line[at : at + width] for line in lines for at in range(0, len(line), width))


DAMAGE = {
    "wrapped at spaces": lambda text: "\n".join(textwrap.fill(x, 24) for x in text.splitlines()),
    "wrapped inside words": lambda text: _hard_wrap(text, 33),
    "wrapped under ranks": lambda text: _each_line("[rank3]: ", _hard_wrap(text, 33)),
    "wrapped under times": lambda text: _each_line("2026-01-02T03:04:05.6Z ", _hard_wrap(text, 33)),
    "wrapped under ray": lambda text: _each_line("(Worker pid=77) ", _hard_wrap(text, 33)),
    "quoted": lambda text: _each_line("> ", text),
    "pytest": lambda text: _each_line("E   ", text),
    "coloured": lambda text: text.replace(" ", "\x1b[0m \x1b[1;31m"),
    "a notebook's JSON": lambda text: json.dumps(text.replace(" ", "\x1b[0m \x1b[1;31m")),
    "HTML": lambda text: text.replace(" ", "&nbsp;"),
    "on one line": lambda text: "step " * 900 + " ".join(text.split()) + " bye" * 900,
    "cut short": lambda text: text[:-24],
    "capitals": str.upper,
    "chained": lambda text: (
        f"{text}\nDuring handling of the above exception, another exception occurred:\n\n"
        "Traceback (most recent call last):\nChildFailedError: train.py FAILED\n"
    ),
    "from a worker": lambda text: (
        f"RuntimeError: Caught RuntimeError in DataLoader worker process 0.\nOriginal {text}"
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_survives_the_way_that_it_was_pasted(find, damage):
    assert find(DAMAGE[damage](TRACEBACK)) == ["leaf_update"]


@pytest.mark.parametrize(
    ("call", "order"),
    [
        ("return F.linear(input, self.weight)", ["linear_dtype", "gru_dtype"]),
        ("result = _VF.gru(input, hx)", ["gru_dtype", "linear_dtype"]),
    ],
)
def test_the_frames_decide_between_cases_with_one_message(find, call, order):
    assert find(f'  File "a.py", line 3, in forward\n    {call}\nRuntimeError: {FLOATS}') == order


@pytest.mark.parametrize(
    ("unexpected", "case"),
    [("module.fc.bias", "module_prefix"), ("epoch", "nested_epoch_checkpoint")],
)
def test_later_lines_of_a_message_decide_too(find, unexpected, case):
    missing = ", ".join(f'"layer{number}.conv.weight"' for number in range(500))
    pasted = (
        "RuntimeError: Error(s) in loading state_dict for Net:\n"
        f"\tMissing key(s) in state_dict: {missing}.\n"
        f'\tUnexpected key(s) in state_dict: "{unexpected}".'
    )
    assert find(pasted)[0] == case


def test_a_message_of_pythons_own_needs_the_frames_to_agree(find):
    frame = '  File "lr_scheduler.py", line 3, in get_lr\n    return scheduler.step / period\n'
    assert find(f"{frame}ZeroDivisionError: division by zero") == ["scheduler_period"]


def test_a_short_wording_fits_any_type_of_error_if_the_frames_agree(find):
    error = "RuntimeError: inconsistent tensor sizes at THCTensorMath.cu:141"
    assert find(f"    scheduler.step(period)\n{error}") == ["scheduler_period"]
    assert find(error.replace(" at ", " at /pytorch/")) == ["scheduler_period"]
    assert find(error) == []


@pytest.mark.parametrize(
    ("wrapper", "cause", "case"),
    [
        (
            "RuntimeError: CUDA error: device-side assert triggered",
            "k.cu:9: Assertion `probability > 0` failed.",
            "embedding_range",
        ),
        (
            "RuntimeError: Caught RuntimeError in DataLoader worker process 3.",
            "Original Traceback (most recent call last):\nRuntimeError: no such file",
            "int_labels",
        ),
        (
            "RuntimeError: Error(s) in loading state_dict for Net:",
            "\tsomething else went wrong",
            "module_prefix",
        ),
    ],
)
def test_a_line_that_wraps_many_errors_counts_only_alone(find, wrapper, cause, case):
    assert find(wrapper) == [case]
    assert find(f"{wrapper}\n{cause}") == []
    assert find(f"{TRACEBACK}{wrapper}") == ["leaf_update"]


@pytest.mark.parametrize("shape", ["400", "-1 x 400", "2 x 5 x 5 x 128 x 7 x 7"])
def test_a_shape_with_crosses_may_have_any_rank(find, shape):
    pasted = f"RuntimeError: invalid argument 2: size '[{shape}]' is invalid for input with 9"
    assert find(f"{pasted} elements at THStorage.c:37") == ["linear_features"]


def test_source_that_a_notebook_lists_is_not_what_was_raised(find):
    pasted = f'     11     if bad:\n     12         fail("{LEAF}")\n---> 13 d[k]\nKeyError: 3'
    assert find(pasted) == []


def test_a_paste_that_stops_at_the_raise_is_read_from_there(find):
    pasted = f'  File "a.py", line 3, in step\n    raise ValueError("{LEAF}\n'
    assert find(pasted) == ["leaf_update"]


def test_a_notebook_paste_that_lacks_its_last_line_is_read_from_the_raise(find):
    pasted = f'     11     if bad:\n---> 12         raise ValueError("{LEAF}")\n     13     x = 1\n'
    assert find(pasted) == ["leaf_update"]
    assert find(f"{pasted}\nKeyError: 3") == []


def test_the_error_comes_before_a_warning(find):
    warning = "UserWarning: Using a target size ([4]) that is different to the input size ([4, 1])"
    assert find(f"{warning}\n{TRACEBACK[:-24]}\n{warning}") == ["leaf_update", "broadcast"]


def test_finds_one_line_in_a_ten_megabyte_log(find):
    def noise(number):
        name = "".join(chr(97 + int(digit)) for digit in str(number))
        start = "OSError: cannot open" if number % 7 else "step: target size and input type of"
        return f"2026-01-02 03:04:05 {start} /data/{name}.jpg, loss {number / 7} {'.' * 20}\n"

    before, after = ("".join(map(noise, range(at, at + 55_000))) for at in (0, 55_000))
    assert len(before + after) > 10 * 2**20
    assert find(before + TRACEBACK + after) == ["leaf_update"]
    assert find(before + after) == []


@given(st.text(), st.text())
def test_no_surrounding_text_hides_a_traceback(find, before, after):
    assert "leaf_update" in find(f"{before}\n{TRACEBACK}{after}")
