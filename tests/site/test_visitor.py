"""What a visitor comes for, on the site of the built-in corpus and all of its variants."""

import json
import mimetypes
import re
import subprocess
import sys
from collections import Counter
from urllib.parse import unquote, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.conftest import ROOT
from tests.support.loopback import serve
from tests.support.project import cases_in
from torchcases.cli import main

VIEWS = [
    "index.html?q=gru",
    "case/gru_dtype_gpu.html",
    "releases.html",
    "release/2.4.html",
    "compare.html?from=2.4&to=2.5",
    "apis.html?q=gelu",
    "api/F.gelu.html",
    "api/optim.AdamW.html?torch=2.1",
    "case/every_layout.html",
    "bugs.html",
]
TRACEBACK = """\
Traceback (most recent call last):
  File "/srv/secret-project/train.py", line 31, in <module>
    logits = self.head(features)
{}
"""
SHAPES = "RuntimeError: mat1 and mat2 shapes cannot be multiplied (17x4099 and 512x33)"

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    assert main(["report", "--html", str(folder)]) == 0
    return folder


def open_box(page, url):
    page.goto(url)
    page.fill("#pasted", SHAPES)
    page.wait_for_selector("#answer li")


def values(page, selector, key):
    return page.locator(selector).evaluate_all(f"all => all.map(each => each.dataset.{key})")


def test_under_a_sub_path_the_site_is_small_and_sends_nothing_that_was_pasted(browser, site):
    asked, sizes = [], []

    def answer(request):
        asked.append(request.path)
        path = site / urlsplit(request.path).path.removeprefix("/some/project/")
        sizes.append(path.stat().st_size)
        return 200, path.read_bytes(), {"Content-Type": mimetypes.guess_type(path)[0]}

    with serve(answer) as address, browser.new_page() as page:
        first = f"{address}/some/project/index.html"
        page.goto(first)
        assert sum(sizes) < 1_000_000
        page.fill("#pasted", TRACEBACK.format(SHAPES))
        page.wait_for_selector("#answer li")
        assert page.url == first
        page.click("#answer a")
        page.wait_for_selector("#repro")
    files = ["case/linear_wrong_in_features.html", "explain.js", "index.html"]
    files += ["search.js", "site.css", "site.js"]
    assert sorted(set(asked)) == [f"/some/project/{name}" for name in files]


def test_an_error_that_is_pasted_into_the_search_stays_out_of_the_url(page, site):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto((site / "index.html").as_uri())
    page.evaluate("text => navigator.clipboard.writeText(text)", SHAPES)
    page.press("[name=q]", "Control+V")
    page.wait_for_selector("#answer li")
    assert page.url == (site / "index.html").as_uri()


@pytest.mark.real
@pytest.mark.parametrize(("script", "code"), [("repro", 1), ("fixed", 0)])
def test_what_is_copied_runs(page, site, new_build, script, code):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto((site / "case/zero_dim_grad.html").as_uri())
    page.press(f"#{script} button", "Enter")
    page.wait_for_selector(f"#{script} :text('Copied')")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == (ROOT / f"cases/zero_dim_grad/{script}.py").read_text()
    assert subprocess.run([new_build.python, "-c", copied]).returncode == code


def test_a_case_says_which_device_was_only_reported(page, site):
    page.goto((site / "case/gru_dtype_gpu.html").as_uri())
    cpu, cuda = page.locator("#evidence dd").all_inner_texts()
    assert "reported" not in cpu.lower()
    assert "reported" in cuda.lower()


@pytest.mark.parametrize(
    ("old", "new", "device"),
    [("2.4", "2.16", "cpu"), ("2.1", "1.7", "cpu"), ("2.1", "2.9", "cuda")],
)
def test_a_comparison_agrees_with_diff(page, site, old, new, device):
    command = [sys.executable, "-m", "torchcases", "diff", old, new, "--device", device, "--json"]
    said = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    page.goto(f"{(site / 'compare.html').as_uri()}?from={old}&to={new}&device={device}")
    changes = [each["case"] for each in said["changes"] if each["change"] != "reworded"]
    assert sorted(values(page, "#changes li[data-case]", "case")) == sorted(changes)
    lines = page.locator(".variant").all_text_contents()
    variants = [each["variant"] for each in said["variants"]]
    assert sorted(line.partition(": ")[0] for line in lines) == sorted(variants)


def test_a_release_shows_its_silent_bugs_first(page, site):
    page.goto((site / "release/2.4.html").as_uri())
    assert page.locator("main section").first.get_attribute("id") == "silent"
    assert "gather_expanded_index_size1_dim" in values(page, "#silent li[data-case]", "case")


def test_a_user_of_gelu_on_2_1_learns_first_of_the_hook(page, site):
    page.goto(f"{site.as_uri()}/index.html?q=torch.nn.functional.gelu+2.1")
    page.click("#found-apis a")
    assert "register_hook" in page.locator("#problems .items > li:visible").first.inner_text()


def test_a_user_of_fused_adamw_on_2_1_learns_of_both_devices(page, site):
    page.goto(f"{site.as_uri()}/api/optim.AdamW.html?torch=2.1")
    shown = set(values(page, "#problems [data-case]:visible", "case"))
    assert {"fused_optimizer_on_cpu", "cuda_fused_adam_state_layout"} <= shown
    assert "fused_adam_grad_layout" not in shown


@pytest.mark.parametrize(
    ("api", "case"),
    [
        ("torch.where", "where_nan_gradient"),
        ("nn.BatchNorm2d", "batchnorm_frozen_stats_still_update"),
        ("torch.compile", "compile_shuffle_repeats"),
        ("nn.utils.clip_grad_norm_", "clip_grad_norm_sparse"),
        ("nn.Embedding", "embedding_float_indices"),
        ("nn.CrossEntropyLoss", "cross_entropy_float_class_ids"),
        ("torch.utils.data.DistributedSampler", "distributed_sampler_same_order"),
    ],
)
def test_a_case_is_on_the_page_of_its_api(site, api, case):
    assert f'data-case="{case}"' in (site / f"api/{api}.html").read_text()


def test_a_removed_function_is_found_with_its_successor(page, site):
    page.goto(f"{site.as_uri()}/index.html?q=torch.symeig")
    page.click("#found-apis a")
    assert "torch.linalg.eigh" in page.inner_text("#absent")


def test_no_two_pages_differ_in_case_alone(site):
    names = Counter(str(path).lower() for path in site.rglob("*.html"))
    assert [name for name, number in names.items() if number > 1] == []


def test_no_explanation_breaks_a_word_at_a_hyphen():
    assert [case.name for case in cases_in() if re.search(r"\w-\n", case.explanation)] == []


def test_every_case_is_on_the_page_of_some_api(site):
    assert re.findall(r'data-apis="".*', (site / "index.html").read_text()) == []


def test_every_bug_is_on_the_page_of_the_minor_in_which_it_starts(site):
    pages = {path.stem: path.read_text() for path in (site / "release").iterdir()}
    missing = [
        (case.name, str(span.since))
        for case in cases_in()
        for device in case.devices
        for span in case.timeline(device)
        if span.bug and not case.has_variants and not span.since.night
        if f'data-case="{case.name}"' not in pages[span.since.minor]
    ]
    assert missing == []


def test_every_link_leads_to_a_page_and_its_anchor(site):
    texts = {path: path.read_text() for path in site.rglob("*.html")}
    links = {
        (path.parent, link)
        for path, text in texts.items()
        for link in re.findall(r'<a [^>]*href="([^":#][^":]*)"', text)
    }
    broken = []
    for folder, link in links:
        parts = urlsplit(link)
        text = texts.get((folder / unquote(parts.path)).resolve(), "")
        if not text or (parts.fragment and f'id="{unquote(parts.fragment)}"' not in text):
            broken.append(link)
    assert broken == []


def test_the_bugs_of_today_leave_out_those_that_were_fixed(page, site):
    page.goto((site / "bugs.html").as_uri())
    alive = values(page, "li[data-case]", "case")
    assert "encoder_fastpath_fully_masked_row_nan" in alive
    assert "gather_expanded_index_size1_dim" not in alive


def test_every_view_fits_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 700})
    widths = {}
    for view in VIEWS:
        page.goto(f"{site.as_uri()}/{view}")
        widths[view] = page.evaluate("document.documentElement.scrollWidth")
    assert widths == dict.fromkeys(VIEWS, 360)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_view_has_a_serious_finding_in_axe(browser, site, scheme):
    found = []
    with browser.new_page(color_scheme=scheme) as page:
        for view in VIEWS:
            page.goto(f"{site.as_uri()}/{view}")
            if view.startswith("index"):
                open_box(page, page.url)
            for each in Axe().run(page).response["violations"]:
                if each["impact"] in ("serious", "critical"):
                    found.append((view, each["id"], each["nodes"][0]["html"]))
    assert found == []
