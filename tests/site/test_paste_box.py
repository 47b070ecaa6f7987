"""The box for a pasted error gives the answers of `explain`, in real headless Chromium."""

import json
import re
import tomllib

import pytest

from tests.conftest import ROOT
from tests.explain.pastes import FRAMES, LIBRARIES, MISSING, VERSIONS
from tests.support.cases import write_case
from tests.support.project import cases_in
from torchcases.cli import main
from torchcases.explain.answer import answer_for
from torchcases.explain.causes import all_common_errors
from torchcases.explain.hints import all_hints
from torchcases.explain.match import Matcher
from torchcases.explain.verdicts import case_verdict
from torchcases.site.script_data import explain_data

UNBATCHED = (
    "RuntimeError: Expected 4-dimensional input for 4-dimensional weight, but got 3-dimensional"
)
BYTE_MASK = "RuntimeError: masked_fill_ only supports boolean masks, but got mask with dtype Byte"
PASTE_EACH = """texts => texts.map(text => {
    const box = document.getElementById("pasted");
    box.value = text;
    box.dispatchEvent(new Event("input"));
    return [...document.querySelectorAll("#answer > li")].map(item => item.textContent);
})"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """A site of one case, which is quick to build, whose box knows all the built-in ones."""
    root, site = tmp_path_factory.mktemp("cases"), tmp_path_factory.mktemp("site")
    write_case(root, "one")
    assert main(["report", "--html", str(site), "--cases", str(root)]) == 0
    data = f"const DATA = {json.dumps(explain_data(cases_in()))};"
    script = (site / "explain.js").read_text("utf-8")
    script = re.sub(r"(?m)^const DATA = .*", lambda _: data, script, count=1)
    (site / "explain.js").write_text(script, "utf-8")
    return (site / "index.html").as_uri()


def pasted_errors():
    texts = [hint.example for hint in all_hints()]
    texts += [error.example for error in all_common_errors() if error.example]
    for path in sorted((ROOT / "benchmarks/pasted_errors").glob("*.toml")):
        texts += [error["text"] for error in tomllib.loads(path.read_text("utf-8"))["error"]]
    yield from texts
    yield from (f"{FRAMES}{text}\n\nKeyError: 3" for text in texts[::9])
    yield from (f"{frames}\n{UNBATCHED}" for frames in LIBRARIES)
    yield from (f"{line}\n{error}" for line in VERSIONS for error in (UNBATCHED, BYTE_MASK))
    yield from (f"torch 1.12\n{error}" for error in MISSING)


def parts_of(answer):
    """For each item of the page, the texts that it must hold, in their order."""
    items = [[note] for note in answer.notes]
    if missing := answer.missing:
        items.append([missing.name, missing.verdict.in_words(answer.torch)])
    if diagnosis := answer.diagnosis:
        causes = [
            " ".join(filter(None, [line.text, line.verdict, line.case and f"[{line.case}]"]))
            for line in diagnosis.lines
        ]
        for place, line in enumerate(diagnosis.lines):
            if line.fits:
                causes[place] = f"Fits your paste: {causes[place]}"
        heading = f"{diagnosis.error.title}{diagnosis.text} {diagnosis.verdict}"
        items.append([heading + "".join(causes)])
    for place, match in enumerate(answer.in_full):
        verdict = case_verdict(match.case)
        is_shown = verdict and place < 3
        items.append([match.case.title, verdict.in_words(answer.torch) if is_shown else ""])
    items += [[hint.title, hint.text] for hint in answer.hints]
    if answer.guesses:
        items.append([f"[{match.case.name}]" for match in answer.guesses])
    return items


def holds(item, parts):
    return re.search(".*".join(map(re.escape, parts)), item, re.S)


def test_a_pasted_error_gets_the_answer_of_explain(page, index):
    texts, matcher = list(pasted_errors()), Matcher(cases_in())
    page.goto(index)
    page.fill("#pasted", UNBATCHED)
    page.wait_for_selector("#answer li")
    differing = {}
    for text, items in zip(texts, page.evaluate(PASTE_EACH, texts), strict=True):
        expected = parts_of(answer_for(text, matcher))
        if len(items) != len(expected) or not all(map(holds, items, expected)):
            differing[text] = items, expected
    assert differing == {}
