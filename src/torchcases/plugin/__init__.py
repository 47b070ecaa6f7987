"""The pytest plugin: `pytest -p torchcases.plugin DIR`.

It has no entry point, since flags such as --device would clash with those of other projects.
"""

import re
from collections.abc import Generator
from pathlib import Path

import pytest

from torchcases.engine.settings import default_jobs
from torchcases.errors import Error
from torchcases.model.devices import BY_NAME
from torchcases.model.load import (
    CASE_FILES,
    case_folders,
    is_case_folder,
    known_tags,
    refuse_misspelt,
)
from torchcases.model.results import claim_outputs
from torchcases.options import add_build_options, add_judging_options
from torchcases.plugin.builds import BUILDS, SessionBuilds
from torchcases.plugin.collector import COLLECTOR, ResultCollector
from torchcases.plugin.nodes import CaseFile, CaseFolder, CaseItem, Reported
from torchcases.project import Project
from torchcases.running.selection import in_shard
from torchcases.util.text import printable


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("torchcases").addoption
    add_build_options(add)
    add_judging_options(add)
    add(
        "--variant",
        action="append",
        default=[],
        metavar="ID",
        help="of its case, only this one; the case's own name keeps its scripts too (repeatable)",
    )
    add("--strict-wording", action="store_true", help="fail on a verdict of reworded too")


def pytest_configure(config: pytest.Config) -> None:
    # pytest owns the name --strict, but whoever types it here means this too.
    config.option.strict_wording |= "--strict" in config.invocation_params.args
    try:
        config.stash[BUILDS] = SessionBuilds(config)
    except Error as error:
        raise pytest.UsageError(printable(str(error))) from None
    config.stash[COLLECTOR] = ResultCollector(config)
    config.pluginmanager.register(config.stash[BUILDS])
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(config.stash[COLLECTOR])
        try:
            if not (config.option.collectonly or config.option.help):
                junit = getattr(config.option, "xmlpath", None)
                claim_outputs(config.option.json, [Path(junit).expanduser()] if junit else [])
            check_tags(config)
        except Error as error:
            raise pytest.UsageError(printable(str(error))) from None


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> int | None:
    device = config.option.device
    return default_jobs(device) if BY_NAME[device].is_gpu else None


def pytest_collect_directory(path: Path, parent: pytest.Collector) -> CaseFolder | None:
    return CaseFolder.from_parent(parent, path=path) if is_case_folder(path) else None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> CaseFile | None:
    # Only where a case's folder is the root itself, for which pytest asks for no collector.
    if file_path.name == CASE_FILES[0]:
        return CaseFile.from_parent(parent, path=file_path)
    return None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    ours = [item for item in items if isinstance(item, CaseItem)]
    config.stash[BUILDS].note_selection(
        [s for item in ours for s in (item.subject, *item.variants)]
    )
    kept = in_shard([item.subject for item in ours], config.option.shard)
    names = {subject.name for subject in kept}
    if dropped := {item for item in ours if item.subject.name not in names}:
        config.hook.pytest_deselected(items=list(dropped))
        items[:] = [item for item in items if item not in dropped]
    # One build after another, so that each is installed, imported and discarded once.
    items.sort(key=_turn)


def _turn(item: pytest.Item) -> tuple[int, bool]:
    return (item.position, bool(item.variants)) if isinstance(item, CaseItem) else (-1, False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if isinstance(item, Reported) and call.when == "call" and call.excinfo is None:
        # xdist carries a report's extra attributes to the controller.
        vars(report)["torchcases"] = item.report(report)
    return report


_OPERATORS = ("and", "or", "not")


def check_tags(config: pytest.Config) -> None:
    """Raises UsageError. A tag is right if a case beside the chosen ones has it."""
    marks = [
        word for word in re.findall(r"[^\s()]+", config.option.markexpr) if word not in _OPERATORS
    ]
    if len(config.option.tag) < 2 and len(marks) < 2:
        return
    roots = {
        _cases_folder_of(Path(argument.partition("::")[0]).resolve()) for argument in config.args
    }
    folders = [folder for root in roots if root.is_dir() for folder in case_folders(root)]
    tags = known_tags(Project().cases_in(folders))
    refuse_misspelt(config.option.tag, tags)
    if not tags.isdisjoint(marks):
        registered = {re.split(r"[:(]", line)[0].strip() for line in config.getini("markers")}
        refuse_misspelt(marks, tags | registered)


def _cases_folder_of(path: Path) -> Path:
    folder = path if path.is_dir() else path.parent
    return folder.parent if is_case_folder(folder) else folder
