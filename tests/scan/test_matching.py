"""The corpus's own triggers, on code as people write it."""

import ast
from functools import cache

import pytest

from tests.conftest import ROOT
from torchcases.scan.statements import find_uses
from torchcases.scan.triggers import TriggerMatcher, read_triggers

HEAD = "import torch\nimport torch.nn as nn\nimport torch.nn.functional as F\n"
LIKELY, POSSIBLE = "likely", "possible"


@cache
def triggers_of(case):
    return read_triggers(ROOT / "cases" / case)


def confidence(case, code, device="cpu"):
    matcher = TriggerMatcher(((case, trigger) for trigger in triggers_of(case).calls), device)
    doubts = [match.doubt for _, match in matcher.matches(find_uses(ast.parse(code).body))]
    return None if not doubts else POSSIBLE if all(doubts) else LIKELY


@pytest.mark.parametrize(
    "code",
    [
        "import torch\ntorch.nn.functional.grid_sample(x, g)",
        "import torch as th\nth.nn.functional.grid_sample(x, g)",
        "import torch.nn.functional\ntorch.nn.functional.grid_sample(x, g)",
        "from torch.nn import functional as fn\nfn.grid_sample(x, g)",
        "from torch.nn.functional import grid_sample as sample\nsample(x, g)",
        "from torch.nn.functional import *\ngrid_sample(x, g)",
        "from torch import *\nnn.functional.grid_sample(x, g)",
        "import torch\nF = torch.nn.functional\nsample = F.grid_sample\nsample(x, g)",
        "def f():\n    F.grid_sample(x, g)\nimport torch.nn.functional as F",
        "def f():\n    import torch.nn.functional as F\n    return lambda: F.grid_sample(x, g)",
        "try:\n    import torch\nexcept ImportError:\n    torch = None\n"
        "torch.nn.functional.grid_sample(x, g)",
        "def load():\n    global F\n    import torch.nn.functional as F\n"
        "def f():\n    F.grid_sample(x, g)",
        "import importlib\nF = importlib.import_module('torch.nn.functional')\nF.grid_sample(x, g)",
        HEAD + "getattr(F, 'grid_sample')(x, g)",
        HEAD + "class A:\n    F = None\n    def f(self):\n        F.grid_sample(x, g)",
        HEAD + "[F for F in range(3)]\nF.grid_sample(x, g)",
        HEAD + "def f(F):\n    pass\nF.grid_sample(x, g)",
        HEAD + "print(f'{F.grid_sample(x, g)}')",
        HEAD + "async def f():\n    await send([F.grid_sample(x, g) for x in xs])",
        HEAD + "match x:\n    case [y]:\n        F.grid_sample(y, g)",
    ],
)
def test_an_api_is_found_however_it_is_reached(code):
    assert confidence("grid_sample_default_align_corners", code) == LIKELY


@pytest.mark.parametrize(
    "code",
    [
        HEAD + "# F.grid_sample(x, g)\n'F.grid_sample(x, g)'",
        HEAD + "def grid_sample(x, g):\n    pass\ngrid_sample(x, g)",
        "from torch.nn.functional import *\ndef grid_sample(x, g):\n    pass\ngrid_sample(x, g)",
        "import torch\nimport paddle.nn.functional as F\nF.grid_sample(x, g)",
        "import torch\nfrom . import functional as F\nF.grid_sample(x, g)",
        "import F\nF.grid_sample(x, g)",
        "import jittor as torch\ntorch.nn.functional.grid_sample(x, g)",
        HEAD + "def f(F):\n    F.grid_sample(x, g)",
        HEAD + "F = mine()\nF.grid_sample(x, g)",
        HEAD + "for F in things:\n    F.grid_sample(x, g)",
        HEAD + "with mine() as F:\n    F.grid_sample(x, g)",
        HEAD + "[F.grid_sample(x, g) for F in things]",
        HEAD + "f = lambda F: F.grid_sample(x, g)",
        HEAD + "match x:\n    case [F]:\n        F.grid_sample(y, g)",
        HEAD + "self.grid_sample(x, g)",
    ],
)
def test_a_namesake_is_no_finding(code):
    assert confidence("grid_sample_default_align_corners", code) is None


SGD = "torch.optim.SGD(p, 0.1, 0.9, "


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (SGD + "nesterov=True, foreach=True)", LIKELY),
        (SGD + "0, 0, True, foreach=True)", LIKELY),
        (SGD + "0, 0, False, foreach=True)", None),
        (SGD + "nesterov=True)", None),
        (SGD + "nesterov=True, foreach=True, weight_decay=1e-4)", None),
        (SGD + "nesterov=config.nesterov, foreach=True)", POSSIBLE),
        (SGD + "**options)", POSSIBLE),
        (SGD + "foreach=False, **options)", None),
        (SGD + "*rest, foreach=True)", POSSIBLE),
        (f"ON = True\ndef f():\n    {SGD}nesterov=ON, foreach=ON)", LIKELY),
        (f"def f(on=True):\n    {SGD}nesterov=on, foreach=True)", POSSIBLE),
        (f"on = True\nif x:\n    on = False\n{SGD}nesterov=on, foreach=True)", POSSIBLE),
        (f"on = False\nfor _ in x:\n    {SGD}nesterov=on, foreach=on)\n    on = True", POSSIBLE),
        (f"options = dict(nesterov=True, foreach=True)\n{SGD}**options)", LIKELY),
        (f"options = {{'nesterov': True}}\n{SGD}**options)", None),
        (f"o = {{'nesterov': True}}\no['foreach'] = True\n{SGD}**o)", POSSIBLE),
        (f"o = {{'nesterov': False}}\no.update(more)\n{SGD}**o)", POSSIBLE),
        (f"o = dict(foreach=True) if x else dict()\n{SGD}nesterov=True, **o)", POSSIBLE),
        ("from torch.optim.sgd import SGD\nSGD(p, nesterov=True, foreach=True)", LIKELY),
        ("c = torch.optim.SGD if x else Mine\nc(p, nesterov=True, foreach=True)", LIKELY),
        (
            "from functools import partial\n"
            "make = partial(torch.optim.SGD, nesterov=True)\nmake(p, foreach=True)",
            LIKELY,
        ),
        ("import functools\nfunctools.partial(torch.optim.SGD, foreach=False)", None),
        ("train(optimizer=torch.optim.SGD)", POSSIBLE),
        ("isinstance(x, torch.optim.SGD)", None),
        ("def f(x: torch.optim.SGD) -> torch.optim.SGD:\n    pass", None),
        ("class A(torch.optim.SGD):\n    pass\nA(p, nesterov=True, foreach=True)", LIKELY),
        (
            "class A(torch.optim.SGD):\n    def __init__(self, p):\n"
            "        super().__init__(p, nesterov=True, foreach=True)",
            LIKELY,
        ),
        (
            "class A(torch.optim.SGD):\n    def __init__(self, p):\n"
            "        torch.optim.SGD.__init__(self, p, 0.1, 0.9, 0, 0, True, foreach=True)",
            LIKELY,
        ),
        (
            "class A(torch.optim.SGD):\n    def __init__(self, p, **k):\n"
            "        super().__init__(p)\n"
            "class B(A):\n    def __init__(self, p):\n"
            "        super().__init__(p, nesterov=True, foreach=True)",
            None,
        ),
    ],
)
def test_arguments_decide(code, expected):
    assert confidence("sgd_foreach_nesterov_mutates_grad", HEAD + code) == expected


def test_a_default_may_depend_on_the_device():
    code = HEAD + SGD + "nesterov=True)"
    assert confidence("sgd_foreach_nesterov_mutates_grad", code, "cuda") == POSSIBLE


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("torch.ones(3).norm(2, None, True)", LIKELY),
        ("torch.Tensor.norm(x, keepdim=True)", LIKELY),
        ("def f(x: torch.Tensor):\n    (x + 1).t().norm(keepdim=True)", LIKELY),
        ("def f(x):\n    x.norm(keepdim=True)", POSSIBLE),
        ("def f(x):\n    x.norm(2, 0, True)", None),
        ("import numpy as np\nnp.ones(3).T.norm(keepdim=True)", None),
        ("import mine\nmine.norm(x, keepdim=True)", None),
        ("class V:\n    def norm(self, keepdim):\n        pass\nv.norm(keepdim=True)", None),
        ("class A(nn.Module):\n    def f(self):\n        self.norm(keepdim=True)", None),
    ],
)
def test_tensor_methods(code, expected):
    assert confidence("norm_keepdim_ignored", HEAD + code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [("text.split(',')", None), ("x.split(2)", POSSIBLE), ("x.chunk(parts)", POSSIBLE)],
)
def test_a_strings_split_is_no_finding(code, expected):
    assert confidence("split_inplace_wrong_grad", HEAD + code) == expected


def test_without_torch_in_the_file_only_its_own_method_names_are_guessed():
    assert confidence("max_all_ties_grad", "def f(x):\n    x.max()") is None
    assert confidence("clamp_grad_boundary", "def f(x):\n    x.clamp(0, 1)") == POSSIBLE


BLOCK = """
class Base(nn.Module):
    def forward(self, x):
        return self.layer(x, {arguments})
    def __init__(self):
        self.layer = nn.TransformerEncoderLayer(8, 2, batch_first={batch_first}).to(device).eval()
"""


@pytest.mark.parametrize(
    ("batch_first", "arguments", "expected"),
    [
        (True, "is_causal=True", LIKELY),
        (True, "None, None, True", LIKELY),
        (True, "torch.ones(2, 2), is_causal=True", None),
        (False, "is_causal=True", None),
        ("flag", "is_causal=True", POSSIBLE),
    ],
)
def test_the_call_of_a_module_is_judged_with_its_constructor(batch_first, arguments, expected):
    code = HEAD + BLOCK.format(batch_first=batch_first, arguments=arguments)
    assert confidence("encoder_layer_is_causal_ignored", code) == expected


@pytest.mark.parametrize(
    ("case", "code", "expected"),
    [
        ("norm_float32_large_saturates", "nn.utils.clip_grad_norm_(p, 1.0)", POSSIBLE),
        ("norm_float32_large_saturates", "nn.utils.clip_grad_norm_(p, 1, float('inf'))", None),
        ("norm_float32_large_saturates", "x.double().norm()", None),
        ("arange_bf16_double_rounding", "torch.arange(512, dtype=torch.bfloat16)", LIKELY),
        ("arange_bf16_double_rounding", "torch.arange(n, dtype=torch.bfloat16)", POSSIBLE),
        ("arange_bf16_double_rounding", "torch.arange(512, dtype=torch.float)", None),
        ("zero_grad_sets_none", "def f(optimizer):\n    optimizer.zero_grad()", POSSIBLE),
        ("zero_grad_sets_none", "optimizer.zero_grad(True)", None),
        ("zero_grad_sets_none", "class Mine:\n    pass\nMine().zero_grad()", None),
        ("compile_stale_module_attribute", "@torch.compile\ndef f(x):\n    pass", POSSIBLE),
        ("compile_stale_module_attribute", "import re\nre.compile('a')", None),
        ("load_checkpoint_with_namespace", "import json\njson.load(f)", None),
        ("load_checkpoint_with_namespace", "torch.load(f, weights_only=False)", None),
        ("mask_then_slice_wrong_dim", "x[scores > 0, :, :2] = 0", POSSIBLE),
        ("mask_then_slice_wrong_dim", "x[scores > 0, :]", None),
        ("mask_then_slice_wrong_dim", "x[i, :, :2]", None),
        ("sparse_adam_generator_params", "torch.optim.SparseAdam(m.parameters())", LIKELY),
        ("sparse_adam_generator_params", "torch.optim.SparseAdam(list(m.parameters()))", None),
        ("int_compare_float_scalar", "torch.arange(5) >= 2.0", None),
        ("integer_tensor_division", "def f(a, b):\n    return a / b", None),
    ],
)
def test_cases(case, code, expected):
    assert confidence(case, HEAD + code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("from torch._six import inf, string_classes", LIKELY),
        ("import torch._six", LIKELY),
        ("from torch import _six", LIKELY),
        ("from . import _six", None),
        ("import six", None),
    ],
)
def test_an_import_can_be_a_trigger(code, expected):
    assert confidence("six_module_removed", code) == expected


@pytest.mark.parametrize("target", ["def f(x):", "class A:"])
def test_a_decorator_without_brackets_is_a_call(target):
    code = f"{HEAD}@torch.jit.script\n{target}\n    pass"
    assert confidence("script_loop_rotates_buffers", code) == POSSIBLE


def test_a_decorator_that_is_one_of_two_is_a_call():
    code = f"{HEAD}wrap = torch.jit.script if fast else torch.compile\n@wrap\ndef f(x):\n    pass"
    assert confidence("script_loop_rotates_buffers", code) == POSSIBLE
