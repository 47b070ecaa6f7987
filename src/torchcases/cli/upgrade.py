"""Plan an upgrade."""

import argparse
from pathlib import Path

from torchcases import __version__
from torchcases.cli import finish
from torchcases.diff import json_report as diff_json
from torchcases.diff import render as diff_render
from torchcases.diff.changes import compare_releases
from torchcases.engine.settings import default_jobs
from torchcases.errors import Exit
from torchcases.model.case import DEVICES
from torchcases.options import add_cases_option, add_tag_option, positive_int
from torchcases.project import Project
from torchcases.scan import render as scan_render
from torchcases.scan.concerns import Query
from torchcases.scan.features import FEATURES
from torchcases.scan.findings import LEVELS, scan
from torchcases.util.text import complain, inert_json


def configure_diff(parser: argparse.ArgumentParser) -> None:
    """Say which bugs you gain and lose between two releases, and what else changes."""
    add = parser.add_argument
    add("old", metavar="FROM", help="the release that you have, such as 2.4 or 2.4.1")
    add("new", metavar="TO", help="the release that you would move to, or latest")
    add_cases_option(add)
    add("--device", choices=DEVICES, default="cpu", help="whose timelines (default: cpu)")
    add_tag_option(add)
    form = parser.add_mutually_exclusive_group().add_argument
    form("--markdown", action="store_true", help="print Markdown")
    form("--json", action="store_true", help="print JSON")


def diff_command(args: argparse.Namespace) -> int:
    project = Project(args.cases)
    comparison = compare_releases(project, args.old, args.new, args.device, args.tag)
    if args.json:
        print(inert_json(diff_json.as_json(comparison)))
    else:
        print(
            diff_render.as_markdown(comparison)
            if args.markdown
            else diff_render.as_text(comparison)
        )
    return finish(project.errors)


def configure_scan(parser: argparse.ArgumentParser) -> None:
    """Say which known bugs of a release your code may meet, or what an upgrade changes for it."""
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="Python files, notebooks or folders")
    add("--torch", required=True, metavar="V", help="the release that you have, such as 2.4")
    add("--to", metavar="V", help="list what changes if you move to this release, or to latest")
    add("--device", choices=DEVICES, default="cpu", help="where your code runs (default: cpu)")
    add(
        "--fail-on",
        choices=(*LEVELS, "never"),
        default="possible",
        help="the least confidence for which the exit code is 1 (default: possible)",
    )
    add(
        "--unused",
        action="append",
        default=[],
        choices=FEATURES,
        metavar="FEATURE",
        help=f"leave out the bugs that need this; may be repeated: {', '.join(FEATURES)}",
    )
    add("--jobs", type=positive_int, metavar="N", help="processes (default: one for each core)")
    add_cases_option(add)
    form = parser.add_mutually_exclusive_group().add_argument
    form("--all", action="store_true", help="print every place, rare bugs and ended ones too")
    form("--json", action="store_true", help="print JSON")
    form("--sarif", action="store_true", help="print SARIF 2.1.0")
    parser.epilog = (
        "exit codes: 0 nothing to look at, 1 a finding or a file that does not parse, "
        "2 bad usage or settings, 3 nothing to scan"
    )


def scan_command(args: argparse.Namespace) -> int:
    project = Project(args.cases)
    new = None if args.to is None else project.matrix.release_named(args.to)
    query = Query(project.matrix.release_named(args.torch), new, args.device)
    result = scan(args.paths, project, query, args.jobs or default_jobs("cpu"), args.unused)
    for error in result.unread:
        complain(error)
    if args.json or args.sarif:
        print(
            inert_json(
                scan_render.as_json(result)
                if args.json
                else scan_render.as_sarif(result, __version__)
            )
        )
    else:
        print(scan_render.as_text(result, every_place=args.all))
    return finish(project.errors, Exit.SURPRISE if result.fails(args.fail_on) else Exit.OK)
