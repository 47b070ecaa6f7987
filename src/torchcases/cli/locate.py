"""Find where torch or your script changed or fails."""

import argparse
from pathlib import Path

from torchcases.bisect.command import bisect, experiment_on, sweep_advice
from torchcases.errors import Exit, UsageError
from torchcases.hunt.command import DEFAULT_DRAWS, HuntRequest, hunt
from torchcases.model.case import DEFAULT_TIMEOUT, SCRIPTS
from torchcases.model.suite import suite_of_scripts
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
from torchcases.reduce.command import reduce
from torchcases.sweep.command import sweep
from torchcases.variants.catalogue import FOLDER, folder_for


def configure_sweep(parser: argparse.ArgumentParser) -> None:
    """Run plain scripts on every release, or on the builds named, and say what each does."""
    add = parser.add_argument
    add("scripts", nargs="*", type=Path, metavar="SCRIPT", help="Python files")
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
    if not args.scripts:
        raise UsageError("name the scripts to run, as in `torchcases sweep repro.py`.")
    suite = suite_of_scripts(args.scripts)
    how = {"timeout": args.timeout, "markdown": args.markdown, "json": args.json}
    builds = {"matrix": Project().matrix, "torch": args.torch, "pythons": args.python}
    return sweep(args.scripts, engine_from(args, suite), tolerance_from(args), **builds, **how)


def configure_bisect(parser: argparse.ArgumentParser) -> None:
    """Find the release or the night in which a case or a plain script changed.

    It assumes one transition between the two ends; `torchcases sweep` shows them all.
    """
    add = parser.add_argument
    add("subject", metavar="SCRIPT|NAME", help="a Python file, or the name of a case or a variant")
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
    add_output_options(add)
    add_cases_option(add)
    add_runner_options(add)


def bisect_command(args: argparse.Namespace) -> int:
    project = Project.of_user(args.cases, [args.subject])
    engine = engine_from(args, project.suite)
    how = {"which": args.script, "timeout": args.timeout, "tolerance": tolerance_from(args)}
    experiment = experiment_on(project, args.subject, engine, **how)
    sweep = sweep_advice(experiment, args.subject, changed_flags(args, add_output_options))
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
