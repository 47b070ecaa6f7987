"""The static site: a grid of cases against releases, and a page for each case, API and release."""

from collections.abc import Sequence
from pathlib import Path

from torchcases.errors import FileError
from torchcases.model.case import Case
from torchcases.model.results import Results
from torchcases.site.data import SiteData
from torchcases.site.folder import replace_site
from torchcases.site.pages import render_pages


def write_site(results: Results, cases: Sequence[Case], folder: Path) -> list[FileError]:
    """With no runs in `results`, the site shows the recorded timelines.

    Returns the errors of the files that it had to do without, such as a bad variants.toml.
    """
    known = SiteData(results, cases)
    replace_site(folder, render_pages(known))
    return known.errors
