"""The flags with which `compare`, `sweep` and `bisect` run someone's own program."""

import argparse
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from torchcases.builds.resolve import KEPT
from torchcases.engine.invocation import (
    MOST_BYTES,
    MOST_FILES,
    PYTEST,
    Invocation,
    project_around,
)
from torchcases.engine.settings import Script
from torchcases.errors import FileError, UsageError, shown
from torchcases.model.suite import Package, Suite, suite_of_scripts
from torchcases.util.files import MIB, read_script, read_text
from torchcases.util.text import printable

_TOO_LARGE = f"has over {MOST_BYTES // MIB} MiB or {MOST_FILES:,} files, so it is not copied"
_COMMENT_OR_HASH = re.compile(r"(?:^|\s)#.*|\s--hash[= ]\S+")
_OPTION = re.compile(r"(-[a-z]|--[a-z-]+)[= ]?\s*(.*)")


def add_program_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-m", dest="module", metavar="MODULE", help="run a module, such as pytest, and no script")
    add(
        "--with",
        dest="packages",
        action="append",
        default=[],
        metavar="PACKAGE",
        help="install a package over each build: timm, 'timm==1.0.9' or ./lib (repeatable)",
    )
    add(
        "--requirements",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="the same for each line of a file, but for torch and numpy (repeatable)",
    )
    source = "take releases from there, as torchvision needs; up to 5 GB each"
    add("--source", choices=["pypi"], help=source)
    add("--cwd", type=Path, metavar="DIR", help="run in this very folder, and not in a copy")
    parser.set_defaults(program_arguments=())
    parser.epilog = "What follows `--` goes to the program as its arguments."


def program_flags(args: argparse.Namespace) -> list[str]:
    """The arguments that would run the same program again, less its script. They come last."""
    flags = [f"--with={each}" for each in args.packages]
    flags += [f"--requirements={each}" for each in args.requirements]
    flags += [f"--source={args.source}"] if args.source else []
    flags += [f"--cwd={args.cwd}"] if args.cwd else []
    flags += ["-m", args.module] if args.module else []
    return [*flags, "--", *args.program_arguments] if args.program_arguments else flags


def programs_from(args: argparse.Namespace, paths: Sequence[Path]) -> dict[Path, Script]:
    """By the path as it was typed. A module goes by its name."""
    if args.module and paths:
        raise UsageError(
            f"-m runs {args.module} in place of {paths[0]}. Put its arguments after --."
        )
    if not args.module and not paths:
        raise UsageError("name the program to run: a script such as train.py, or -m pytest.")
    if args.cwd and not args.cwd.is_dir():
        raise FileError(args.cwd, "no such folder. Give --cwd the one to run in.")
    how = Invocation(module=args.module or "", arguments=tuple(args.program_arguments) or None)
    if args.module:
        placed = _placed(replace(how, arguments=how.arguments or ()), None, args.cwd)
        return {Path(args.module): Script(Path(args.module), invocation=placed)}
    for path in paths:
        read_script(path)
    return {
        path: Script(path.resolve(), invocation=_placed(how, path.resolve(), args.cwd))
        for path in paths
    }


def _placed(how: Invocation, script: Path | None, cwd: Path | None) -> Invocation:
    if cwd:
        return replace(how, folder=cwd.resolve())
    if project := project_around(script):
        return replace(how, folder=project[0], files=project[1])
    if script is None:
        raise UsageError(f"{Path.cwd()} {_TOO_LARGE}. To run in it, add `--cwd .`.")
    note = (
        f"{script.parent} {_TOO_LARGE}. {shown(script)} runs from an empty folder. "
        "To run it among its files, add --cwd DIR."
    )
    print(printable(note), file=sys.stderr)
    return how


def suite_from(args: argparse.Namespace, paths: Sequence[Path]) -> Suite | None:
    """The suite around the scripts, with the packages that the flags add."""
    suite, here = suite_of_scripts(paths), Path.cwd()
    try:
        packages = [Package.parse(each, here) for each in args.packages]
    except ValueError as error:
        raise UsageError(f"--with {error}.") from None
    for file in args.requirements:
        packages += _required_by(file, ())
    names = {each.name for each in (*packages, *(suite.packages if suite else ()))}
    if args.module == PYTEST and PYTEST not in names:
        packages.append(Package(PYTEST, PYTEST, PYTEST))
    if not (packages or args.source):
        return suite
    suite = suite or Suite(here, here, (), (), "")
    return replace(suite, packages=(*suite.packages, *packages), source=args.source or suite.source)


def _required_by(file: Path, including: tuple[Path, ...]) -> Iterator[Package]:
    text = read_text(file)
    for number, written in enumerate(re.split(r"(?<!\\)\n", text), 1):
        line = _COMMENT_OR_HASH.sub("", written.replace("\\\n", " ")).strip()
        option, value = found.groups() if (found := _OPTION.fullmatch(line)) else ("", line)
        if option in ("-r", "--requirement"):
            if (other := (file.parent / value).resolve()) not in including:
                yield from _required_by(other, (*including, other))
        elif option not in ("", "-e", "--editable"):
            remedy = "List packages alone. An index goes in the variable UV_INDEX."
            raise FileError(file, f"{option} cannot be followed. {remedy}", number)
        elif value:
            try:
                package = Package.parse(value, Path.cwd())
            except ValueError as error:
                raise FileError(file, f"{error}.", number) from None
            if package.name not in KEPT:
                yield package
