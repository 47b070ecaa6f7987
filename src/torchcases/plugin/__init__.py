"""The pytest plugin: `pytest -p torchcases.plugin DIR`.

It has no entry point, since flags such as --device would clash with those of other projects.
"""

from collections.abc import Generator
from pathlib import Path

import pytest

from torchcases.engine.settings import default_jobs
from torchcases.errors import Error
from torchcases.model.devices import BY_NAME
from torchcases.model.load import CASE_FILES, is_case_folder
from torchcases.options import add_build_options, add_judging_options
from torchcases.plugin.builds import BUILDS, SessionBuilds
from torchcases.plugin.collector import COLLECTOR, ResultCollector
from torchcases.plugin.nodes import CaseFile, CaseFolder, CaseItem, Reported
from torchcases.plugin.tags import check_tags
from torchcases.running.outputs import claim_outputs
from torchcases.util.text import printable


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("torchcases").addoption
    add_build_options(add)
    add_judging_options(add)
    add("--variant", action="append", default=[], metavar="ID", help="of its case, only this one")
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
    tags = set(config.option.tag)
    names = {item.case.name for item in ours if not tags or tags.intersection(item.case.tags)}
    kept = [item for item in ours if item.case.name in names]
    if shard := config.option.shard:
        apis = {item: item.variants[0].api.name for item in kept if item.variants}
        cases = (item.case.name for item in kept if item not in apis)
        share = shard.share_each(cases, apis.values())
        kept = [item for item in kept if apis.get(item, item.case.name) in share]
    if dropped := set(ours) - set(kept):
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
