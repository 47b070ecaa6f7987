"""Say how much of a build's public API the variants cover, and what the catalogue lacks."""

import argparse

from torchcases.browse.variant_text import describe_coverage
from torchcases.builds.targets import choose_targets
from torchcases.cli import complain
from torchcases.engine.engine import Engine
from torchcases.engine.variants import public_routines
from torchcases.errors import Exit
from torchcases.model.load import case_folders, cases_root, load_corpus
from torchcases.model.matrix import load_matrix
from torchcases.options import add_build_options, add_cases_option, settings_from
from torchcases.variants.catalogue import FOLDER, folder_for
from torchcases.variants.load import Questions
from torchcases.variants.states import ABSENT, UNCHECKED
from torchcases.variants.triage import exclusions


def configure(parser: argparse.ArgumentParser) -> None:
    add_cases_option(parser.add_argument)
    add_build_options(parser.add_argument)
    parser.add_argument("--by-api", action="store_true", help="also print a line for each routine")


def run(args: argparse.Namespace) -> int:
    root, questions = cases_root(args.cases), Questions()
    corpus = load_corpus(case_folders(root))
    variants, errors = questions.variants(corpus.cases)
    folder = folder_for(root / FOLDER)
    catalogue, excluded = questions.catalogue(folder), exclusions(folder).values()
    engine, code = Engine(args.device, settings_from(args), args.discard), Exit.OK
    for target in choose_targets(args.torch, args.python, args.device, env=engine.settings.env):
        with engine.open(target, scripts=1) as runner:
            names = public_routines(runner)
        status = dict.fromkeys(names, "lacking")
        status |= {name: "excluded" for name in names if any(e.fullmatch(name) for e in excluded)}
        status |= {name: "covered" for name in names if name in catalogue.apis}
        applying = [
            variant
            for variant in variants
            if variant.history
            and (states := variant.history.expected("cpu", runner.version, load_matrix().listed()))
            and states.isdisjoint({ABSENT, UNCHECKED})
        ]
        print(describe_coverage(runner.record.version, status, applying, by_api=args.by_api))
        if "lacking" in status.values():
            code = Exit.SURPRISE
    for error in (*corpus.errors, *errors):
        complain(error)
    return Exit.USAGE if corpus.errors or errors else code
