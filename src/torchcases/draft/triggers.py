"""Drafting a case's triggers.toml, and what `lint` finds in one."""

import json
from collections.abc import Iterator

from torchcases.draft.paste import parse
from torchcases.errors import FileError, suggest
from torchcases.model.case import Case
from torchcases.model.table import find_line
from torchcases.scan.apis import TENSOR, is_torch, parameters, short_name
from torchcases.scan.matching import TriggerMatcher
from torchcases.scan.statements import Usage, find_uses
from torchcases.scan.triggers import FILE, Trigger, read_triggers
from torchcases.scan.values import Literal, Use
from torchcases.util.text import shorten
from torchcases.variants.load import has_variants

_DRAFT_HEAD = """\
# Drafted from repro.py. Keep the calls and the arguments that the bug needs, and add the APIs that
# make those calls for you. docs/scan.md has the format. A user-error needs no such file.
"""
# Nearly every repro makes, moves and compares tensors, whatever its bug.
_SCAFFOLDING = frozenset(
    """tensor as_tensor from_numpy zeros ones empty full eye arange rand randn randint zeros_like
    ones_like full_like randn_like manual_seed device to cpu cuda float double detach clone numpy
    item tolist requires_grad_ backward allclose equal isclose all any abs forward no_grad
    Parameter Module constant_ add sub mul eq ne lt le gt ge""".split()  # noqa: SIM905
)
_SET_BY_THE_SCRIPT = ("device", "requires_grad")


def draft_triggers(repro: str) -> str:
    """The text of a triggers.toml that matches `repro`; nothing if it makes no call of torch's."""
    blocks = list(map(_draft, _telling_uses(_usage(repro))))
    return "\n".join([_DRAFT_HEAD, *blocks]) if blocks else ""


def _usage(repro: str) -> Usage | None:
    """None if the script cannot be followed."""
    tree = parse(repro)
    try:
        return find_uses(tree.body) if tree else None
    except RecursionError:
        return None


def _telling_uses(usage: Usage | None) -> list[Use]:
    """The first use of each API that the bug may be in."""
    uses = [use for use in usage.uses if use.api in parameters()] if usage else []
    telling = [use for use in uses if use.api.rpartition(".")[2] not in _SCAFFOLDING]
    # A script sums its result for backward or for its check, unless the sum is all that it does.
    chosen = [use for use in telling if use.api != f"{TENSOR}.sum"] or telling or uses
    firsts = {use.api: use for use in reversed(chosen)}
    return sorted(firsts.values(), key=lambda use: use.line)


def _draft(use: Use) -> str:
    """Flags and modes are kept. A number or a path is seldom the only one that shows a bug."""
    demands = [
        f"{name} == {value.value!r}"
        for name in parameters()[use.api]
        if name not in ("*", *_SET_BY_THE_SCRIPT)
        if isinstance(value := use.argument(name), Literal) and _is_flag_or_mode(value.value)
    ]
    lines = ["[[trigger]]", f'api = "{short_name(use.api)}"']
    if demands:
        lines.append(f"when = {json.dumps(' and '.join(demands), ensure_ascii=False)}")
    return "\n".join([*lines, 'depends_on = "the values are like those of the repro"\n'])


def _is_flag_or_mode(value: object) -> bool:
    return isinstance(value, bool) or (isinstance(value, str) and value.isidentifier())


def lint_triggers(case: Case) -> Iterator[FileError]:
    """A case need not have triggers."""
    path = case.path / FILE
    try:
        triggers = read_triggers(case.path)
    except FileError as error:
        yield error
        return
    if triggers is None:
        return
    for trigger in triggers.calls:
        for key, problem in _misspellings(trigger):
            table = trigger.table
            line = find_line(table.text, key, table.section) if table else None
            yield FileError(path, problem, line)
    if has_variants(case):
        if triggers.calls:
            yield FileError(path, "the variants bring the APIs here. Use [[variants]] alone.", 1)
    elif usage := _usage(case.source("repro")):
        pairs = [(case, trigger) for trigger in triggers.calls]
        if not any(
            list(TriggerMatcher(pairs, device).matches(usage)) for device in triggers.devices
        ):
            problem = "no trigger matches repro.py, so scan would miss it. Correct api or when."
            if calls := [short_name(use.api) for use in _telling_uses(usage)]:
                problem += f" The repro calls {shorten(', '.join(calls), 200)}."
            yield FileError(path, problem, 1)


def _misspellings(trigger: Trigger) -> Iterator[tuple[str, str]]:
    """Only what is close to a known name is doubted, since other releases have other APIs."""
    known = parameters()
    for api in trigger.apis:
        namespace, _, name = api.rpartition(".")
        if is_torch(api) and api not in known and not name.startswith("_"):
            names = [each for each in known if each.rpartition(".")[0] == namespace]
            same = [each for each in names if suggest(name, [each.rpartition(".")[2].lower()])]
            if same:
                remedy = suggest(short_name(api), map(short_name, same))
                yield "api", f"torch has no {short_name(api)}.{remedy}"
    if all(known.get(api) for api in trigger.apis):
        names = sorted({name for api in trigger.apis for name in known[api]})
        for condition in trigger.conditions:
            for name in sorted(condition.arguments.difference(names)):
                if remedy := suggest(name, names):
                    yield "when", f"no API of this trigger takes {name!r}.{remedy}"
