"""`run`: pytest with this plugin alone, and the exit code for what it did."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pytest

from torchcases.errors import CannotRun, Exit, UsageError, shown
from torchcases.model.case import CheckId
from torchcases.plugin.builds import BUILDS
from torchcases.plugin.collector import COLLECTOR
from torchcases.project import Project
from torchcases.running.silent_bugs import list_silent_bugs


def run_with_pytest(project: Project, names: Sequence[str], flags: Sequence[str]) -> Exit:
    """`flags` are the plugin's and pytest's own."""
    if not (folders := project.folders(names)):
        raise CannotRun(
            f"{shown(project.root)} holds no cases, so nothing ran. `torchcases new` starts one."
        )
    for name in names:
        if CheckId.named(name).variant:
            project.subject(name)  # a wrong id is refused before anything runs
    paths = map(str, folders if names else [project.root])
    arguments = [*_plain_pytest(project.root), *flags, *(f"--variant={n}" for n in names), *paths]
    watcher = _Watcher()
    with _pytest_alone():
        code = pytest.main(arguments, plugins=[watcher])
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
        if text := list_silent_bugs(own, project.cases_in(folders)):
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


def _plain_pytest(root: Path) -> list[str]:
    """The arguments that leave out any settings of the project around the cases."""
    if "[" in str(root) or "::" in str(root):
        raise UsageError(
            f"{root}: pytest cannot take a path that holds [ or ::. Rename the folder."
        )
    arguments = ["-p", "torchcases.plugin", "-p", "no:cacheprovider", "-c", os.devnull]
    arguments += [f"--rootdir={root.parent}", f"--confcutdir={root.parent}", "--noconftest"]
    arguments += ["-q", "-rN", "--assert=plain", "--capture=no", "-o", "python_files="]
    arguments += ["-o", "console_output_style=progress-even-when-capture-no"]
    return [*arguments, "-o", "norecursedirs=.*"]


class _Watcher:
    config: pytest.Config | None = None
    interrupted = False

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.config = session.config

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.interrupted = excinfo.type is KeyboardInterrupt
