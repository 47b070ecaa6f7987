"""`new`: writing a draft into a new folder, and saying what to do next."""

import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from torchcases.draft.case import Draft, draft_case, similar_cases
from torchcases.draft.guard import guard_files, guard_steps
from torchcases.draft.paste import read_paste
from torchcases.errors import CannotRun, UsageError, shown
from torchcases.model.matrix import Matrix
from torchcases.model.versions import parse_version
from torchcases.project import Project, built_in
from torchcases.util.files import read_text, write_text
from torchcases.util.text import printable


def new_case(
    project: Project, name: str, file: Path | None, sources: Sequence[str], kind: str | None
) -> None:
    if not re.fullmatch(r"\w[\w-]{0,79}", name):
        raise UsageError(f"{name!r} cannot name a case. Use up to 80 letters, digits, _ and -.")
    root, is_built_in = project.root, project.root == built_in("cases")
    if is_built_in and root.parent.name == "bundled":
        raise UsageError(
            "this is no checkout of torchcases. Say where your cases go, with --cases DIR."
        )
    if project.suite and not (file or sources or kind):
        _create_folder(root / name, guard_files(project.suite, name.replace("_", " ")))
        print(printable(f"Created {shown(root / name)}. Next:\n{guard_steps(name, project)}"))
        return
    source = Path("/dev/stdin") if str(file) == "-" else file
    paste = read_paste(read_text(source) if source else "")
    draft = draft_case(paste, sources, kind)
    existing = project.cases() if root.is_dir() else ()
    folder = root / name
    _create_folder(folder, draft.files)

    for line in (*similar_cases(paste, sources, existing), *draft.notes):
        print(printable(f"note: {line}"), file=sys.stderr)
    which = shlex.join([name, *([] if is_built_in else ["--cases", shown(root)])])
    print(
        printable(f"""\
Created {shown(folder)}. Next:
  1. Make repro.py show the problem in as few lines as you can, ending in an assert.
  2. Copy it to fixed.py, and change only what the fix needs.
  3. Replace each TODO in case.toml.
     {_about_triggers(draft)}
  4. torchcases record {which} --torch default --dry-run    (one build, to try it)
  5. torchcases record {which}{_with_reported_release(paste.version, project.matrix)}
  6. torchcases lint {which}""")
    )


def _about_triggers(draft: Draft) -> str:
    if "triggers.toml" in draft.files:
        return "Cut triggers.toml down to the calls that the problem needs, for `scan`."
    return "For a bug or a change in torch, name its calls in a triggers.toml, for `scan`."


def _with_reported_release(version: str, matrix: Matrix) -> str:
    """A bug may have lived in the report's patch release alone, which no search would try."""
    if version.count(".") == 2 and matrix.is_unlisted_patch(parse_version(version)):
        return f" --torch all --torch {version}    (every release, and the report's own)"
    return "    (every release)"


def _create_folder(folder: Path, files: dict[str, str]) -> None:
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
