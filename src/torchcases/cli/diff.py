"""Say which bugs you gain and lose between two releases, and what else changes."""

import argparse

from torchcases.browse.variant_text import describe_shifts, shifts
from torchcases.cli import complain
from torchcases.diff.changes import compare, resolve
from torchcases.diff.render import as_json, as_markdown, as_text
from torchcases.errors import CannotRun, Exit, shown
from torchcases.model.case import DEVICES
from torchcases.model.load import case_folders, cases_root, load_corpus
from torchcases.model.matrix import load_matrix
from torchcases.model.shard import with_tags
from torchcases.options import add_cases_option
from torchcases.util.text import inert_json
from torchcases.variants.load import Questions


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="FROM", help="the release that you have, such as 2.4 or 2.4.1")
    add("new", metavar="TO", help="the release that you would move to, or latest")
    add_cases_option(add)
    add("--device", choices=DEVICES, default="cpu", help="whose timelines (default: cpu)")
    add("--tag", action="append", default=[], help="only cases with this tag (repeatable)")
    form = parser.add_mutually_exclusive_group().add_argument
    form("--markdown", action="store_true", help="print Markdown")
    form("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    old, new = (resolve(text, load_matrix()) for text in (args.old, args.new))
    root = cases_root(args.cases)
    corpus = load_corpus(case_folders(root))
    cases = with_tags(corpus.cases, args.tag)
    comparison = compare(cases, old, new, args.device)
    if not comparison.compared and not corpus.errors:
        raise CannotRun(
            f"{shown(root)}: no case has a {args.device} timeline for either release, so nothing "
            "was compared. Check --cases, --device and --tag."
        )
    variants, errors = Questions().variants(cases)
    errors += corpus.errors
    shifted = shifts(variants, old.listed, new.listed, args.device)
    stand_ins = [
        f"Variants are measured once for each minor, so {side.listed} answers for {side.asked}."
        for side in dict.fromkeys((old, new))
        if variants and side.asked != side.listed
    ]
    if args.json:
        answer = as_json(comparison)
        answer["notes"] += stand_ins
        answer["variants"] = [each._asdict() | {"variant": each.variant.name} for each in shifted]
        print(inert_json(answer))
    else:
        text = as_markdown(comparison) if args.markdown else as_text(comparison)
        blocks = [text, *stand_ins, describe_shifts(shifted, markdown=args.markdown)]
        print("\n\n".join(filter(None, blocks)))
    for error in errors:
        complain(error)
    return Exit.USAGE if errors else Exit.OK
