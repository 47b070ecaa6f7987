"""List the cases, with the releases on which each shows its problem."""

import argparse

from torchcases.browse.case_text import affected
from torchcases.browse.index import markdown_index
from torchcases.browse.variant_text import bugs_page, history_of
from torchcases.cli import complain
from torchcases.errors import Exit
from torchcases.model.case import KINDS
from torchcases.model.load import case_folders, cases_root, load_corpus
from torchcases.model.shard import with_tags
from torchcases.options import add_cases_option
from torchcases.util.text import printable, squeeze
from torchcases.variants.load import Questions


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_cases_option(add)
    add("--tag", action="append", default=[], help="only cases with this tag (repeatable)")
    add("--kind", choices=KINDS, help="only cases of this kind")
    add("--variants", action="store_true", help="list their variants, each with its history")
    add("--markdown", action="store_true", help="print an index, or with --variants a page of bugs")


def run(args: argparse.Namespace) -> int:
    corpus = load_corpus(case_folders(cases_root(args.cases)))
    cases = [case for case in with_tags(corpus.cases, args.tag) if args.kind in (None, case.kind)]
    variants, errors = Questions().variants(cases if args.variants else [])
    errors += corpus.errors
    if args.variants and args.markdown:
        print(bugs_page(variants), end="")
    elif args.variants:
        for variant in variants:
            print(printable(f"{variant.name}  {history_of(variant)}"))
    elif args.markdown:
        print(markdown_index(cases), end="")
    else:
        width = max((len(case.name) for case in cases), default=0)
        for case in cases:
            print(printable(f"{case.name:<{width}}  {squeeze(case.title)} [{affected(case)}]"))
    for error in errors:
        complain(error)
    return Exit.USAGE if errors else Exit.OK
