"""`explain`: from a file or a pipe to the text of its answer."""

import os
import sys
from pathlib import Path

from torchcases.errors import CannotRun, FileError, UsageError, shown
from torchcases.explain.answer import answer_for
from torchcases.explain.match import Matcher
from torchcases.explain.render import as_json, as_text, no_match
from torchcases.project import Project
from torchcases.util.files import MIB, decode_loosely, read_bytes
from torchcases.util.text import inert_json

_SIZE_LIMIT = 256 * MIB


def explain(project: Project, file: str, limit: int, torch: str | None, *, json: bool) -> str:
    version = "" if torch is None else _version(project, torch)
    cases = project.cases()
    if not cases and not project.errors:
        raise CannotRun(f"{shown(project.root)} holds no cases to search. Check --cases.")
    answer = answer_for(_read(file), Matcher(cases), version)
    if json:
        return inert_json(as_json(answer, limit))
    return as_text(answer, limit) or no_match(answer, len(cases))


def _version(project: Project, word: str) -> str:
    """One that was never measured is taken too, and the answer says that it was not."""
    try:
        return "{}.{}.{}".format(*project.matrix.version_named(word).release)
    except ValueError:
        raise UsageError(f"--torch {word!r} is not a version of torch, such as 2.4.1.") from None


def _read(name: str) -> str:
    if name == "-":
        name, data = "standard input", _read_input()
    elif " " in name and not os.path.lexists(name):
        raise UsageError(
            f"{name[:60]!r}: no such file. If that is the error itself, run `torchcases explain` "
            "alone and paste it."
        )
    else:
        data = read_bytes(Path(name), _SIZE_LIMIT)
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
    data = sys.stdin.buffer.read(_SIZE_LIMIT + 1)
    if len(data) > _SIZE_LIMIT:
        problem = f"is over the limit of {_SIZE_LIMIT // MIB} MiB. Pass it through `tail`."
        raise FileError("standard input", problem)
    return data
