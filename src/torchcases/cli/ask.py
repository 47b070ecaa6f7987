"""Understand an error."""

import argparse

from torchcases.cli import finish
from torchcases.explain.command import explain
from torchcases.options import add_cases_option, positive_int
from torchcases.project import Project


def configure_explain(parser: argparse.ArgumentParser) -> None:
    """Find the causes of an error. Paste or pipe a traceback, a warning or a whole log."""
    add = parser.add_argument
    add("file", nargs="?", default="-", metavar="FILE", help="a log (default: standard input)")
    add_cases_option(add)
    add("--torch", metavar="V", help="the version that gave it (default: the one that it states)")
    add("--limit", type=positive_int, default=3, metavar="N", help="cases to print (default: 3)")
    add("--json", action="store_true", help="print JSON")


def explain_command(args: argparse.Namespace) -> int:
    project = Project(args.cases)
    print(explain(project, args.file, args.limit, args.torch, json=args.json))
    return finish(project.errors)
