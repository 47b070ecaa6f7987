"""`report`: from results files to a report, and the files that it writes."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from torchcases.errors import Exit, shown
from torchcases.model.results import Results
from torchcases.project import Project
from torchcases.report.comparison import Report, compare_with_baseline
from torchcases.report.history import Job
from torchcases.report.render import as_markdown, as_text
from torchcases.report.upstream import upstream_reports, write_upstream
from torchcases.running.summary import summarise
from torchcases.util.files import write_text


def results_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once. A folder stands for the JSON files under it, as CI's downloads are."""
    files = (f for p in paths for f in (sorted(p.rglob("*.json")) if p.is_dir() else [p]))
    return list({file.resolve(): file for file in files}.values())


def read_results(paths: Iterable[Path]) -> dict[Path, Results]:
    return {path: Results.read(path) for path in results_files(paths)}


def report_on(
    project: Project,
    files: Mapping[Path, Results],
    baseline: Results | None,
    expected: Sequence[Job],
) -> Report:
    found = compare_with_baseline(Results.merge(files.values()), baseline, project, expected)
    # Once merged with the others, an empty file leaves no trace.
    found.unusable_results += [
        (shown(path), "it holds no results, so its run showed nothing")
        for path, results in files.items()
        if not results.runs
    ]
    return found


def print_report(
    project: Project,
    files: Mapping[Path, Results],
    baseline: Results | None,
    expected: Sequence[Job],
    *,
    markdown: str | None,
    upstream: Path | None,
    save_baseline: Path | None,
) -> Exit:
    """`markdown` is a path, or - for standard output."""
    found, results = report_on(project, files, baseline, expected), Results.merge(files.values())
    reports = upstream_reports(found, project)
    if markdown == "-":
        print(as_markdown(found, reports), end="")
    else:
        says_more = baseline is not None or expected or found.failed or found.unusable_results
        details = as_text(found) if says_more or not results.runs else ""
        print("\n\n".join(filter(None, [summarise(results), details])))
        if markdown:
            write_text(Path(markdown), as_markdown(found, reports))
    if upstream:
        write_upstream(reports, upstream)
    if save_baseline:
        found.next_baseline.write(save_baseline, short=True)
    return found.exit_code
