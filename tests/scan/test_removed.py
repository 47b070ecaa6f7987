"""Removed names and parameters, and the guards that make them harmless."""

from textwrap import dedent

import pytest

from tests.support.timelines import timeline

GONE = "torch.onnx.dynamo_export"  # 2.4 has it, and 2.16 has not
LIKELY, POSSIBLE = ["likely"], ["possible"]


def removed(project, code, key="case", old="2.4", new="2.16", arguments=()):
    project.write("a.py", f"import torch\n{dedent(code)}")
    return project.found(key, torch=old, arguments=["--to", new, *arguments])


@pytest.mark.parametrize(
    ("code", "name"),
    [
        (f"{GONE}(model, x)", GONE),
        (f"exporter = {GONE}", GONE),
        ("from torch.onnx import dynamo_export\ndynamo_export(model, x)", GONE),
        ("import torch.onnx as o\no.dynamo_export(model)", GONE),
        ("getattr(torch.onnx, 'dynamo_export')", GONE),
        ("torch.onnx._export(model, x, f)", "torch.onnx._export"),
        ("def f(a: 'int', b: list[torch.onnx.ExportOptions]): pass", "torch.onnx.ExportOptions"),
        ("from torch.ao.quantization.pt2e.utils import x", "torch.ao.quantization.pt2e"),
        ("torch.qr(a)", "torch.qr"),
        ("from torch import qr\nqr(a)", "torch.qr"),
        ("torch.ones(2, 2).cholesky()", "torch.Tensor.cholesky"),
        ("torch.ones(2).refine_names('a')", "torch.Tensor.refine_names"),
        ("torch.zeros(2, names=('a',))", "torch.zeros(names=)"),
        ("torch.profiler.profile(**{'use_cuda': True})", "torch.profiler.profile(use_cuda=)"),
        (
            """
            class Mine(torch.optim.lr_scheduler.StepLR):
                def __init__(self, optimizer):
                    super().__init__(optimizer, 1, verbose=False)
            """,
            "torch.optim.lr_scheduler.StepLR(verbose=)",
        ),
    ],
)
def test_a_removal_is_found_once_however_it_is_used(project, code, name):
    assert removed(project, code) == [f"removed_api[{name}]"]


@pytest.mark.parametrize("name", ["symeig", "eig", "solve", "lstsq", "matrix_rank"])
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_name_that_only_raises_fails_the_hook_on_every_device(project, name, device):
    flags = "--device", device, "--fail-on", "likely"
    found = removed(project, f"torch.{name}(a)", old="1.11", new="2.6", arguments=flags)
    assert found == [f"removed_api[torch.{name}]"]
    assert project.code == 1


@pytest.mark.parametrize(
    "code",
    [
        "torch.linalg.qr(a)",
        "from torch import qr",  # which fails only when it is called
        "torch.symeig(a)",  # which both releases refuse
        "torch.no_release_has_this()",
        "import numpy as np\nnp.linalg.qr(a)",
        "torch.nn.LSTM(1, 1, verbose=True)",
        "from __future__ import annotations\ndef f(a: torch.onnx.ExportOptions): pass",
    ],
)
def test_what_the_move_does_not_break_is_no_finding(project, code):
    assert removed(project, code) == []


def test_going_back_loses_what_came_since(project):
    code = "torch.compile(f)\ntorch.sort(x, stable=True)"
    assert removed(project, code, old="2.4", new="1.8") == [
        "removed_api[torch.compile]",
        "removed_api[torch.sort(stable=)]",
    ]


PARSE = "from packaging.version import Version as V\n"
HAS = "hasattr(torch.onnx, 'dynamo_export')"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (f"if {HAS}:\n    {GONE}(m)", []),
        (f"if {HAS}:\n    def f():\n        {GONE}(m)", []),
        (f"has = {HAS}\ndef f():\n    if has and fast:\n        {GONE}(m)", []),
        (f"{HAS} and {GONE}(m)", []),
        (f"f = {GONE} if {HAS} else None", []),
        (f"def f():\n    if not {HAS}:\n        return\n    {GONE}(m)", []),
        (f"if hasattr(torch, 'accelerator'):\n    pass\nelse:\n    {GONE}(m)", []),
        ("f = getattr(torch.onnx, 'dynamo_export', None)", []),
        (f"from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    f = {GONE}", []),
        ("try:\n    from torch.onnx import dynamo_export\nexcept ImportError:\n    pass", []),
        (f"import contextlib\nwith contextlib.suppress(AttributeError):\n    {GONE}(m)", []),
        (f"try:\n    f = torch.accelerator\nexcept AttributeError:\n    f = {GONE}", []),
        ("try:\n    torch.zeros(2, names=n)\nexcept TypeError:\n    pass", []),
        (f"if torch.__version__ < '2.5':\n    {GONE}(m)", []),
        (f"if (2, 5) > torch.__version__:\n    {GONE}(m)", []),
        (f"if torch.__version__ >= '2.5':\n    pass\nelse:\n    {GONE}(m)", []),
        (f"v = torch.__version__\nif v < '2' or v < '2.5':\n    {GONE}(m)", []),
        (f"v = torch.__version__\nif v > '2' and v < '9':\n    pass\nelse:\n    {GONE}", []),
        (f"{PARSE}TORCH_2_5 = V(torch.__version__) >= V('2.5')\nif not TORCH_2_5: {GONE}", []),
        (f"{PARSE}TORCH_2_5 = V(torch.__version__) >= V('2.5')\nif TORCH_2_5: {GONE}", LIKELY),
        (f"if torch.__version__ >= '2.5':\n    {GONE}(m)", LIKELY),
        (f"if torch.__version__ < '2.5' or m.is_old:\n    {GONE}(m)", LIKELY),
        (f"if torch.__version__ == '2.16.0':\n    {GONE}(m)", POSSIBLE),
        (f"if torch.__version__ < 'new':\n    {GONE}(m)", POSSIBLE),
        (f"if torch.__version__[:3] < '2.5':\n    {GONE}(m)", POSSIBLE),
        (f"if torch.__version__ > '2' and new(torch.__version__):\n    {GONE}(m)", POSSIBLE),
        (f"a, b = parse(torch.__version__)\nif (a, b) < (2, 5):\n    {GONE}(m)", POSSIBLE),
        (f"import inspect\nif 'a' in inspect.signature(torch.load).parameters:\n {GONE}", POSSIBLE),
        (f"from . import TORCH_2_5\nif not TORCH_2_5:\n    {GONE}(m)", POSSIBLE),
        (f"try:\n    {GONE}(m)\nexcept Exception:\n    pass", POSSIBLE),
        (f"flags['x'] = {HAS}\nif flags['x']:\n    {GONE}(m)", POSSIBLE),
        ("def f(a):\n    return a.cholesky()", POSSIBLE),
        (f"try:\n    import apex, torch.nn\nexcept ImportError:\n    {GONE}(m)", LIKELY),
        (f"try:\n    torch.abs(a.b)\nexcept AttributeError:\n    {GONE}(m)", LIKELY),
        (f"if args.version == 2:\n    {GONE}(m)", LIKELY),
        (f"if hasattr(torch, 'compile'):\n    {GONE}(m)", LIKELY),
        (f"assert {HAS}\n{GONE}(m)", LIKELY),
        (f"if not {HAS}:\n    raise SystemExit\nelse:\n    {GONE}(m)", LIKELY),
        (f"try:\n    {GONE}(m)\nexcept ImportError:\n    pass", LIKELY),
        (f"try:\n    {GONE}(m)\nexcept AttributeError:\n    raise", LIKELY),
        (f"try:\n    def f():\n        {GONE}(m)\nexcept AttributeError:\n    pass", LIKELY),
        (f"try:\n    pass\nexcept AttributeError:\n    pass\nelse:\n    {GONE}(m)", LIKELY),
        (f"if torch.__version__ < '2':\n    pass\n{GONE}(m)", LIKELY),
    ],
)
def test_a_guard_counts_as_far_as_it_can_be_followed(project, code, expected):
    assert removed(project, code, "confidence") == expected


def test_a_removal_that_has_a_case_is_that_case_and_hides_the_apis_other_bugs(project):
    trigger = '[[trigger]]\napi = "torch.jit.script"\n'
    error = 'outcome = "raises"\ntype = "AttributeError"\nmessage = "no script"\nat = "x"\n'
    history = timeline("1.0.1 ok") + f'[[cpu]]\nsince = "2.16.0"\n{error}'
    project.case("no_script", history, trigger, kind="behaviour-change", repro="x\n")
    project.case("old_bug", timeline("1.0.1 silent-bug, 2.6.0 ok"), trigger)
    assert removed(project, "torch.jit.script(f)") == ["no_script"]


def test_what_will_break_is_printed_first_and_says_if_it_breaks_the_import(project):
    project.write("a.py", "import torch\ntorch.load(f)\ndef f():\n    torch.qr(a)\ntorch.qr(a)")
    assert project.scan("--to", "2.16").startswith("""\
What will break
---------------

torch.qr only raises an error [removed_api[torch.qr]]
  Symptom   works on 2.4.1; an error on 2.16.0
  Releases  only in 1.0.1 to 2.13.0
  Remedy    Use what its error names: torch.linalg.qr.
  a.py:4: likely: torch.qr
  a.py:5: likely: torch.qr, whenever the file is run or imported

Silent changes and new bugs
""")


@pytest.mark.parametrize("name", ["removed_api", "removed_api[torch.qr]"])
def test_a_removal_can_be_silenced(project, name):
    assert removed(project, f"torch.qr(a)  # torchcases: ignore[{name}]") == []
