"""The public names that a nightly has lost, as part of the night's report."""

import json
from dataclasses import asdict
from pathlib import Path

from torchcases.builds.build import Build
from torchcases.diff.removals import by_package
from torchcases.errors import FileError
from torchcases.report.comparison import Report
from torchcases.surface.listing import list_names
from torchcases.surface.removals import Removal, removed_in
from torchcases.surface.table import surface
from torchcases.util.files import read_text, write_text

LOST_NAMES = "names.json"  # beside the baseline


def lost_by(build: Build) -> list[Removal]:
    """Since the newest release of the table. Raises CannotRun."""
    table = surface()
    return removed_in(list_names(build, (name.path for name in table)), table.releases[-1])


def write_lost(lost: list[Removal], path: Path) -> None:
    write_text(path, json.dumps({"format": 1, "lost": list(map(asdict, lost))}, indent=1) + "\n")


def in_lines(lost: list[Removal]) -> list[str]:
    return [
        f"{package}: {', '.join(names)}" + (f", and {more} more" if more else "")
        for package, (names, more) in by_package(lost).items()
    ]


def add_lost_names(found: Report, tonight: Path, before: Path, after: Path) -> None:
    """Most removals are meant, so each is a task for one night and then a note."""
    try:
        known = _read(before)
    except FileError:  # as on the first night; all that is lost is then news
        known = []
    try:
        lost = _read(tonight)
    except FileError as error:
        found.unusable_results.append(("the nightly's names", str(error)))
        lost = known
    since = surface().releases[-1]
    found.chores += (
        f"The nightly has lost names that {since} has. Check that this is meant. {line}"
        for line in in_lines([each for each in lost if each not in known])
    )
    found.notes += (
        f"Lost since {since}, on an earlier night. {line}"
        for line in in_lines([each for each in lost if each in known])
    )
    write_lost(lost, after)


def _read(path: Path) -> list[Removal]:
    try:
        rows = json.loads(read_text(path))["lost"]
        return [Removal(str(r["path"]), str(r["keyword"]), bool(r["only_raises"])) for r in rows]
    except (ValueError, KeyError, TypeError):
        raise FileError(path, "is not a list of lost names. Run the step `names` again.") from None
