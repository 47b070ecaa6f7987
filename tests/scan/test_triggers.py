"""The corpus's triggers, `lint` on triggers, and drafts of them."""

import json

import pytest

from tests.conftest import ROOT
from tests.scan.test_matching import LIKELY, confidence
from tests.support.cases import BUG, write_case
from tests.support.project import cases_in
from torchcases import load_case
from torchcases.cli import main
from torchcases.draft.triggers import DRAFT_DOUBT, draft_triggers
from torchcases.lint.triggers import lint_triggers
from torchcases.scan.triggers import parse_triggers

REPRO = """\
import torch
import torch.nn.functional as F

x = torch.ones(1, 1, 4, device="cpu", requires_grad=True)
F.pad(x, (2, 0), "circular").sum().backward()
assert x.grad.tolist() == [[[1, 1, 2, 2]]]
"""


@pytest.fixture(scope="module")
def corpus():
    return [c for c in cases_in(ROOT / "cases") if c.kind != "user-error"]


def test_every_bug_and_change_of_the_corpus_has_triggers(corpus):
    assert [case.name for case in corpus if not (case.path / "triggers.toml").exists()] == []


def test_no_fix_is_a_likely_finding_of_its_own_case(corpus):
    having = [case for case in corpus if (case.path / "triggers.toml").exists()]
    likely = {c.name for c in having if confidence(c.name, c.source("fixed")) == LIKELY}
    assert likely == set()


def test_the_built_in_cases_and_variants_are_found(tmp_path, capsys):
    (tmp_path / "a.py").write_text("import torch\ntorch.nn.MSELoss()(a, b).backward()\n")
    assert main(["scan", str(tmp_path), "--torch", "1.11", "--json"]) == 1
    cases = {each["case"] for each in json.loads(capsys.readouterr().out)["findings"]}
    assert "double_vs_float_backward" in cases
    assert any(case.startswith("every_mixed_dtype[nn.MSELoss") for case in cases)


def problems(tmp_path, triggers):
    folder = write_case(tmp_path, "pad", repro=REPRO, timeline=BUG)
    if triggers is not None:
        (folder / "triggers.toml").write_text(triggers)
    return [str(problem) for problem in lint_triggers(load_case(folder))]


def test_a_case_need_not_have_triggers(tmp_path):
    assert problems(tmp_path, None) == []


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ('api = "F.gelu"', ":1: no trigger matches repro.py"),
        ('api = "F.gelu"', "The repro calls F.pad."),
        ('api = "F.pad"\nwhen = "mode == \'reflect\'"', "no trigger matches repro.py"),
        ('api = ["F.pad", "F.gellu"]', ":2: torch has no F.gellu. Did you mean 'F.gelu'?"),
        ('api = "F.pad"\nwhen = "not moed"', ":3: no API of this trigger takes 'moed'. Did you"),
        ('api = "pad"', "api must name a call"),
        ('api = "F.pad"\nwhen = "mode = 1"', ":3: when is no expression"),
        ('api = "F.pad"\nwhen = "open(mode)"', "when calls open. The functions are"),
        ('api = "F.pad"\nwhen = "mode + 1"', "when cannot hold BinOp"),
        ('api = "F.pad"\nwhen = "known()"', "must give known one argument"),
        ('api = "F.pad"\nwhen = "pad[-1]"', "may index only with a whole number"),
        ('api = "F.pad"\nremedy = "No."', "Move it to the top."),
        ('api = "F.pad"\nneeds = "half or bfloat16"', ":3: needs cannot hold 'half'. Choose"),
        ('api = "F.pad"\nrare = "yes"', ":3: rare is 'yes'. Write true or false"),
        ('api = "F.pad"\nwhen = "result_is(\'dog\')"', "must give result_is one of"),
        ('when = "mode"', "api is missing"),
    ],
)
def test_lint_names_what_is_wrong(tmp_path, lines, expected):
    (problem,) = problems(tmp_path, f"[[trigger]]\n{lines}\n")
    assert expected in problem


def test_the_lint_command_checks_triggers(tmp_path, capsys):
    problems(tmp_path, '[[trigger]]\napi = "F.gelu"\n')
    main(["lint", "--cases", str(tmp_path)])
    assert "no trigger matches repro.py" in capsys.readouterr().out


def test_a_draft_keeps_the_telling_call_and_its_mode(tmp_path):
    (trigger,) = parse_triggers(draft_triggers(REPRO), tmp_path).calls
    assert trigger.apis == ("torch.nn.functional.pad",)
    assert [condition.text for condition in trigger.conditions] == ["mode == 'circular'"]
    assert trigger.depends_on


def test_a_draft_demands_no_path():
    assert "when" not in draft_triggers("import torch\ntorch.load('runs/best.pt')")


@pytest.mark.parametrize(
    ("kind", "is_drafted"),
    [([], True), (["--kind", "framework-bug"], True), (["--kind", "user-error"], False)],
)
def test_new_drafts_triggers_unless_the_user_is_at_fault(tmp_path, kind, is_drafted):
    (tmp_path / "post.txt").write_text(REPRO)
    main(["new", "pad", "--from", str(tmp_path / "post.txt"), "--cases", str(tmp_path), *kind])
    assert (tmp_path / "pad" / "triggers.toml").exists() == is_drafted


def test_lint_refuses_the_draft(tmp_path):
    (problem,) = problems(tmp_path, draft_triggers(REPRO))
    assert "triggers.toml:1: this is still the draft" in problem


def test_lint_refuses_the_draft_without_its_comment(tmp_path):
    (problem,) = problems(tmp_path, draft_triggers(REPRO).partition("\n\n")[2])
    assert "triggers.toml:4: depends_on is still the draft's" in problem


def finished(draft):
    return draft.partition("\n\n")[2].replace(DRAFT_DOUBT, "the input is long")


def test_a_finished_draft_of_any_repro_of_the_corpus_passes_lint(tmp_path, corpus):
    found = []
    for case in corpus:
        folder = write_case(tmp_path, case.name, repro=case.source("repro"), timeline=BUG)
        (folder / "triggers.toml").write_text(finished(draft_triggers(case.source("repro"))))
        found += map(str, lint_triggers(load_case(folder)))
    assert found == []


@pytest.mark.parametrize("repro", ["", "print(1)", "def broken(:"])
def test_there_is_no_draft_without_a_call_of_torch(repro):
    assert draft_triggers(repro) == ""
