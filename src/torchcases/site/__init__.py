"""The static site: a grid of cases against releases, and a page for each case, API and release."""

from pathlib import Path

from torchcases.model.results import Results
from torchcases.project import Project
from torchcases.site.data import SiteData
from torchcases.site.folder import replace_site
from torchcases.site.pages import render_pages


def write_site(results: Results, project: Project, folder: Path) -> None:
    """With no runs in `results`, the site shows the recorded timelines.

    A file that it has to do without, such as a bad variants.toml, is added to the project's errors.
    """
    replace_site(folder, render_pages(SiteData(results, project)))
