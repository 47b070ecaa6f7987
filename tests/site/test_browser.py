"""The site in real headless Chromium, opened from disk."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.cases import write_case
from tests.support.rulings import RuledCorpus
from tests.support.timelines import result, run_of, timeline
from torchcases.model.results import Results
from torchcases.model.versions import parse_version
from torchcases.project import Project
from torchcases.site import write_site
from torchcases.surface.removals import removed_between

HTML = """</pre>"'><img src=x onerror=alert(1)><script>alert(2)</script>&amp;{{ 7 * 7 }}"""
ODD = "odd #1?"
EVERY = ["adam", "gru", "gru cuda", "labels", ODD]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    root, site = tmp_path_factory.mktemp("cases"), tmp_path_factory.mktemp("site")
    entries = timeline("1.6.0 silent-bug, 2.0.0 ok")
    write_case(root, "adam", timeline=entries, repro="step(1)\n", fixed="step(2)\n")
    write_case(root, "gru", timeline=entries + timeline("1.6.0 reported-bug", "cuda"))
    write_case(root, "labels", timeline=timeline("1.0.1 error"), kind="user-error")
    text = json.dumps(HTML)
    (write_case(root, ODD, repro=f"# {HTML}\n") / "case.toml").write_text(
        f'format = 1\ntitle = {text}\nkind = "user-error"\nexplanation = {text}\ntags = [{text}]\n'
        f'sources = ["javascript:alert(3)", {text}]\n'
        f'[[cpu]]\nsince = "1.0.1"\noutcome = "raises"\nmessage = {text}\nwarns = {text}\n'
        'link = "javascript:alert(4)"\n'
    )
    said = {"message": HTML, "traceback": HTML, "output": f"{HTML}\u202e", "warnings": (HTML,)}
    runs = [
        run_of("1.11.0", result("adam", "wrong", "known-bug", traceback="AssertionError: 0.25")),
        run_of("2.13.0", result(ODD, "raises", "changed", reason=HTML, **said)),
        run_of("2.14.1", result("unheard_of", "crash", "regression")),
        run_of(HTML, error=HTML),
    ]
    project = Project(root)
    write_site(Results(runs=runs, errors=[HTML]), project, site)
    assert project.errors == []
    return (site / "index.html").as_uri()


def shown(page):
    rows = page.locator("#grid tbody tr:visible")
    names = rows.evaluate_all(
        "rows => rows.map(row => `${row.dataset.case} ${row.dataset.device}`)"
    )
    return [name.removesuffix(" cpu") for name in names]


@pytest.mark.parametrize(
    ("field", "value", "rows"),
    [
        ("q", "SHAPE bad", ["labels"]),
        ("tag", HTML, [ODD]),
        ("kind", "user-error", ["labels", ODD]),
        ("device", "cuda", ["gru cuda"]),
        ("surprises", "1", [ODD]),
    ],
    ids=["text", "tag", "kind", "device", "surprises"],
)
def test_a_filter_narrows_the_grid_and_lives_in_the_url(page, index, field, value, rows):
    page.goto(index)
    assert shown(page) == EVERY
    control = page.locator(f"[name={field}]")
    if field == "surprises":
        control.check()
    else:
        (control.fill if field == "q" else control.select_option)(value)
    url = page.evaluate("location.href")
    assert (shown(page), parse_qs(urlsplit(url).query)) == (rows, {field: [value]})
    page.goto("about:blank")
    page.goto(url)
    assert shown(page) == rows


def test_filters_combine_and_an_empty_grid_says_so(page, index):
    page.goto(f"{index}?kind=user-error&q=adam&tag=unknown")
    assert shown(page) == []
    page.get_by_text("Clear them").click()
    page.wait_for_url(index)
    assert shown(page) == EVERY


@pytest.mark.parametrize("query", ["tag=nope", "failing=1", "surprises=yes"])
def test_a_filter_that_the_page_lacks_is_named(page, index, query):
    page.goto(f"{index}?{query}")
    assert query in page.inner_text("#ignored")
    assert shown(page) == EVERY


def test_a_filter_may_be_in_capitals(page, index):
    page.goto(f"{index}?device=CUDA")
    assert shown(page) == ["gru cuda"]
    assert not page.is_visible("#ignored")


def test_back_finds_the_pasted_error_and_its_answer(page, index):
    page.goto(index)
    page.fill("#pasted", "RuntimeError: bad shape")
    answer = page.wait_for_selector("#found:not(:has-text('Loading'))").inner_text()
    page.fill("[name=q]", "adam")
    page.click("tr[data-case=adam] a")
    page.wait_for_url("**/case/adam.html")
    page.go_back()
    assert page.input_value("#pasted") == "RuntimeError: bad shape"
    assert page.wait_for_selector("#found:not(:has-text('Loading'))").inner_text() == answer


def test_the_box_says_that_it_is_loading(page, index):
    page.goto(index)
    type_and_read = """() => {
        const box = document.getElementById("pasted");
        box.value = "RuntimeError";
        box.dispatchEvent(new Event("input"));
        return document.getElementById("found").textContent;
    }"""
    assert page.evaluate(type_and_read).startswith("Loading")


def test_a_phone_shows_every_release_with_each_bar_under_its_own(page, index):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(index)
    first, last = (page.locator(f"thead th:has(a[href$='/{v}.html'])") for v in ("1.6", "1.10"))
    bar = page.locator("tr[data-case=adam] td.bug").first.bounding_box()
    assert bar["x"] == pytest.approx(first.bounding_box()["x"], abs=1)
    end = last.bounding_box()["x"] + last.bounding_box()["width"]
    assert bar["x"] + bar["width"] == pytest.approx(end, abs=1)


def test_the_keyboard_alone_opens_a_case_and_back_keeps_the_filter(page, index):
    page.goto(index)
    page.keyboard.type("/adam")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url("**/case/adam.html")
    text = page.inner_text("main")
    for part in ("Why it happens", "CPU, 1.6.0 to 1.13.1", "-step(1)", "AssertionError: 0.25"):
        assert part in text
    assert page.get_attribute(".sources a", "href") == "https://example.org/report/adam"
    page.go_back()
    assert shown(page) == ["adam"]


def test_html_in_any_field_stays_text(page, index):
    def check(*places):
        assert page.locator("body img, body script, [onerror], [href^=javascript]").count() == 0
        for place in places:
            assert HTML in page.locator(place).first.text_content(), place

    page.goto(index)
    check("#gaps", "#surprises", "#grid")
    page.locator(f'tr[data-case="{ODD}"] a').first.click()
    page.wait_for_url("**/case/odd*")
    check("h1", ".facts", ".prose", ".sources", ".spans", ".diff", "#repro pre", ".said")
    assert "javascript:alert(3)" in page.inner_text(".sources")
    assert "\u202e" not in page.inner_text(".said")


def test_gaps_and_surprises_outside_the_grid_are_stated(page, index):
    page.goto(index)
    assert "could not run" in page.inner_text("#gaps")
    assert "regression: unheard_of" in page.inner_text("#surprises")


def test_evidence_differs_by_more_than_colour(page, index):
    page.goto(index)
    look = """cell => {
        const style = getComputedStyle(cell);
        const filled = style.backgroundColor != "rgba(0, 0, 0, 0)";
        return [filled, style.outlineStyle, style.backgroundImage != "none"].join();
    }"""
    kinds = ("measured", "recorded", "reported", "unrun", "absent", "surprise")
    looks = {page.locator(f"td.{kind}:visible").first.evaluate(look) for kind in kinds}
    assert len(looks) == len(kinds)


@pytest.mark.parametrize("path", ["index.html", "case/gru.html", "case/odd%20%231%3F.html"])
def test_nothing_spills_over_a_phones_width(page, index, path):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(index.replace("index.html", path))
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_dark_mode_is_light_on_dark(page, index):
    page.emulate_media(color_scheme="dark")
    page.goto(index)
    red = "name => Number(getComputedStyle(document.body)[name].match(/\\d+/)[0])"
    assert page.evaluate(red, "backgroundColor") < 40 < 200 < page.evaluate(red, "color")


def test_the_grid_shows_without_scripts(browser, index):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(index)
        assert page.locator("#grid tbody tr:visible").count() == len(EVERY)
        assert not page.is_visible("#filters")


@pytest.mark.parametrize("to", ["2.4", "2.2"], ids=["the case changes", "only its variants do"])
def test_a_comparison_shows_a_bug_once_with_its_variants(page, tmp_path, capsys, to):
    RuledCorpus(tmp_path / "cases", capsys).page("compare.html")
    page.goto(f"{(tmp_path / 'site/compare.html').as_uri()}?from=2.1&to={to}")
    (item,) = page.locator("#changes section li").all()
    assert item.locator("a").get_attribute("href") == "case/bent.html"
    assert "Mend bent." in item.inner_text()
    assert item.locator("summary").inner_text() == "2 variants"


@pytest.mark.parametrize(("old", "new"), [("1.11.0", "2.6.0"), ("2.15.0", "2.16.0")])
def test_a_comparison_lists_the_removed_names(page, index, old, new):
    page.goto(index.replace("index.html", f"compare.html?from={old}&to={new}&device=cuda"))
    names = page.locator("[data-removed]").evaluate_all("all => all.map(e => e.dataset.removed)")
    expected = removed_between(parse_version(old), parse_version(new))
    assert sorted(names) == sorted(map(str, expected))
