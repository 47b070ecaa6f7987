"""Find where torch or your script changed or fails."""

import argparse
from pathlib import Path

from torchcases.bisect.command import bisect, experiment_on, sweep_advice
from torchcases.bisect.search import Experiment
from torchcases.cli.programs import add_program_options, program_flags, programs_from, suite_from
from torchcases.compare.command import DEFAULT_PROGRAM_TIMEOUT, CompareRequest, compare
from torchcases.engine.invocation import PYTEST
from torchcases.engine.usage import RUNS
from torchcases.errors import Exit, UsageError
from torchcases.hunt.command import DEFAULT_DRAWS, HuntRequest, hunt
from torchcases.model.case import DEFAULT_TIMEOUT, SCRIPTS
from torchcases.options import (
    add_build_options,
    add_cases_option,
    add_output_options,
    add_runner_options,
    changed_flags,
    engine_from,
    positive_float,
    positive_int,
    shard_of,
    tolerance_from,
)
from torchcases.project import Project
from torchcases.reduce.command import names_a_file, reduce
from torchcases.sweep.command import sweep
from torchcases.variants.catalogue import FOLDER, folder_for


def configure_compare(parser: argparse.ArgumentParser) -> None:
    """Run your own program on two builds, and name each call that answers differently.

    It also compares the losses, what is printed, the time and the peak memory.
    """
    add = parser.add_argument
    add("script", nargs="?", type=Path, metavar="SCRIPT", help="a Python file, as it is")
    builds = "2.4, 2.4.1, latest, nightly, or an interpreter's path"
    add("--good", required=True, metavar="A", help=f"the build that you have: {builds}")
    add("--bad", required=True, metavar="B", help="the build that you would move to")
    add("--steps", type=positive_int, metavar="N", help="cut it off after N backward passes")
    add(
        "--runs",
        type=positive_int,
        default=RUNS,
        metavar="N",
        help=f"timed runs on each build (default: {RUNS})",
    )
    add(
        "--timeout",
        type=positive_float,
        default=DEFAULT_PROGRAM_TIMEOUT,
        metavar="S",
        help=f"seconds after which a run hangs (default: {DEFAULT_PROGRAM_TIMEOUT:g})",
    )
    add("--json", type=Path, metavar="FILE", help="write the differences")
    add("--out", type=Path, metavar="DIR", help="write each difference's script there")
    add_program_options(parser)
    add_runner_options(add)


def compare_command(args: argparse.Namespace) -> int:
    if args.steps and args.module == PYTEST:
        raise UsageError("--steps cuts off a training, and not tests. Choose them with `-- -k`.")
    paths = [args.script] if args.script else []
    (program,) = programs_from(args, paths).values()
    names = ("good", "bad", "steps", "runs", "timeout", "json", "out")
    request = CompareRequest(**{name: vars(args)[name] for name in names})
    return compare(request, program, engine_from(args, suite_from(args, paths)), Project())


def configure_sweep(parser: argparse.ArgumentParser) -> None:
    """Run plain scripts on every release, or on the builds named, and say what each does."""
    add = parser.add_argument
    add("scripts", nargs="*", type=Path, metavar="SCRIPT", help="Python files")
    add_program_options(parser)
    add_build_options(add)
    add_output_options(add)
    add(
        "--timeout",
        type=positive_float,
        default=DEFAULT_TIMEOUT,
        metavar="S",
        help=f"seconds after which a script hangs (default: {DEFAULT_TIMEOUT:g})",
    )
    add("--json", type=Path, metavar="FILE", help="write the results")
    add(
        "--markdown",
        nargs="?",
        const="-",
        metavar="FILE",
        help="print Markdown for an issue in place of the table, or write it to FILE",
    )


def sweep_command(args: argparse.Namespace) -> int:
    if args.markdown and args.markdown.endswith(".py"):  # `--markdown a.py b.py` must not lose a.py
        args.scripts, args.markdown = [Path(args.markdown), *args.scripts], "-"
    scripts, suite = programs_from(args, args.scripts), suite_from(args, args.scripts)
    how = {"timeout": args.timeout, "markdown": args.markdown, "json": args.json}
    builds = {"matrix": Project().matrix, "torch": args.torch, "pythons": args.python}
    return sweep(scripts, engine_from(args, suite), tolerance_from(args), **builds, **how)


def configure_bisect(parser: argparse.ArgumentParser) -> None:
    """Find the release or the night in which a case or a plain script changed.

    It assumes one transition between the two ends; `torchcases sweep` shows them all.
    """
    add = parser.add_argument
    subject = "a Python file, or the name of a case or a variant"
    add("subject", nargs="?", default="", metavar="SCRIPT|NAME", help=subject)
    add(
        "--good",
        required=True,
        metavar="V",
        help="a build that does what you want: 2.4, 2.4.1, latest, nightly-2026-12-24, ...",
    )
    add("--bad", required=True, metavar="V", help="an older or newer build that does not")
    add("--script", choices=SCRIPTS, help="which of a case's scripts (default: repro)")
    add(
        "--timeout",
        type=positive_float,
        metavar="S",
        help=f"seconds after which the script hangs (default: the case's, or {DEFAULT_TIMEOUT:g})",
    )
    add("--slower", action="store_true", help="find where it became slower")
    add_program_options(parser)
    add_output_options(add)
    add_cases_option(add)
    add_runner_options(add)


def bisect_command(args: argparse.Namespace) -> int:
    project = Project.of_user(args.cases, [args.subject])
    if args.slower and args.output:
        raise UsageError("--slower and --output each say what to follow. Give one of them.")
    if args.module or not args.subject or names_a_file(args.subject):
        if args.script:
            raise UsageError("--script chooses within a case, but this is a program already.")
        paths = [Path(args.subject)] if args.subject else []
        (script,) = programs_from(args, paths).values()
        experiment = Experiment(script, engine_from(args, suite_from(args, paths) or project.suite))
    elif flags := program_flags(args):
        raise UsageError(f"{flags[0]} is for your own program, and {args.subject} is a case.")
    else:
        subject, engine = project.subject(args.subject), engine_from(args, project.suite)
        experiment = experiment_on(subject, args.script or "repro", engine)
    experiment = experiment.following(args.timeout, tolerance_from(args), is_timed=args.slower)
    flags = [*changed_flags(args, add_output_options), *program_flags(args)]
    sweep = sweep_advice(experiment, args.subject, flags)
    print(bisect(experiment, (args.good, args.bad), project.matrix, sweep))
    return Exit.OK


def configure_reduce(parser: argparse.ArgumentParser) -> None:
    """Print the shortest script that can be found which still fails in the same way.

    A failed check needs a control: --good, --fixed, or the fixed twin of a case or a variant.
    """
    add = parser.add_argument
    add("subject", metavar="SCRIPT|NAME", help="a Python file, or the name of a case or a variant")
    add(
        "--bad",
        required=True,
        metavar="B",
        help="the build on which it fails: 2.4, 2.4.1, latest, nightly, or an interpreter's path",
    )
    add("--good", metavar="A", help="a build on which it must go on passing")
    add(
        "--fixed",
        type=Path,
        metavar="FILE",
        help="a copy of the script that must go on passing on B",
    )
    add("--out", type=Path, metavar="FILE", help="write the script there, and do not print it")
    add(
        "--timeout",
        type=positive_float,
        metavar="S",
        help=f"seconds after which a plain script hangs (default: {DEFAULT_TIMEOUT:g})",
    )
    add_cases_option(add)
    add_runner_options(add)


def reduce_command(args: argparse.Namespace) -> int:
    project = Project.of_user(args.cases, [args.subject])
    how = {name: vars(args)[name] for name in ("bad", "good", "fixed", "timeout", "out")}
    return reduce(project, args.subject, engine_from(args, project.suite), **how)


def configure_hunt(parser: argparse.ArgumentParser) -> None:
    """Make the same calls on two builds, and give a short script for each way in which they differ.

    Each call has several factors off their default: arguments, dtypes, sizes, values, layouts,
    gradients and contexts.
    """
    add = parser.add_argument
    builds = "2.4, 2.4.1, latest, nightly, or an interpreter's path"
    without = "With --device cuda, the default is B on the CPU"
    add("--good", metavar="A", help=f"the build to compare with: {builds}. {without}")
    add("--bad", required=True, metavar="B", help="the build under test")
    add("-k", default="", metavar="TEXT", help="only the subjects that match this expression")
    add(
        "--draws",
        type=positive_int,
        default=DEFAULT_DRAWS,
        metavar="N",
        help=f"calls of each subject (default: {DEFAULT_DRAWS})",
    )
    add("--seed", type=int, default=0, metavar="N", help="which calls are drawn (default: 0)")
    add("--shard", type=shard_of, metavar="I/N", help="only the Ith of N shares of the subjects")
    add("--strict", action="store_true", help="fail also for findings that are `reworded`")
    add("--again", type=Path, metavar="FILE", help="also run an earlier hunt's failing scripts")
    add("--json", type=Path, metavar="FILE", help="write the findings")
    add("--out", type=Path, metavar="DIR", help="write each finding's script there")
    add_cases_option(add)
    add_runner_options(add)


def hunt_command(args: argparse.Namespace) -> int:
    project = Project.of_user(args.cases)
    names = ("good", "bad", "draws", "seed", "shard", "strict", "again", "json", "out")
    request = HuntRequest(keyword=args.k, **{name: vars(args)[name] for name in names})
    catalogue = project.catalogue(folder_for(project.root / FOLDER))
    return hunt(request, catalogue, engine_from(args, project.suite), project.matrix)
