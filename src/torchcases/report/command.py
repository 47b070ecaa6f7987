"""The files that a report reads, and those that it writes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from torchcases.errors import shown
from torchcases.model.results import Results
from torchcases.report.upstream import Upstream
from torchcases.util.files import write_text


def results_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once. A folder stands for the JSON files under it, as CI's downloads are."""
    files = (f for p in paths for f in (sorted(p.rglob("*.json")) if p.is_dir() else [p]))
    return list({file.resolve(): file for file in files}.values())


def empty_files(files: Mapping[Path, Results]) -> list[tuple[str, str]]:
    """Each with the reason. Once merged with the others, such a file would leave no trace."""
    empty = (path for path, results in files.items() if not results.runs)
    return [(shown(path), "it holds no results, so its run showed nothing") for path in empty]


def write_upstream(reports: Sequence[Upstream], folder: Path) -> None:
    for report in reports:
        # The name comes from a results file, which must not choose where this writes.
        name = re.sub(r"[^\w-]", "_", report.name)[-200:]
        write_text(folder / f"{name}.md", report.markdown + "\n")
