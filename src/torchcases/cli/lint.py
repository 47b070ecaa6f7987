"""Check cases for what would make them untrustworthy. It runs none of them."""

import argparse

from torchcases.errors import CannotRun, Exit, shown
from torchcases.lint.cases import lint_case, lint_duplicates, lint_index
from torchcases.lint.variants import lint_bugs_page, lint_variants
from torchcases.model.load import case_folders, cases_root, load_corpus
from torchcases.options import add_cases_option
from torchcases.util.text import count, printable
from torchcases.variants.load import Questions


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="cases to check (default: all)")
    add_cases_option(parser.add_argument)


def run(args: argparse.Namespace) -> int:
    root = cases_root(args.cases)
    folders = set(case_folders(root, args.names))
    if not folders:
        raise CannotRun(f"{shown(root)} holds no cases, so nothing was checked.")
    corpus = load_corpus(case_folders(root))
    chosen = [case for case in corpus.cases if case.path in folders]
    errors = [e for e in corpus.errors if not args.names or getattr(e.path, "parent", 0) in folders]
    problems = [*errors, *(problem for case in chosen for problem in lint_case(case))]
    problems += lint_duplicates(chosen, corpus.cases)
    variants, unloadable = Questions().variants(chosen)
    errors += unloadable
    are_all = not args.names and not errors
    problems += [*unloadable, *lint_variants(variants, are_all=are_all)]
    if are_all:
        problems += [*lint_index(root, corpus.cases), *lint_bugs_page(root, variants)]
    for problem in problems:
        print(printable(str(problem)))
    print(f"{count(len(problems), 'problem')} in {count(len(folders), 'case')}")
    return Exit.USAGE if errors else Exit.SURPRISE if problems else Exit.OK
