"""Inside a team's suite, the commands that work on cases default to its own."""

import argparse

from torchcases.model.suite import cases_for, default_builds, suite_of_cases

# `explain`, `diff` and `scan` are left out: they answer from the built-in cases everywhere.
_COMMANDS = ("run", "list", "show", "bisect", "new", "record", "lint", "replay", "report")


def apply_suite(command: str, args: argparse.Namespace) -> None:
    if command not in _COMMANDS:
        return
    if args.cases is None:
        args.cases = cases_for(_names_to_read(command, args))
    if command == "record" and not args.files:
        args.torch = default_builds(suite_of_cases(args.cases), args.torch, args.python)


def _names_to_read(command: str, args: argparse.Namespace) -> list[str]:
    """Names that may be those of built-in cases, as `scan` and `explain` print them."""
    if command == "run":
        return list(args.names)
    if command == "show":
        return [args.name]
    return [args.subject] if command == "bisect" else []
