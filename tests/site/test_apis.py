"""Finding an API, and what its page says of a release, in real headless Chromium."""

from urllib.parse import quote

import pytest

from tests.support.cases import write_case
from tests.support.rulings import GONE, RuledCorpus
from tests.support.timelines import timeline
from torchcases.model.results import Results
from torchcases.project import Project
from torchcases.site import write_site

ON_ONE_CARD = 'apis = ["nn.GRU"]\nmeasured_on_cuda = ["2.11.0"]'
MISTAKES = {
    "narrow": ("nn.LayerNorm",),
    "no_params": ("optim.Optimizer",),
    "fused": ("optim.AdamW",),
    "keys": ("nn.Module.load_state_dict",),
    "strided": ("Tensor.view",),
    "scripted": ("torch.jit.script",),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root, folder = tmp_path_factory.mktemp("cases"), tmp_path_factory.mktemp("site")
    corpus = RuledCorpus(root, None)
    corpus.case("patched", "2.1.2 ok, 2.2.0 silent-bug, 2.2.2 ok")
    silu = "1.7.1 to 2.0.0: refuses", "2.1.2 to 2.6.0: ok", "2.7.0: crash", "2.7.1 to 2.16.0: ok"
    corpus.record(gelu=GONE, mish=GONE, silu=silu)
    corpus.rule('[[bug]]\ncase = "bent"\nvariants = ["every_x[F.gelu]"]\n')
    history = timeline("1.6.0 silent-bug, 2.0.0 ok") + timeline("2.11.0 silent-bug", "cuda")
    write_case(root, "hidden", timeline=history, top=ON_ONE_CARD)
    for name, apis in MISTAKES.items():
        entries, top = timeline("1.0.1 error"), f"apis = {list(apis)}"
        write_case(root, name, timeline=entries, kind="user-error", top=top)
    project = Project(root)
    write_site(Results(), project, folder)
    assert project.errors == []
    return folder.as_uri()


def visible(page, selector, key="case"):
    read = f"all => all.map(each => each.dataset.{key})"
    return page.locator(f"{selector}:visible").evaluate_all(read)


def lines(page, selector="#problems"):
    found = page.locator(f"{selector} .stretches li:visible").all_inner_texts()
    return [" ".join(line.split()) for line in found]


SPELLINGS = {
    "F.gelu": [
        *("gelu", "GELU", "F.gelu", "torch.nn.functional.gelu", "F.gelu(x, approximate='tanh')"),
        *("aten::gelu", "torch.ops.aten.gelu.default", "`F.gelu`", "F.gel", "gelu 2.1"),
    ],
    "nn.GRU": ["torch.nn.GRU", "nn.GRU()", "gru cuda", "torch.nn.modules.rnn.GRU.forward"],
    "nn.LayerNorm": ["layer norm", "layer_norm", "F.layer_norm", "LayerNorm"],
    "optim.AdamW": ["torch.optim.AdamW", "fused AdamW", "torch.optim.adamw.AdamW"],
    "nn.Module.load_state_dict": ["model.load_state_dict(state)", "load_state_dict"],
    "Tensor.view": ["x.view(-1, 4)", ".view", "torch.Tensor.view", "x.t().view(2)"],
    "torch.jit.script": ["@torch.jit.script", "torch.jit"],
}


def test_the_search_finds_an_api_however_it_is_spelt(page, site):
    page.goto(f"{site}/index.html")
    search = """(field, texts) => texts.map(text => {
        field.value = text;
        field.dispatchEvent(new Event("input", { bubbles: true }));
        const hasCases = document.querySelector("tr[data-case]:not([hidden])");
        return hasCases && document.querySelector("#found-apis a")?.textContent;
    })"""
    expected = {text: api for api, texts in SPELLINGS.items() for text in texts}
    found = page.locator("[name=q]").evaluate(search, list(expected))
    assert dict(zip(expected, found, strict=True)) == expected


def test_code_finds_only_the_cases_of_that_api(page, site):
    page.goto(f"{site}/index.html?q=torch.optim.AdamW")
    assert visible(page, "tr[data-case]") == ["fused", "no_params"]


def test_a_release_in_the_search_is_chosen_on_the_apis_page(page, site):
    page.goto(f"{site}/apis.html?q={quote('torch.nn.functional.gelu 2.4.0')}")
    assert visible(page, "tr[data-api]", "api") == ["F.gelu"]
    page.click("tr[data-api]:visible a")
    page.wait_for_selector("#release")
    assert page.input_value("[name=torch]") == "2.4"


def test_looking_among_the_apis_keeps_the_query(page, site):
    page.goto(f"{site}/index.html?q=silu")
    page.get_by_text("look among the APIs").click()
    page.wait_for_selector("[name=failing]")
    assert visible(page, "tr[data-api]", "api") == ["F.silu"]


@pytest.mark.parametrize(
    ("text", "is_search"),
    [
        ("GRU dtype", True),
        ("F.gelu(x)\n", True),
        ("RuntimeError: bad shape", False),
        ("No such file /srv/secret", False),
        ("mat1 and mat2 shapes cannot be multiplied", False),
    ],
)
def test_only_a_message_that_is_pasted_into_the_search_moves_to_the_box(
    page, site, text, is_search
):
    page.goto(f"{site}/index.html")
    paste = """(field, text) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text", text);
        const event = new ClipboardEvent("paste", { clipboardData, cancelable: true });
        return field.dispatchEvent(event);
    }"""
    assert page.locator("[name=q]").evaluate(paste, text) == is_search


def test_surprises_are_no_filter_of_a_site_without_runs(page, site):
    page.goto(f"{site}/index.html?surprises=1")
    assert "surprises=1" in page.inner_text("#ignored")
    assert "bent" in visible(page, "tr[data-case]")


def test_a_release_has_its_own_problems_each_with_its_remedy(page, site):
    page.goto(f"{site}/api/F.gelu.html")
    assert visible(page, "#problems [data-case]") == ["bent", "patched"]
    page.select_option("[name=torch]", "2.4")
    assert visible(page, "#problems [data-case]") == ["bent"]
    assert lines(page)[0] == "CPU A wrong result on 2.3.1 to 2.4.1; fixed in 2.5.1."
    assert "To avoid it: Mend bent." in page.inner_text("#bent")
    assert page.evaluate("location.search") == "?torch=2.4"


def test_a_bug_of_another_patch_is_shown_as_that(page, site):
    page.goto(f"{site}/api/F.gelu.html?torch=2.2")
    assert lines(page, "#patched")[0].endswith("On 2.2.0, but not on 2.2.2.")
    page.goto(f"{site}/release/2.2.html")
    assert page.locator("#patches li").all_inner_texts() == ["It is patched"]


def test_so_is_the_failure_of_a_variant(page, site):
    page.goto(f"{site}/release/2.7.html")
    assert page.locator("#patches li").all_inner_texts() == ["F.silu gives a crash in every_x"]


def test_a_patch_before_the_fix_that_never_ran_is_in_doubt(page, site):
    page.goto(f"{site}/api/F.gelu.html?torch=2.5")
    assert lines(page)[0].endswith("Not on 2.5.1, but the patches before it were not measured.")


@pytest.mark.parametrize(
    ("release", "expected"),
    [
        ("1.8", ["CPU A wrong result on 1.6.0 to 1.13.1; fixed in 2.0.0."]),
        ("2.4", []),
        ("2.11", ["CUDA A wrong result on 2.11.0; no later release was measured. {}"]),
        ("2.16", ["CUDA A wrong result on 2.11.0; no later release was measured. {} {}"]),
    ],
)
def test_a_record_from_one_card_hides_nothing_and_claims_one_release(page, site, release, expected):
    page.goto(f"{site}/api/nn.GRU.html?torch={release}")
    caveats = "It may be older.", "Not measured on this release."
    assert lines(page, "#silent") == [line.format(*caveats) for line in expected]


def test_a_failure_with_no_case_has_a_title_of_its_own_and_a_script(page, site):
    page.goto(f"{site}/release/2.4.html")
    page.click(".more summary")
    page.get_by_text("F.mish gives a wrong gradient").click()
    page.click("li:target summary")
    assert page.inner_text("li:target pre").startswith(
        "# every_x[F.mish]\n# cpu 1.0.1 to 2.1.2: ok"
    )


def test_a_call_that_the_release_refuses_is_named(page, site):
    page.goto(f"{site}/api/F.silu.html?torch=1.12")
    assert lines(page) == ["CPU A refusal on 1.7.1 to 2.0.0; works on 2.1.2."]


def test_a_parameter_that_the_release_lacks_is_named(page, site):
    page.goto(f"{site}/api/optim.AdamW.html?torch=1.13")
    assert "optim.AdamW(fused=...)" in page.inner_text("#refusals")
    assert "maximize" not in page.inner_text("#refusals")


@pytest.mark.parametrize(
    ("release", "said"),
    [("2.16", "torch 2.16 lacks this API."), ("9.9", "Nothing is recorded for torch 9.9.")],
)
def test_a_release_that_lacks_the_api_or_is_unknown_is_no_all_clear(page, site, release, said):
    page.goto(f"{site}/api/torch.jit.script.html?torch={release}")
    assert page.inner_text("#verdict").startswith(said)


def test_a_question_shows_what_it_found_and_is_not_drawn_as_working(page, site):
    page.goto(f"{site}/case/every_x.html")
    assert visible(page, "#silent [data-case]") == ["bent"]
    assert page.locator("td.ok").count() == 0
    page.goto(f"{site}/index.html")
    assert "every_x" not in visible(page, "tr[data-case]")


def test_without_scripts_an_api_shows_every_problem(browser, site):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{site}/api/F.gelu.html?torch=2.4")
        assert page.locator("#problems [data-case]:visible").count() == 2
