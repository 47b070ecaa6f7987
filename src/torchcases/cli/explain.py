"""Find the cases that explain an error. Paste or pipe a traceback, a warning or a whole log."""

import argparse
import os
import sys
from pathlib import Path

from torchcases.cli import complain
from torchcases.errors import CannotRun, Exit, FileError, UsageError, shown
from torchcases.explain.answer import answer_for
from torchcases.explain.match import Matcher
from torchcases.explain.render import as_json, as_text, no_match
from torchcases.model.load import case_folders, cases_root, load_corpus
from torchcases.options import add_cases_option, positive_int
from torchcases.util.files import MIB, decode_loosely, read_bytes
from torchcases.util.text import inert_json

SIZE_LIMIT = 256 * MIB


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", default="-", metavar="FILE", help="a log (default: standard input)")
    add_cases_option(add)
    add("--limit", type=positive_int, default=3, metavar="N", help="cases to print (default: 3)")
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    root = cases_root(args.cases)
    corpus = load_corpus(case_folders(root))
    if not corpus.cases and not corpus.errors:
        raise CannotRun(f"{shown(root)} holds no cases to search. Check --cases.")
    pasted = _read(args.file)
    answer = answer_for(pasted, Matcher(corpus.cases))
    if args.json:
        print(inert_json(as_json(answer, args.limit)))
    else:
        print(as_text(answer, args.limit) or no_match(answer.about, len(corpus.cases)))
    for error in corpus.errors:
        complain(error)
    return Exit.USAGE if corpus.errors else Exit.OK


def _read(name: str) -> str:
    if name == "-":
        name, data = "standard input", _read_input()
    elif " " in name and not os.path.lexists(name):
        raise UsageError(
            f"{name[:60]!r}: no such file. If that is the error itself, run `torchcases explain` "
            "alone and paste it."
        )
    else:
        data = read_bytes(Path(name), SIZE_LIMIT)
    text = decode_loosely(data)
    if not text or text.isspace():
        raise FileError(name, "is empty. Errors go to stderr, so pipe or save them with 2>&1.")
    return text


def _read_input() -> bytes:
    if sys.stdin is None:
        return b""
    if sys.stdin.isatty():
        print("Paste the error, then press Ctrl-D on an empty line.", file=sys.stderr)
        return sys.stdin.buffer.read()
    data = sys.stdin.buffer.read(SIZE_LIMIT + 1)
    if len(data) > SIZE_LIMIT:
        problem = f"is over the limit of {SIZE_LIMIT // MIB} MiB. Pass it through `tail`."
        raise FileError("standard input", problem)
    return data
