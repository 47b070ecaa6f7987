"""Start a case. --from drafts it from a saved thread, traceback or script, which is never run."""

import argparse
import re
import shlex
import shutil
import sys
from pathlib import Path

from torchcases.draft.case import Draft, draft_case, similar_cases
from torchcases.draft.paste import read_paste
from torchcases.errors import CannotRun, Exit, UsageError, shown
from torchcases.model.case import KINDS
from torchcases.model.load import case_folders, cases_root, load_corpus
from torchcases.model.matrix import load_matrix
from torchcases.model.measured import is_unlisted_patch
from torchcases.model.versions import parse_version
from torchcases.options import add_cases_option
from torchcases.util.files import read_text, write_text
from torchcases.util.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="what is tested, as in gru_double_hidden")
    add("--from", dest="file", type=Path, metavar="FILE", help="up to 1 MiB; - for standard input")
    add("--source", action="append", default=[], metavar="URL", help="the report (repeatable)")
    add("--kind", choices=KINDS, help="whose fault the problem is")
    add_cases_option(add)


def run(args: argparse.Namespace) -> int:
    if not re.fullmatch(r"\w[\w-]{0,79}", args.name):
        raise UsageError(
            f"{args.name!r} cannot name a case. Use up to 80 letters, digits, _ and -."
        )
    root = cases_root(args.cases)
    if args.cases is None and root.parent.name == "bundled":
        raise UsageError(
            "this is no checkout of torchcases. Say where your cases go, with --cases DIR."
        )
    source = Path("/dev/stdin") if str(args.file) == "-" else args.file
    paste = read_paste(read_text(source) if source else "")
    draft = draft_case(paste, args.source, args.kind)
    existing = load_corpus(case_folders(root)).cases if root.is_dir() else ()
    folder = root / args.name
    _create(folder, draft.files)

    for line in (*similar_cases(paste, args.source, existing), *draft.notes):
        print(printable(f"note: {line}"), file=sys.stderr)
    which = shlex.join([args.name, *(["--cases", shown(root)] if args.cases else [])])
    print(
        printable(f"""\
Created {shown(folder)}. Next:
  1. Make repro.py show the problem in as few lines as you can, ending in an assert.
  2. Copy it to fixed.py, and change only what the fix needs.
  3. Replace each TODO in case.toml.
     {_about_triggers(draft)}
  4. torchcases record {which} --torch default --dry-run    (one build, to try it)
  5. torchcases record {which}{_with_reported_release(paste.version)}
  6. torchcases lint {which}""")
    )
    return Exit.OK


def _about_triggers(draft: Draft) -> str:
    if "triggers.toml" in draft.files:
        return "Cut triggers.toml down to the calls that the problem needs, for `scan`."
    return "For a bug or a change in torch, name its calls in a triggers.toml, for `scan`."


def _with_reported_release(version: str) -> str:
    """A bug may have lived in the report's patch release alone, which no search would try."""
    if version and is_unlisted_patch(parse_version(version), load_matrix()):
        return f" --torch all --torch {version}    (every release, and the report's own)"
    return "    (every release)"


def _create(folder: Path, files: dict[str, str]) -> None:
    try:
        folder.mkdir(parents=True)
    except FileExistsError:
        raise UsageError(
            f"{shown(folder)} exists, and was left alone. Choose another name."
        ) from None
    except OSError as error:
        raise CannotRun(
            f"cannot create {shown(folder)}: {error.strerror}. Try --cases DIR."
        ) from None
    try:
        for name, text in files.items():
            write_text(folder / name, text)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
