"""The text of each file of the site."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import jinja2

from torchcases.browse.commands import script_with_heading
from torchcases.model.case import DEVICES, KINDS, Case, CheckId
from torchcases.model.devices import BY_NAME
from torchcases.model.timeline import Expected, Timeline
from torchcases.running.failure import describe_build
from torchcases.running.summary import one_for_each_group
from torchcases.scan.apis import full_name
from torchcases.site.api_page import ApiPage
from torchcases.site.case_page import evidence, outputs
from torchcases.site.data import SiteData
from torchcases.site.folder import APIS, PAGES, RELEASES, api_url, case_url, release_url
from torchcases.site.grid import Cell, Row, bars, cell_of_variant
from torchcases.site.names import absences_of, removal_data
from torchcases.site.problems import SECTIONS, Problem, by_section
from torchcases.site.question_page import QuestionPage
from torchcases.site.release import ReleasePage
from torchcases.site.script_data import comparison_data, explain_data
from torchcases.site.stretches import when_in_words
from torchcases.surface.table import surface
from torchcases.util.text import printable, shorten, squeeze
from torchcases.variants.groups import api_of

_Files = Iterator[tuple[str, str]]
_MATCHER = ("patterns", "words", "passages", "likeness", "match", "ending", "answer")
_EXPLAIN = ("elements.js", *(f"explain/{name}.js" for name in _MATCHER), "answers.js")


def render_pages(known: SiteData) -> dict[str, str]:
    templates = environment(known)
    compared = comparison_data(known) | {"removals": removal_data(tuple(known.releases))}
    return dict(
        [
            ("site.css", _asset("site.css") + _widths_of_bars(len(known.grid.columns))),
            ("site.js", _script("copy.js", "paste.js", "release.js")),
            ("search.js", _script("elements.js", "search.js", "filter.js", data=_apis(known))),
            ("explain.js", _script(*_EXPLAIN, data=explain_data(known.cases))),
            ("compare.js", _script("elements.js", "compare.js", data=compared)),
            *_case_pages(known, templates),
            *_api_pages(known, templates),
            *_release_pages(known, templates),
            # Last, so that it never links to a page that has yet to be written.
            ("index.html", _index(known, templates)),
        ]
    )


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def _widths_of_bars(columns: int) -> str:
    """On a narrow screen a row is a flex box, which ignores colspan."""
    return "".join(f'td[colspan="{n}"] {{ --columns: {n}; }}\n' for n in range(2, columns + 1))


def _apis(known: SiteData) -> list[tuple[str, str, str]]:
    def summary(api: ApiPage) -> str:
        if api.name in known.removed:
            return "removed"
        return _counted(len(api.problems), "problem") if api.problems else "none known"

    return [(name, full_name(name), summary(api)) for name, api in known.apis.items()]


def _script(*names: str, data: object = None) -> str:
    """One plain script with its data, since a page on disk may neither import nor fetch."""
    parts = [_asset(name) for name in names]
    if data is not None:
        parts.insert(0, f"const DATA = {json.dumps(data, separators=(',', ':'))};\n")
    return "\n".join(['(function () {\n"use strict";\n', *parts, "})();\n"])


def _case_pages(known: SiteData, templates: jinja2.Environment) -> _Files:
    for case in known.cases:
        rows = [known.grid.row(case, device) for device in case.devices]
        facts = {"root": "../", "case": case, "outputs": outputs(rows)}
        if case.has_variants:
            question = QuestionPage(known.sets_of_question[case.name])
            page = templates.get_template("question.html").render(facts, question=question)
        else:
            said = {row.device: evidence(row, known) for row in rows}
            page = templates.get_template("case.html").render(facts, rows=rows, evidence=said)
        yield f"{PAGES}/{case.name}.html", page


def _api_pages(known: SiteData, templates: jinja2.Environment) -> _Files:
    for name, api in known.apis.items():
        yield f"{APIS}/{name}.html", templates.get_template("api.html").render(root="../", api=api)
    yield "apis.html", templates.get_template("apis.html").render(root="")


def _release_pages(known: SiteData, templates: jinja2.Environment) -> _Files:
    releases = [ReleasePage(version, known, with_patches=True) for version in known.releases]
    for release in releases:
        page = templates.get_template("release.html").render(root="../", release=release)
        yield f"{RELEASES}/{release.name}.html", page
    for name in ("releases.html", "compare.html"):
        yield name, templates.get_template(name).render(root="", releases=releases)
    newest = ReleasePage(max(known.releases), known, with_patches=False)
    yield "bugs.html", templates.get_template("bugs.html").render(root="", release=newest)


def _index(known: SiteData, templates: jinja2.Environment) -> str:
    named = {CheckId.named(result.case).case for _, result in known.results}
    apis_of = defaultdict(list)
    for api in known.apis.values():
        for name in api.of_cases:
            apis_of[name].append(api.name)
    return templates.get_template("index.html").render(
        root="",
        rows_of_cases=[(case, rows) for case in known.cases if (rows := _rows(case, known))],
        apis_of=apis_of,
        kinds=KINDS,
        tags=sorted({tag for case in known.cases for tag in case.tags}),
        surprises=[
            (run, result, _url_of(result.case, known))
            for run in known.results.runs
            for result in one_for_each_group(run.surprises)
        ],
        unknown=sorted(named - known.case_apis.keys()),
    )


def _rows(case: Case, known: SiteData) -> list[Row]:
    """A question's own script passes where its variants fail, so it shows only for a surprise."""
    rows = [known.grid.row(case, device) for device in case.devices]
    if case.has_variants:
        return [row for row in rows if row.surprise]
    return [row for row in rows if row.surprise or not row.blank] or rows[:1]


def _url_of(name: str, known: SiteData) -> str:
    """Of a case's output or a variant's API; nothing, if the site has no such page."""
    if name in known.case_apis:
        return f"{case_url(name)}#output"
    return api_url(api_of(name)) if api_of(name) in known.apis else ""


_printable = lru_cache(maxsize=4096)(printable)


def environment(known: SiteData) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        finalize=_inert,
    )

    def macro(name: str) -> Any:
        return getattr(templates.get_template("grid.html").module, name)

    @cache  # thousands of rows share a few hundred timelines
    def timeline_bars(timeline: Timeline) -> object:
        cells = [cell_of_variant(timeline, version) for version in known.releases]
        return macro("draw")(bars(cells, known.recorded.columns))

    templates.filters.update(
        api_url=api_url,
        case_url=case_url,
        counted=_counted,
        device_label=lambda device: BY_NAME[device].label,
        full_name=full_name,
        in_ranges=surface().in_words,
        release_url=release_url,
        release_names=lambda versions: " ".join(filter(None, map(known.releases.get, versions))),
        searchable=_searchable,
        shorten=shorten,
        thousands="{:,}".format,
        with_heading=script_with_heading,
    )
    templates.tests["measured_on"] = Problem.was_measured_on
    templates.tests["touched_by"] = lambda release, stretch: stretch.touches(release)
    templates.tests["web"] = lambda text: bool(re.fullmatch(r"https?://[!-~]+", text))
    templates.globals.update(
        Cell=Cell,
        DEVICES=DEVICES,
        SECTIONS=SECTIONS,
        absences_of=absences_of,
        bars=bars,
        by_section=by_section,
        when_in_words=when_in_words,
        describe_build=describe_build,
        timeline_bars=timeline_bars,
        known=known,
        newest=max(known.releases),
        results=known.results,
        sound=Expected(),
    )
    # These are the same on a thousand pages.
    templates.globals.update(headings=cache(macro("headings")), legend=cache(macro("legend")))
    return templates


def _inert(value: object) -> object:
    """Escaping leaves control characters, and the marks that reorder what a reader sees."""
    return _printable(value) if type(value) is str else value  # a subclass is Jinja's own markup


def _counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _searchable(case: Case) -> str:
    entries = [entry for timeline in case.timelines.values() for entry in timeline]
    said = (text for entry in entries for text in (entry.type, entry.message, entry.warns))
    texts = [case.name, case.title, *case.tags, *said, *case.wordings]
    return " ".join(dict.fromkeys(squeeze(" ".join(texts)).lower().split()))
