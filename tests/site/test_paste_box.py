"""The box for a pasted error gives the answers of `explain`, in real headless Chromium."""

import shutil
import tomllib

import pytest

from tests.conftest import ROOT
from tests.support.project import cases_in
from torchcases.cli import main
from torchcases.explain.answer import answer_for
from torchcases.explain.hints import all_hints
from torchcases.explain.match import Matcher

TRACEBACK = """\
Traceback (most recent call last):
  File "/srv/project/train.py", line 31, in <module>
    logits = self.head(features)
{}
"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cases():
    return [case for case in cases_in() if not case.has_variants]


@pytest.fixture(scope="module")
def index(tmp_path_factory, cases):
    """The site of the built-in cases without their variants, which take most of the time."""
    root, site = tmp_path_factory.mktemp("cases"), tmp_path_factory.mktemp("site")
    for case in cases:
        shutil.copytree(case.path, root / case.name)
    assert main(["report", "--html", str(site), "--cases", str(root)]) == 0
    return (site / "index.html").as_uri()


def open_box(page, index):
    page.goto(index)
    page.fill("#pasted", "CUDA out of memory")
    page.wait_for_selector("#answer li")


def pasted_errors():
    for path in sorted((ROOT / "benchmarks/pasted_errors").glob("*.toml")):
        for error in tomllib.loads(path.read_text("utf-8"))["error"]:
            yield error["text"]
    yield from (hint.example for hint in all_hints())


def test_a_pasted_error_gets_the_answer_of_explain(page, index, cases):
    texts = [*pasted_errors()]
    texts += map(TRACEBACK.format, texts[::4])
    matcher = Matcher(cases)
    expected = {}
    for text in texts:
        answer = answer_for(text, matcher)
        cases, hints = [m.case.name for m in answer.matches], [hint.id for hint in answer.hints]
        expected[text] = [*hints, *cases] if answer.hints_lead else [*cases, *hints]
    open_box(page, index)
    paste_each = """texts => texts.map(text => {
        const box = document.getElementById("pasted");
        box.value = text;
        box.dispatchEvent(new Event("input"));
        const items = [...document.querySelectorAll("#answer > li")];
        return items.map(item => item.dataset.case ?? item.dataset.hint);
    })"""
    assert dict(zip(texts, page.evaluate(paste_each, texts), strict=True)) == expected
