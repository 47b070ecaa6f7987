"""Drafting a case's triggers.toml."""

import json

from torchcases.draft.paste import parse
from torchcases.scan.apis import TENSOR, parameters, short_name
from torchcases.scan.statements import Usage, find_uses
from torchcases.scan.values import Literal, Use

_DRAFT_HEAD = """\
# Drafted from repro.py. Keep the calls and the arguments that the bug needs, add the APIs that
# make those calls for you, and add a remedy. Then delete this comment. docs/triggers.md has the
# format. A user-error needs no such file.
"""
DRAFT_MARK = "# Drafted from repro.py."
DRAFT_DOUBT = "the values are like those of the repro"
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
    blocks = list(map(_draft, telling_uses(usage_of(repro))))
    return "\n".join([_DRAFT_HEAD, *blocks]) if blocks else ""


def usage_of(repro: str) -> Usage | None:
    """None if the script cannot be followed."""
    tree = parse(repro)
    try:
        return find_uses(tree.body) if tree else None
    except RecursionError:
        return None


def telling_uses(usage: Usage | None) -> list[Use]:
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
    return "\n".join([*lines, f'depends_on = "{DRAFT_DOUBT}"\n'])


def _is_flag_or_mode(value: object) -> bool:
    return isinstance(value, bool) or (isinstance(value, str) and value.isidentifier())
