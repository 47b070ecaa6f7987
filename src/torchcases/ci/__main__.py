"""The steps of the workflows."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from torchcases.builds.build import Target
from torchcases.builds.targets import ReleaseTarget
from torchcases.ci.github import Repository, variable
from torchcases.ci.hunts import OPEN_FINDINGS, add_hunts
from torchcases.ci.issue import update_issue
from torchcases.ci.names import LOST_NAMES, add_lost_names, in_lines, lost_by, write_lost
from torchcases.ci.plan import (
    WORKFLOWS,
    boundaries,
    changed_folders,
    changed_variants,
    jobs,
    matrix_chores,
    variants_by_release,
)
from torchcases.cli import finish
from torchcases.cli import main as torchcases
from torchcases.engine.engine import Engine
from torchcases.engine.settings import Settings
from torchcases.errors import Error, Exit, FileError
from torchcases.model.case import DEVICES
from torchcases.model.devices import CPU, CUDA
from torchcases.model.results import Results
from torchcases.options import add_cases_option
from torchcases.project import Project
from torchcases.report.command import report_on, results_files
from torchcases.report.render import SUMMARY_LIMIT, as_markdown, as_text, headline
from torchcases.report.upstream import upstream_reports, write_upstream
from torchcases.running.summary import summarise
from torchcases.util.files import write_text
from torchcases.util.text import complain, printable
from torchcases.variants.question import Variant

_NO_GPU = "CUDA was not tested: set the repository variable GPU_RUNNER to a GPU runner's label."


def plan(args: argparse.Namespace) -> int:
    """Give the releases of each device, as the job matrix."""
    for device in DEVICES:
        _output(
            device, json.dumps([job.torch for job in jobs("releases", device, Project().matrix)])
        )
    return Exit.OK


def changed(args: argparse.Namespace) -> int:
    """Run the cases and variants that differ from a commit, at the ends of their ranges."""
    project = Project(args.cases)
    cases = project.cases_in(changed_folders(project.root, args.base))
    code = Exit.OK.value
    if releases := boundaries(cases):
        flags = [
            "--cases",
            str(project.root),
            "--discard",
            "--strict",
            *(f"--torch={v}" for v in releases),
        ]
        code = torchcases(["run", *flags, *(str(case.path) for case in cases)])
    else:
        print("No case with a CPU timeline has changed.")
    if due := variants_by_release(changed_variants(project, args.base)):
        engine = Engine(CPU.name, Settings(suite=project.suite), discard=True, strict=True)
        wanted: dict[Target, list[Variant]] = {
            ReleaseTarget(version, CPU.name, project.matrix): own for version, own in due.items()
        }
        results = engine.check(wanted, "Running the changed variants")
        print(summarise(results))
        is_unrecorded = any(result.skip == "unmeasured" for _, result in results)
        code = code or results.exit_code or (Exit.CANNOT_RUN if is_unrecorded else Exit.OK)
    return finish(project.errors) or code


def names(args: argparse.Namespace) -> int:
    """List the public names and parameters that a build has lost since the newest release."""
    engine = Engine(args.device, Settings())
    with engine.acquire(engine.target(Project().matrix, args.build)) as build:
        lost = lost_by(build)
    if args.json:
        write_lost(lost, args.json)
    print(printable("\n".join(in_lines(lost))) or "No public name or parameter is lost.")
    return Exit.OK


def previous(args: argparse.Namespace) -> int:
    """Give the run that left the last baseline, if there is one."""
    suffix = f"-{CUDA.name}" if args.device == CUDA.name else ""
    artifact, branch = f"baseline-{args.workflow}{suffix}", variable("GITHUB_REF_NAME")
    _output("run", str(Repository.from_environment().last_run_with(artifact, branch) or ""))
    return Exit.OK


def report(args: argparse.Namespace) -> int:
    """Judge the jobs' results, write the summary and the next baseline, and tend the issue."""
    project = Project(args.cases)
    files, unread = _read(args.results)
    earlier, forgotten = _read(args.baseline)
    baseline = Results.merge(earlier.values())
    expected = jobs(args.workflow, args.device, project.matrix)
    found = report_on(project, files, baseline if baseline.runs else None, expected)
    found.results.errors += unread
    found.notes += [f"The baseline was set aside: {error}" for error in forgotten]
    if args.workflow == "releases" and args.device == CPU.name:
        found.chores += matrix_chores(project.matrix)
    if args.device == CPU.name and not os.environ.get("GPU_RUNNER"):
        found.untested = CUDA.label
        found.notes.append(_NO_GPU)
        print(f"::warning::{_NO_GPU}")

    if args.names:
        before, after = args.baseline.with_name(LOST_NAMES), args.out / LOST_NAMES
        add_lost_names(found, args.names, before, after)

    reports = upstream_reports(found, project)
    if args.hunts:
        before, after = args.baseline.with_name(OPEN_FINDINGS), args.out / OPEN_FINDINGS
        reports += add_hunts(found, args.hunts, before, after)
    # Scripts' words are in the summary alone: in the log, the runner would read commands in them.
    print(f"{headline(found)}. The run's summary has the details.")
    _append("GITHUB_STEP_SUMMARY", as_markdown(found, reports, SUMMARY_LIMIT))
    write_text(args.out / "report.txt", as_text(found) + "\n")
    write_upstream(reports, args.out / "upstream")
    found.next_baseline.write(args.out / "baseline.json", short=True)
    if not args.no_issue:
        parts = ("GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_RUN_ID")
        run = "{}/{}/actions/runs/{}".format(*map(variable, parts))
        repository = Repository.from_environment()
        print(update_issue(repository, args.workflow, args.device, found, reports, run))
    return found.exit_code


def _read(path: Path) -> tuple[dict[Path, Results], list[str]]:
    """One job's damaged file must not keep the others from being reported."""
    parts, errors = {}, []
    for file in results_files([path] if path.exists() else []):
        try:
            parts[file] = Results.read(file)
        except FileError as error:
            errors.append(str(error))
    return parts, errors


def _output(name: str, value: str) -> None:
    print(f"{name}={value}")
    _append("GITHUB_OUTPUT", f"{name}={value}\n")


def _append(name: str, text: str) -> None:
    if path := os.environ.get(name):
        with open(path, "a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m torchcases.ci", description=__doc__)
    steps = parser.add_subparsers(required=True, metavar="STEP")
    for step in (plan, changed, names, previous, report):
        own = steps.add_parser(step.__name__, help=step.__doc__, description=step.__doc__)
        own.set_defaults(step=step)
        if step is changed:
            own.add_argument("base", metavar="COMMIT")
            add_cases_option(own.add_argument)
        elif step is names:
            own.add_argument("build", metavar="BUILD", help="nightly, a release or an interpreter")
            own.add_argument("--device", choices=DEVICES, default=CPU.name, help="whose build")
            own.add_argument("--json", type=Path, metavar="FILE", help="for `report --names`")
        elif step is not plan:
            own.add_argument("workflow", choices=WORKFLOWS)
            own.add_argument("--device", choices=DEVICES, required=True, help="whose jobs")
    add = own.add_argument
    add("--results", type=Path, default=Path("results"), metavar="DIR", help="the jobs' results")
    add("--hunts", type=Path, metavar="DIR", help="has fixed.json and tonight.json of `hunt`")
    add("--names", type=Path, metavar="FILE", help="what the step `names` wrote")
    add("--baseline", type=Path, default=Path("previous/baseline.json"), metavar="FILE")
    add("--out", type=Path, default=Path("report"), metavar="DIR", help="where to write")
    add("--no-issue", action="store_true", help="leave the issue alone, as on a side branch")
    add_cases_option(add)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = make_parser().parse_args(argv)
    try:
        return int(args.step(args))
    except Error as error:
        complain(error)
        return int(error.exit_code)


if __name__ == "__main__":
    sys.exit(main())
