"""Merge the results of many jobs or machines, and say what changed since a baseline."""

import argparse
from pathlib import Path

from torchcases.cli import complain
from torchcases.errors import Exit, UsageError
from torchcases.model.condition import Condition
from torchcases.model.load import case_folders, cases_root, load_corpus
from torchcases.model.results import Results
from torchcases.options import add_cases_option
from torchcases.report.command import empty_files, results_files, write_upstream
from torchcases.report.comparison import compare_with_baseline
from torchcases.report.history import Job
from torchcases.report.markdown import as_markdown
from torchcases.report.text import as_text
from torchcases.report.upstream import upstream_reports
from torchcases.running.summary import summarise
from torchcases.util.files import require_writable, write_text


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "results", nargs="*", type=Path, metavar="RESULTS", help="results files, or folders of them"
    )
    add(
        "--baseline",
        action="append",
        default=[],
        type=Path,
        metavar="RESULTS",
        help="earlier results, to tell new surprises from ongoing and recovered ones (repeatable)",
    )
    add(
        "--save-baseline",
        type=Path,
        metavar="FILE",
        help="write the next run's baseline, which remembers each surprise's last good build",
    )
    add(
        "--expect",
        action="append",
        default=[],
        type=_job,
        metavar="V/DEVICE",
        help="a job that must have results, such as nightly/cuda (default: the baseline's jobs)",
    )
    add("--markdown", metavar="FILE", help="write Markdown that fits a GitHub issue; - prints it")
    add("--upstream", type=Path, metavar="DIR", help="write a report to file for each regression")
    add("--html", type=Path, metavar="DIR", help="write the site; it needs no RESULTS")
    add_cases_option(add)


def run(args: argparse.Namespace) -> int:
    judging = args.results or args.baseline or args.expect
    if not judging and (not args.html or args.markdown or args.upstream or args.save_baseline):
        raise UsageError("name the results files, which `torchcases run --json FILE` writes.")
    for path in (args.save_baseline, None if args.markdown == "-" else args.markdown):
        if path:
            require_writable(Path(path))
    for folder in filter(None, (args.upstream, args.html)):
        require_writable(folder, is_folder=True)
    files = {path: Results.read(path) for path in results_files(args.results)}
    results = Results.merge(files.values())
    baseline = _read(args.baseline) if args.baseline else None
    corpus = load_corpus(case_folders(cases_root(args.cases)))
    errors = list(corpus.errors)
    for error in errors:
        complain(error)
    if args.html:
        from torchcases.site import write_site

        for error in write_site(results, corpus.cases, args.html):
            complain(error)
            errors.append(error)
    if not judging:
        print(f"Wrote {args.html / 'index.html'}")
        return Exit.USAGE if errors else Exit.OK
    cases = {case.name: case for case in corpus.cases}
    found = compare_with_baseline(results, baseline, cases, args.expect)
    found.unusable_results += empty_files(files)
    reports = upstream_reports(found, cases)
    if args.markdown == "-":
        print(as_markdown(found, reports), end="")
    else:
        compared = (
            args.baseline
            or args.expect
            or found.failed
            or found.unusable_results
            or not results.runs
        )
        print("\n\n".join(filter(None, [summarise(results), as_text(found) if compared else ""])))
        if args.markdown:
            write_text(Path(args.markdown), as_markdown(found, reports))
    if args.upstream:
        write_upstream(reports, args.upstream)
    if args.save_baseline:
        found.next_baseline.write(args.save_baseline)
    return Exit.USAGE if errors else found.exit_code


def _read(paths: list[Path]) -> Results:
    return Results.merge(map(Results.read, results_files(paths)))


def _job(text: str) -> Job:
    torch, _, device = text.partition("/")
    try:
        device = Condition.named(device).name
    except ValueError:
        device = ""
    if not torch or not device:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form nightly/cpu or 2.4.1/cuda")
    if torch.count(".") == 1 or torch in ("latest", "default"):
        from torchcases.builds.targets import resolve_release

        torch = str(resolve_release(torch))
    return Job.named(torch, device)
