"""Say which known bugs of a release your code may meet, or what an upgrade changes for it."""

import argparse
import sys
from pathlib import Path

from torchcases import __version__
from torchcases.cli import complain
from torchcases.diff.changes import resolve
from torchcases.engine.settings import default_jobs
from torchcases.errors import CannotRun, Exit, shown
from torchcases.model.case import DEVICES
from torchcases.model.load import case_folders, cases_root, load_corpus
from torchcases.model.matrix import load_matrix
from torchcases.options import add_cases_option, positive_int
from torchcases.scan.concerns import Query
from torchcases.scan.data import as_json, as_sarif
from torchcases.scan.findings import Scan, scan
from torchcases.scan.text import as_text
from torchcases.util.text import inert_json

_RECURSION_LIMIT = 4000  # a long chain of `+` or `elif` is a deep tree


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="Python files, notebooks or folders")
    add("--torch", required=True, metavar="V", help="the release that you have, such as 2.4")
    add("--to", metavar="V", help="list what changes if you move to this release, or to latest")
    add("--device", choices=DEVICES, default="cpu", help="where your code runs (default: cpu)")
    add(
        "--fail-on",
        choices=("possible", "likely", "never"),
        default="possible",
        help="the least confidence for which the exit code is 1 (default: possible)",
    )
    add("--jobs", type=positive_int, metavar="N", help="processes (default: one for each core)")
    add_cases_option(add)
    form = parser.add_mutually_exclusive_group().add_argument
    form("--all", action="store_true", help="print every place, not the first few of each bug")
    form("--json", action="store_true", help="print JSON")
    form("--sarif", action="store_true", help="print SARIF 2.1.0")
    parser.epilog = (
        "exit codes: 0 nothing to look at, 1 a finding or a file that does not parse, "
        "2 bad usage or settings, 3 nothing to scan"
    )


def run(args: argparse.Namespace) -> int:
    matrix = load_matrix()
    new = None if args.to is None else resolve(args.to, matrix)
    query = Query(resolve(args.torch, matrix), new, args.device)
    root = cases_root(args.cases)
    corpus = load_corpus(case_folders(root))
    if not corpus.cases and not corpus.errors:
        raise CannotRun(f"{shown(root)} holds no cases, so there is nothing to look for.")
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    result = scan(args.paths, corpus.cases, query, args.jobs or default_jobs("cpu"))
    if not (result.scanned or result.excluded or result.unread):
        names = ", ".join(map(shown, args.paths))
        raise CannotRun(f"{names}: no Python file or notebook to scan. Check the path.")
    for error in (*corpus.errors, *result.unread):
        complain(error)
    if args.json or args.sarif:
        print(inert_json(as_json(result) if args.json else as_sarif(result, __version__)))
    else:
        print(as_text(result, every_place=args.all))
    if corpus.errors:
        return Exit.USAGE
    return Exit.SURPRISE if _fails(result, args.fail_on) else Exit.OK


def _fails(result: Scan, least: str) -> bool:
    """A bug that goes away is no reason to fail. A file that was not read may hold anything."""
    if least == "never":
        return False
    findings = (each for each in result.findings if each.concern.change != "lost")
    return bool(result.unread) or any(each.is_likely or least == "possible" for each in findings)
