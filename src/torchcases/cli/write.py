"""Write cases."""

import argparse
from pathlib import Path

from torchcases.draft.init import init_suite
from torchcases.draft.new import new_case
from torchcases.errors import Exit, UsageError
from torchcases.lint.cases import lint
from torchcases.model.case import KINDS, CheckId
from torchcases.model.devices import CPU
from torchcases.options import add_build_options, add_cases_option, engine_from
from torchcases.project import Project
from torchcases.record.cases import record_cases
from torchcases.record.patches import MODES
from torchcases.record.request import RecordRequest
from torchcases.record.variants import record_variants
from torchcases.util.text import complain


def configure_new(parser: argparse.ArgumentParser) -> None:
    """Start a case. --from drafts it from a saved thread, traceback or script, and runs nothing.

    In a suite, a name alone starts a guard: one script, with no fix, kind or source.
    """
    add = parser.add_argument
    add("name", metavar="NAME", help="what is tested, as in gru_double_hidden")
    add("--from", dest="file", type=Path, metavar="FILE", help="up to 1 MiB; - for standard input")
    add("--source", action="append", default=[], metavar="URL", help="the report (repeatable)")
    add("--kind", choices=KINDS, help="whose fault the problem is")
    add_cases_option(add)


def new_command(args: argparse.Namespace) -> int:
    new_case(Project.of_user(args.cases), args.name, args.file, args.source, args.kind)
    return Exit.OK


def configure_record(parser: argparse.ArgumentParser) -> None:
    """Write cases' timelines from real runs: on every release, or on the builds named."""
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="cases to record")
    add("--all", action="store_true", help="record every case")
    add(
        "--variants",
        action="store_true",
        help="record their variants instead; with no names, those that are new or edited",
    )
    add_cases_option(add)
    add_build_options(add)
    add(
        "--from",
        dest="files",
        action="append",
        default=[],
        type=Path,
        metavar="RESULTS",
        help="adopt the results of `run --json` on another machine, and run nothing (repeatable)",
    )
    add(
        "--patches",
        choices=MODES,
        help="the unlisted patch releases to measure too: those around each change, which it "
        "installs (the default when every release is recorded), those in the cache, all, or none",
    )
    add("--accept-regression", action="store_true", help="record an outcome that has got worse")
    add("--link", default="", metavar="URL", help="the report of a torch bug that breaks fixed.py")
    add(
        "--as-plain",
        action="store_true",
        help="record a source build, or a run under --env or --threads, as the release itself",
    )
    add(
        "--forget",
        action="store_true",
        help="drop the history of variants that are gone, and states that are not seen again",
    )
    add("--dry-run", action="store_true", help="show the change; neither confirm nor write it")


def record_command(args: argparse.Namespace) -> int:
    if not (args.names or args.all or args.files or args.variants):
        raise UsageError("name the cases to record, or pass --all.")
    if args.files and (args.torch or args.python):
        raise UsageError("--from runs nothing, so it does not go with --torch or --python.")
    has_variants = args.variants or any(CheckId.named(name).variant for name in args.names)
    if args.patches not in (None, "none") and (
        args.files or has_variants or args.device != CPU.name
    ):
        raise UsageError(
            "--patches measures plain cases on this CPU. Leave out --from, --variants and --device."
        )
    project = Project.of_user(args.cases)
    request = RecordRequest(
        names=args.names,
        only_gaps=not (args.names or args.all),
        torch=args.torch,
        pythons=args.python,
        files=args.files,
        patches=args.patches,
        accept_regression=args.accept_regression,
        link=args.link,
        dry_run=args.dry_run,
        as_plain=args.as_plain,
        forget=args.forget,
    )
    record = record_variants if has_variants else record_cases
    problems = record(project, engine_from(args, project.suite), request)
    for problem in problems:
        complain(problem)
    return max((problem.exit_code for problem in problems), default=Exit.OK)


def configure_lint(parser: argparse.ArgumentParser) -> None:
    """Check cases for what would make them untrustworthy. It runs none of them."""
    parser.add_argument("names", nargs="*", metavar="NAME", help="cases to check (default: all)")
    add_cases_option(parser.add_argument)


def lint_command(args: argparse.Namespace) -> int:
    return lint(Project.of_user(args.cases), args.names)


def configure_init(parser: argparse.ArgumentParser) -> None:
    """Set up a suite of your own: settings, a first case and a workflow. Nothing is installed."""
    add = parser.add_argument
    add(
        "folder",
        nargs="?",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="the project (default: .)",
    )
    add(
        "--package",
        action="append",
        default=[],
        metavar="REQUIREMENT",
        help="what cases import besides the project in DIR: 'timm>=1.0', or ./lib for a folder "
        "in DIR (repeatable)",
    )
    add(
        "--torch",
        action="append",
        default=[],
        metavar="V",
        help="a build to test (repeatable; default: the default release and the latest)",
    )


def init_command(args: argparse.Namespace) -> int:
    init_suite(args.folder, args.package, args.torch, Project().matrix)
    return Exit.OK
