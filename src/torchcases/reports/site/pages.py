"""The text of each file of the site."""

import re
from collections.abc import Sequence
from importlib.resources import files
from urllib.parse import quote

import jinja2

from torchcases.model._checks import CheckId
from torchcases.model.case import KINDS, Case, Expected
from torchcases.model.matrix import load_matrix
from torchcases.model.results import Results
from torchcases.model.timeline import spans
from torchcases.reports._variant_groups import one_for_each_group
from torchcases.reports.case_text import affected, fix_diff
from torchcases.reports.failure import describe_build
from torchcases.reports.site.folder import PAGES
from torchcases.reports.site.grid import Cell, Grid
from torchcases.reports.site.outputs import outputs
from torchcases.text import count, printable, shorten, squeeze

_ASSETS = ("site.css", "site.js")


def render(results: Results, cases: Sequence[Case]) -> dict[str, str]:
    matrix = load_matrix()
    grid = Grid(results, matrix)
    templates = _environment()
    named = {CheckId.named(result.case).case for _, result in results}
    shared = {"results": results, "columns": grid.columns}
    site = {name: (files(__package__) / "assets" / name).read_text("utf-8") for name in _ASSETS}
    all_rows = []
    for case in sorted(cases, key=lambda case: case.name):
        rows = [grid.row(case, device) for device in case.devices]
        all_rows += rows
        site[f"{PAGES}/{case.name}.html"] = templates.get_template("case.html").render(
            shared,
            root="../",
            case=case,
            rows=rows,
            spans={device: spans(case, device, matrix) for device in case.devices},
            outputs=outputs(rows),
        )
    # Last, so that it never links to a page that has yet to be written.
    site["index.html"] = templates.get_template("index.html").render(
        shared,
        root="",
        cases=cases,
        rows=all_rows,
        kinds=KINDS,
        tags=sorted({tag for case in cases for tag in case.tags}),
        surprises=[
            (run, result) for run in results.runs for result in one_for_each_group(run.surprises)
        ],
        unknown=sorted(named - {case.name for case in cases}),
        linked={case.name for case in cases},
    )
    return site


def _environment() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=_inert,
    )
    templates.filters.update(
        affected=affected,
        counted=count,
        fix_diff=fix_diff,
        page=lambda name: f"{PAGES}/{quote(name, safe='', errors='surrogateescape')}.html",
        searchable=_searchable,
        shorten=shorten,
    )
    templates.tests["web"] = lambda text: bool(re.fullmatch(r"https?://[!-~]+", text))
    templates.globals.update(Cell=Cell, sound=Expected(), describe_build=describe_build)
    return templates


def _inert(value: object) -> object:
    """Escaping leaves control characters, and the marks that reorder what a reader sees."""
    return printable(value) if type(value) is str else value  # a subclass is Jinja's own markup


def _searchable(case: Case) -> str:
    entries = [entry for timeline in case.timelines.values() for entry in timeline]
    said = (text for entry in entries for text in (entry.type, entry.message, entry.warns))
    texts = dict.fromkeys([case.name, case.title, *case.tags, *said, *case.wordings])
    return squeeze(" ".join(texts)).lower()
