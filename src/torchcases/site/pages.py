"""The text of each file of the site."""

import json
from collections.abc import Iterator
from importlib.resources import files

import jinja2

from torchcases.model.case import KINDS
from torchcases.model.condition import CheckId
from torchcases.model.expectation import spans
from torchcases.report.groups import one_for_each_group
from torchcases.site.comparison import comparison_data
from torchcases.site.data import SiteData
from torchcases.site.evidence import evidence
from torchcases.site.explain_data import explain_data
from torchcases.site.folder import APIS, PAGES, RELEASES, api_url, case_url
from torchcases.site.outputs import outputs
from torchcases.site.release import ReleasePage
from torchcases.site.templates import environment
from torchcases.variants.groups import api_of

_Files = Iterator[tuple[str, str]]
_MATCHER = ("patterns", "words", "passages", "likeness", "match", "ending", "answer")
_EXPLAIN = ("elements.js", *(f"explain/{name}.js" for name in _MATCHER), "answers.js")


def render_pages(known: SiteData) -> dict[str, str]:
    templates = environment(known)
    return dict(
        [
            ("site.css", _asset("site.css")),
            ("site.js", _script("filter.js", "copy.js", "paste.js", "scroll.js")),
            ("explain.js", _script(*_EXPLAIN, data=explain_data(known.cases))),
            ("compare.js", _script("elements.js", "compare.js", data=comparison_data(known))),
            *_case_pages(known, templates),
            *_api_pages(known, templates),
            *_release_pages(known, templates),
            # Last, so that it never links to a page that has yet to be written.
            ("index.html", _index(known, templates)),
        ]
    )


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def _script(*names: str, data: object = None) -> str:
    """One plain script with its data, since a page on disk may neither import nor fetch."""
    parts = [_asset(name) for name in names]
    if data is not None:
        parts.insert(0, f"const DATA = {json.dumps(data, separators=(',', ':'))};\n")
    return "\n".join(['(function () {\n"use strict";\n', *parts, "})();\n"])


def _case_pages(known: SiteData, templates: jinja2.Environment) -> _Files:
    for case in known.cases:
        rows = [known.grid.row(case, device) for device in case.devices]
        page = templates.get_template("case.html").render(
            root="../",
            case=case,
            rows=rows,
            spans={device: spans(case, device, known.matrix) for device in case.devices},
            evidence={row.device: evidence(row, known) for row in rows},
            outputs=outputs(rows),
        )
        yield f"{PAGES}/{case.name}.html", page


def _api_pages(known: SiteData, templates: jinja2.Environment) -> _Files:
    for name, api in known.apis.items():
        yield f"{APIS}/{name}.html", templates.get_template("api.html").render(root="../", api=api)
    yield "apis.html", templates.get_template("apis.html").render(root="")


def _release_pages(known: SiteData, templates: jinja2.Environment) -> _Files:
    releases = [ReleasePage(version, known) for version in known.releases]
    for release in releases:
        page = templates.get_template("release.html").render(root="../", release=release)
        yield f"{RELEASES}/{release.name}.html", page
    for name in ("releases.html", "bugs.html", "compare.html"):
        yield name, templates.get_template(name).render(root="", releases=releases)


def _index(known: SiteData, templates: jinja2.Environment) -> str:
    named = {CheckId.named(result.case).case for _, result in known.results}
    return templates.get_template("index.html").render(
        root="",
        kinds=KINDS,
        tags=sorted({tag for case in known.cases for tag in case.tags}),
        surprises=[
            (run, result, _url_of(result.case, known))
            for run in known.results.runs
            for result in one_for_each_group(run.surprises)
        ],
        unknown=sorted(named - known.case_apis.keys()),
    )


def _url_of(name: str, known: SiteData) -> str:
    """Of a case's output or a variant's API; nothing, if the site has no such page."""
    if name in known.case_apis:
        return f"{case_url(name)}#output"
    return api_url(api_of(name)) if api_of(name) in known.apis else ""
