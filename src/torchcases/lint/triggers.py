"""What `lint` finds in a case's triggers.toml."""

from collections.abc import Iterator
from pathlib import Path

from torchcases.draft.triggers import DRAFT_DOUBT, DRAFT_MARK, telling_uses, usage_of
from torchcases.errors import FileError, suggest
from torchcases.model.case import TRIGGERS_FILE, Case
from torchcases.model.table import find_line
from torchcases.scan.apis import is_torch, parameters, short_name
from torchcases.scan.triggers import Trigger, TriggerMatcher, Triggers, read_triggers
from torchcases.util.files import read_text
from torchcases.util.text import shorten


def lint_triggers(case: Case) -> Iterator[FileError]:
    """A case need not have triggers."""
    path = case.path / TRIGGERS_FILE
    try:
        triggers = read_triggers(case.path)
    except FileError as error:
        yield error
        return
    if triggers is None:
        return
    yield from _left_of_the_draft(path, triggers)
    for trigger in triggers.calls:
        for key, problem in _misspellings(trigger):
            table = trigger.table
            line = find_line(table.text, key, table.section) if table else None
            yield FileError(path, problem, line)
    if case.has_variants:
        if triggers.calls:
            yield FileError(path, "the variants bring the APIs here. Use [[variants]] alone.", 1)
    elif usage := usage_of(case.source("repro")):
        pairs = [(case, trigger) for trigger in triggers.calls]
        if not any(
            list(TriggerMatcher(pairs, device).matches(usage)) for device in triggers.devices
        ):
            problem = "no trigger matches repro.py, so scan would miss it. Correct api or when."
            if calls := [short_name(use.api) for use in telling_uses(usage)]:
                problem += f" The repro calls {shorten(', '.join(calls), 200)}."
            yield FileError(path, problem, 1)


def _left_of_the_draft(path: Path, triggers: Triggers) -> Iterator[FileError]:
    """A draft names every call of the repro, so `scan` would report the bug for harmless code."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.startswith(DRAFT_MARK):
            problem = "this is still the draft. Do what its comment says, and delete the comment."
            yield FileError(path, problem, number)
            return
    for trigger in triggers.calls:
        if trigger.depends_on == DRAFT_DOUBT and (table := trigger.table):
            problem = (
                "depends_on is still the draft's. Say what the bug needs besides the call, or "
                "delete the line. Delete the trigger if the bug is not in that call."
            )
            yield FileError(path, problem, find_line(table.text, "depends_on", table.section))


def _misspellings(trigger: Trigger) -> Iterator[tuple[str, str]]:
    """Only what is close to a known name is doubted, since other releases have other APIs."""
    known = parameters()
    for api in trigger.apis:
        namespace, _, name = api.rpartition(".")
        if is_torch(api) and api not in known and not name.startswith("_"):
            names = [each for each in known if each.rpartition(".")[0] == namespace]
            same = [each for each in names if suggest(name, [each.rpartition(".")[2]])]
            if same:
                remedy = suggest(short_name(api), map(short_name, same))
                yield "api", f"torch has no {short_name(api)}.{remedy}"
    if all(known.get(api) for api in trigger.apis):
        names = sorted({name for api in trigger.apis for name in known[api]})
        for condition in trigger.conditions:
            for name in sorted(condition.arguments.difference(names)):
                if remedy := suggest(name, names):
                    yield "when", f"no API of this trigger takes {name!r}.{remedy}"
