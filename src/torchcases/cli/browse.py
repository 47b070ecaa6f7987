"""Browse what is known."""

import argparse

from torchcases.browse.commands import listing, show
from torchcases.builds.targets import choose_targets
from torchcases.cli import finish
from torchcases.coverage import print_coverage
from torchcases.errors import Exit
from torchcases.model.case import KINDS, SCRIPTS
from torchcases.options import add_build_options, add_cases_option, add_tag_option, engine_from
from torchcases.project import Project


def configure_list(parser: argparse.ArgumentParser) -> None:
    """List the cases, with the releases on which each shows its problem."""
    add = parser.add_argument
    add_cases_option(add)
    add_tag_option(add)
    add("--kind", choices=KINDS, help="only cases of this kind")
    add("--variants", action="store_true", help="list their variants, each with its history")
    add("--markdown", action="store_true", help="print an index, or with --variants a page of bugs")


def list_command(args: argparse.Namespace) -> int:
    project = Project.of_user(args.cases)
    text = listing(project, args.tag, args.kind, variants=args.variants, markdown=args.markdown)
    print(text, end="")
    return finish(project.errors)


def configure_show(parser: argparse.ArgumentParser) -> None:
    """Show one case: its cause, its timeline, its repro and its fix.

    For a variant, such as 'NAME[F.gelu-transposed]', print its standalone script.
    """
    parser.add_argument("name", metavar="NAME", help="a case, or a variant's id")
    parser.add_argument("--script", choices=SCRIPTS, help="print only this script")
    add_cases_option(parser.add_argument)


def show_command(args: argparse.Namespace) -> int:
    print(show(Project.of_user(args.cases, [args.name]).subject(args.name), args.script))
    return Exit.OK


def configure_coverage(parser: argparse.ArgumentParser) -> None:
    """Say how much of a build's public API the variants cover, and what the catalogue lacks."""
    add_cases_option(parser.add_argument)
    add_build_options(parser.add_argument)
    parser.add_argument("--by-api", action="store_true", help="also print a line for each routine")


def coverage_command(args: argparse.Namespace) -> int:
    project = Project(args.cases)
    engine = engine_from(args, project.suite)
    targets = choose_targets(
        args.torch, args.python, args.device, project.matrix, env=engine.settings.env
    )
    return finish(project.errors, print_coverage(project, engine, targets, by_api=args.by_api))
