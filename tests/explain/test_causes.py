"""Messages with many causes, on the built-in cases."""

import json
import subprocess

import pytest

from tests.explain.pastes import FRAMES
from tests.support.project import cases_in
from torchcases.explain.answer import answer_for
from torchcases.explain.causes import all_common_errors
from torchcases.explain.match import Matcher
from torchcases.explain.render import as_json, as_text
from torchcases.util.text import squeeze

SIZES = "RuntimeError: The size of tensor a ({}) must match the size of tensor b ({}) at non-singleton dimension 1"  # noqa: E501
CONV = "RuntimeError: Expected 4-dimensional input for 4-dimensional weight [6, 3, 3, 3], but got {}-dimensional input"  # noqa: E501
LOAD = '  File "/env/site-packages/torch/serialization.py", line 851, in _load\n    result = f()\n'
GETATTR = '  File "/env/site-packages/torch/nn/modules/module.py", line 1614, in __getattr__\n'
RAISE_EACH = """
import json, sys, torch
said = []
for script in sys.argv[1:]:
    try:
        exec(script)
    except Exception as error:
        said.append(f"{type(error).__name__}: {error}")
print(json.dumps(said))
"""


@pytest.fixture(scope="module")
def matcher():
    return Matcher(cases_in())


@pytest.fixture(scope="module")
def answer(matcher):
    return lambda text, torch="": answer_for(text, matcher, torch)


def fitting(answer):
    return [line.case for line in answer.diagnosis.lines if line.fits]


def bugs(answer):
    return [match.case.name for match in answer.matches if match.case.kind == "framework-bug"]


@pytest.mark.real
def test_what_torch_raises_gets_its_entry(answer, new_build):
    errors = [error for error in all_common_errors() if error.script]
    command = [new_build.python, "-c", RAISE_EACH, *(error.script for error in errors)]
    said = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    found = [answer(text).diagnosis for text in said]
    assert [each and each.error.id for each in found] == [error.id for error in errors]


@pytest.mark.parametrize(
    "error", [e for e in all_common_errors() if not e.script], ids=lambda error: error.id
)
def test_an_example_gets_its_entry(answer, error):
    assert answer(error.example).diagnosis.error is error


def test_the_check_is_explained_once_with_the_users_numbers(answer):
    text = squeeze(as_text(answer(SIZES.format(129, 77)), 3))
    assert "The left operand has 129 where the right has 77. That is in dimension 1." in text
    assert "Every release on record refuses this (1.0.1 to " in text
    assert "repro.py" not in text


def test_the_elements_of_a_shape_are_counted(answer):
    found = answer("RuntimeError: shape '[-1, 9, 3072]' is invalid for input of size 36864")
    assert "make 27648, and the tensor has 36864." in found.diagnosis.text


@pytest.mark.parametrize(
    ("sizes", "cases"),
    [
        ((129, 77), ["position_table_too_short"]),
        ((1024, 1500), ["position_table_too_short"]),
        ((2048, 3000), ["position_table_too_short"]),
        ((47, 48), ["residual_add_other_size"]),
        ((512, 1024), []),
        ((30, 77), []),
    ],
)
def test_the_sizes_point_to_a_cause(answer, sizes, cases):
    assert fitting(answer(SIZES.format(*sizes))) == cases


def test_words_of_the_log_above_point_to_no_cause(answer):
    log = "epoch 3, loss 0.25\n" + "loading the next batch\n" * 5
    assert fitting(answer(log + SIZES.format(30, 77))) == []


def test_json_puts_the_case_that_fits_first(answer):
    found = as_json(answer(SIZES.format(129, 77)), 3)
    assert found["matches"][0]["case"] == "position_table_too_short"
    assert found["diagnosis"]["causes"][0]["case"] == "position_table_too_short"


def test_a_bug_is_no_answer_to_a_message_that_mistakes_give(answer, matcher):
    """Each message of a mistake, under frames that name nothing."""
    messages = {
        f"{entry.type}: {entry.message}"
        for case in matcher.cases.values()
        for entries in case.timelines.values()
        for entry in entries[-1:]
        if case.kind == "user-error" and entry.message
    }
    assert {text: bugs(answer(FRAMES + text)) for text in messages} == {m: [] for m in messages}


def test_a_bug_is_an_answer_where_a_frame_points_to_it(answer):
    frames = FRAMES.replace("step()", "torch.matmul(a, b, out=c)")
    assert bugs(answer(frames + SIZES.format(4, 12))) == ["matmul_out_noncontiguous_error"]
    assert bugs(answer(frames.replace(", out=c", "") + SIZES.format(4, 12))) == []


def test_a_library_is_named_before_all_else(answer):
    frames = FRAMES + '  File "/env/site-packages/timm/swin.py", line 51, in f\n    x + y\n'
    assert as_text(answer(frames + SIZES.format(3, 9)), 3).startswith("The failing call is in timm")


def test_a_missing_module_is_the_checkpoints_only_under_load(answer):
    error = "ModuleNotFoundError: No module named 'models.yolo'"
    assert answer(LOAD + error).matches[0].case.name == "load_whole_model_without_class"
    assert not answer(FRAMES + error).is_found


@pytest.mark.parametrize(
    ("frames", "owner", "is_found"),
    [(GETATTR, "Foo", True), ("", "UNetModel", True), (FRAMES, "Namespace", False)],
)
def test_a_missing_attribute_is_a_modules_by_its_frame_or_name(answer, frames, owner, is_found):
    found = answer(f"{frames}AttributeError: '{owner}' object has no attribute 'bar'")
    assert found.is_found == is_found


def test_a_convolution_is_told_which_way_its_input_is_off(answer):
    assert [line.case for line in answer(CONV.format(5)).diagnosis.lines] == ["conv2d_video_input"]
    (line,) = answer(CONV.format(3), "1.9.0").diagnosis.lines
    assert line.verdict == (
        "Your torch 1.9.0 fails here. This fails on 1.0.1 to 1.10.2 and works from 1.11.0."
    )
