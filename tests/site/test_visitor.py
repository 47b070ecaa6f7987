"""What a visitor comes for, on the site of the built-in corpus and all of its variants."""

import json
import mimetypes
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.conftest import ROOT
from tests.support.loopback import serve
from torchcases.cli import main

VIEWS = [
    "index.html?q=gru",
    "case/gru_dtype_gpu.html",
    "releases.html",
    "release/2.4.html",
    "compare.html?from=2.4&to=2.5",
    "apis.html?q=gelu",
    "api/F.gelu.html",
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
        page.click("#answer a.title")
        page.wait_for_selector("#repro")
    files = ["case/linear_wrong_in_features.html", "explain.js", "index.html"]
    files += ["site.css", "site.js"]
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
