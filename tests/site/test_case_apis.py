"""Which APIs a case is filed under."""

from dataclasses import replace

import pytest

from tests.support.cases import write_case
from torchcases import load_case
from torchcases.errors import FileError
from torchcases.lint.cases import lint_case
from torchcases.site.case_apis import apis_of

SCRIPT = "import torch\nfrom torch import nn\n{}\n"


def about(root, repro, fixed, **how):
    scripts = {"repro": SCRIPT.format(repro), "fixed": SCRIPT.format(fixed)}
    return apis_of(load_case(write_case(root, "a", **scripts, **how))).about


def test_the_calls_that_make_and_read_its_data_are_passed_over(tmp_path):
    line = "nn.Embedding(2, 2)(torch.zeros({})).tolist()"
    assert about(tmp_path, line.format(1), line.format(2)) == ("nn.Embedding",)


def test_unless_it_has_no_others(tmp_path):
    assert about(tmp_path, "torch.zeros(-1)", "torch.zeros(1)") == ("torch.zeros",)


def test_its_own_list_replaces_the_guess_in_any_spelling(tmp_path):
    top = 'apis = ["torch.nn.functional.relu"]'
    assert about(tmp_path, "torch.log(1)", "", top=top) == ("F.relu",)


def test_a_compiled_call_is_about_compile_too(tmp_path):
    script = "torch.compile(abs)\ntorch.log({})"
    assert about(tmp_path, script.format(1), script.format(2)) == ("torch.log", "torch.compile")


def test_a_call_that_the_title_names_is_added(tmp_path):
    script = SCRIPT.format("nn.utils.clip_grad_norm_([], 1)\ntorch.log(1)")
    case = load_case(write_case(tmp_path, "a", repro=script, top='apis = ["nn.Embedding"]'))
    found = apis_of(replace(case, title="clip_grad_norm_ writes no log"))
    assert found.about == ("nn.Embedding", "nn.utils.clip_grad_norm_")


@pytest.mark.parametrize("name", ["gelu", "../F.gelu", "F.gelu()"])
def test_what_is_no_name_of_an_api_is_refused(tmp_path, name):
    with pytest.raises(FileError, match="apis cannot hold"):
        about(tmp_path, "", "", top=f'apis = ["{name}"]')


def test_lint_finds_a_misspelt_name(tmp_path):
    case = load_case(write_case(tmp_path, "a", top='apis = ["nn.GRU", "nn.Embeding"]'))
    (problem,) = (str(each) for each in lint_case(case) if "no release has" in str(each))
    assert "nn.Embeding. Did you mean 'torch.nn.Embedding'" in problem
