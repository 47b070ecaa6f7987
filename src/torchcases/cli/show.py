"""Show one case: its cause, its timeline, its repro and its fix.

For a variant, such as 'NAME[F.gelu-transposed]', print its standalone script.
"""

import argparse

from torchcases.browse.case_text import describe_case
from torchcases.browse.variant_text import history_of
from torchcases.errors import Exit
from torchcases.model.case import SCRIPTS
from torchcases.model.condition import CheckId
from torchcases.model.load import case_folders, cases_root, load_case
from torchcases.options import add_cases_option
from torchcases.util.text import printable
from torchcases.variants.load import Questions


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a case, or a variant's id")
    parser.add_argument("--script", choices=SCRIPTS, help="print only this script")
    add_cases_option(parser.add_argument)


def run(args: argparse.Namespace) -> int:
    root = cases_root(args.cases)
    if CheckId.named(args.name).variant:
        variant = Questions().named(root, args.name)
        heading = f"# {variant.name}\n# {history_of(variant)}\n"
        print(printable(heading + variant.source(args.script or "repro")), end="")
        return Exit.OK
    (folder,) = case_folders(root, [args.name])
    case = load_case(folder)
    print(printable(case.source(args.script).rstrip() if args.script else describe_case(case)))
    return Exit.OK
