"""The templates, with the filters that they use."""

import operator
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import jinja2

from torchcases.browse.case_text import affected, fix_diff
from torchcases.diff.render import describe_entry
from torchcases.model.case import DEVICES, Case, Expected
from torchcases.model.devices import BY_NAME
from torchcases.running.failure import describe_build
from torchcases.scan.apis import full_name
from torchcases.site.bars import bars
from torchcases.site.data import SiteData
from torchcases.site.folder import api_url, case_url, release_url
from torchcases.site.grid import Cell
from torchcases.site.variant_sets import cell_of
from torchcases.util.text import printable, shorten, squeeze
from torchcases.variants.history import History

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

    @cache  # thousands of rows share a few hundred histories
    def history_bars(history: History, device: str, is_intended: bool) -> object:
        states = (history.measured(device, version) for version in known.releases)
        cells = [cell_of(each, is_intended=is_intended) for each in states]
        return macro("draw")(bars(cells, known.recorded.columns))

    templates.filters.update(
        affected=affected,
        api_url=api_url,
        case_url=case_url,
        counted=_counted,
        described=describe_entry,
        device_label=lambda device: BY_NAME[device].label,
        fix_diff=fix_diff,
        full_name=full_name,
        release_url=release_url,
        searchable=lambda case: _searchable(case, known.case_apis[case.name].about),
        shorten=shorten,
        thousands="{:,}".format,
    )
    templates.tests["web"] = lambda text: bool(re.fullmatch(r"https?://[!-~]+", text))
    templates.tests["holding"] = operator.contains
    templates.globals.update(
        Cell=Cell,
        DEVICES=DEVICES,
        bars=bars,
        describe_build=describe_build,
        history_bars=history_bars,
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


def _searchable(case: Case, apis: Sequence[str]) -> str:
    entries = [entry for timeline in case.timelines.values() for entry in timeline]
    said = (text for entry in entries for text in (entry.type, entry.message, entry.warns))
    texts = [case.name, case.title, *case.tags, *apis, *said, *case.wordings]
    return " ".join(dict.fromkeys(squeeze(" ".join(texts)).lower().split()))
