"""Run cases with pytest, on the torch installed here unless --torch or --python names another.

Flags that are not listed below go to pytest; give their values as --flag=value.
"""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from torchcases.errors import CannotRun, Exit, UsageError, shown
from torchcases.model.condition import CheckId
from torchcases.model.load import case_folders, cases_root, load_corpus
from torchcases.options import (
    add_build_options,
    add_cases_option,
    add_judging_options,
    changed_flags,
    positive_int,
)
from torchcases.plugin.builds import BUILDS
from torchcases.plugin.collector import COLLECTOR
from torchcases.running.outputs import claim_outputs
from torchcases.running.silent_bugs import list_silent_bugs
from torchcases.variants.load import Questions

# pytest's flags whose value would otherwise be taken for the name of a case.
_SHOWN = {"-k": "only items that match this expression", "--junitxml": "write JUnit XML here"}
_HIDDEN = (
    *("-m", "-o", "-p", "-r", "--color", "--deselect", "--dist", "--durations", "--junit-xml"),
    *("--maxfail", "--tb", "--tx"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="cases or variants to run (default: all)")
    add_cases_option(add)
    add_build_options(add)
    add_judging_options(add)
    add("--strict", action="store_true", help="fail on a verdict of reworded too")
    add("-n", dest="jobs", type=_workers, metavar="N", help="the same as --jobs; also takes auto")
    for flag in (*_SHOWN, *_HIDDEN):
        text = _SHOWN.get(flag, argparse.SUPPRESS)
        add(flag, dest=f"pytest {flag}", action="append", default=[], metavar="X", help=text)
    parser.set_defaults(passed_on=[])


def run(args: argparse.Namespace) -> int:
    if {"--co", "--collect-only", "--collectonly"}.isdisjoint(args.passed_on):
        junit = getattr(args, "pytest --junitxml") + getattr(args, "pytest --junit-xml")
        claim_outputs(args.json, [Path(name).expanduser() for name in junit])
    root = cases_root(args.cases)
    questions = Questions()
    ids = [questions.named(root, name).name for name in args.names if CheckId.named(name).variant]
    args.passed_on = [*args.passed_on, *(f"--variant={name}" for name in ids)]
    folders = case_folders(root, [CheckId.named(name).case for name in args.names])
    if not folders:
        raise CannotRun(
            f"{shown(root)} holds no cases, so nothing ran. `torchcases new` starts one."
        )
    watcher = _Watcher()
    with _pytest_alone():
        code = pytest.main(_pytest_arguments(args, root, folders), plugins=[watcher])
    if watcher.config is None or COLLECTOR not in watcher.config.stash:
        return Exit.USAGE if code else Exit.OK
    if refusal := watcher.config.stash[BUILDS].refusal:
        return refusal.exit_code  # pytest has shown its message
    if code == pytest.ExitCode.USAGE_ERROR:
        return Exit.USAGE
    if code == pytest.ExitCode.INTERNAL_ERROR:
        return Exit.CANNOT_RUN
    if watcher.interrupted:
        return Exit.INTERRUPTED
    if code == pytest.ExitCode.OK and watcher.config.option.collectonly:
        return Exit.OK
    collector = watcher.config.stash[COLLECTOR]
    if not collector.results.runs and not collector.results.errors:
        raise CannotRun("no case was selected, so nothing ran. Check -k, -m, --tag and --shard.")
    for own in (each for each in collector.results.runs if each.build.origin == "local"):
        if text := list_silent_bugs(own, load_corpus(folders).cases):
            print(f"\n{text}")
    return collector.exit_code or (Exit.CANNOT_RUN if code else Exit.OK)


@contextmanager
def _pytest_alone() -> Iterator[None]:
    """Other projects' plugins and flags cost time, and could change what a green run means."""
    ours = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}
    theirs = {name: os.environ[name] for name in ours if name in os.environ}
    os.environ.update(ours)
    try:
        yield
    finally:
        for name in ours:
            del os.environ[name]
        os.environ.update(theirs)


def _pytest_arguments(args: argparse.Namespace, root: Path, folders: list[Path]) -> list[str]:
    if "[" in str(root) or "::" in str(root):
        raise UsageError(
            f"{root}: pytest cannot take a path that holds [ or ::. Rename the folder."
        )
    arguments = ["-p", "torchcases.plugin", "-p", "no:cacheprovider", "-c", os.devnull]
    arguments += [f"--rootdir={root.parent}", f"--confcutdir={root.parent}", "--noconftest"]
    arguments += ["-q", "-rN", "--assert=plain", "--capture=no", "-o", "python_files="]
    arguments += [
        "-o",
        "console_output_style=progress-even-when-capture-no",
        "-o",
        "norecursedirs=.*",
    ]
    if getattr(args, "pytest --tx"):
        arguments += ["-p", "xdist.plugin"]
    arguments += changed_flags(args, add_build_options, add_judging_options)
    if args.strict:
        arguments.append("--strict-wording")
    for flag in (*_SHOWN, *_HIDDEN):
        for value in getattr(args, f"pytest {flag}"):
            arguments += [flag, value]
    return [*arguments, *args.passed_on, *map(str, folders if args.names else [root])]


def _workers(text: str) -> int | None:
    return None if text in ("auto", "logical") else positive_int("1" if text == "0" else text)


class _Watcher:
    config: pytest.Config | None = None
    interrupted = False

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.config = session.config

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.interrupted = excinfo.type is KeyboardInterrupt
