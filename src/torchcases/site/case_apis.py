"""The APIs that a case is about, and the others that its repro calls."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from torchcases.model.case import Case
from torchcases.scan.apis import TENSOR, is_torch, short_name
from torchcases.scan.sources import read_source
from torchcases.scan.statements import find_uses
from torchcases.scan.triggers import read_triggers
from torchcases.util.files import read_script

# A method such as nn.GRU.forward is shown with its class.
_CLASS = re.compile(r"[\w.]+?\.[A-Z]\w*")


@dataclass(frozen=True)
class CaseApis:
    about: tuple[str, ...] = ()
    called: tuple[str, ...] = ()
    remedy: str = ""


def apis_of(case: Case) -> CaseApis:
    """Its triggers say what it is about. Without any, the lines that fail or that the fix changes.

    Raises FileError.
    """
    triggers = read_triggers(case.path)
    uses = find_uses(read_source(case.script("repro")).statements).uses
    about = _pages(api for trigger in triggers.calls for api in trigger.apis) if triggers else ()
    if not triggers:
        lines = _lines_at_fault(case)
        about = _pages(use.api for use in uses if use.line in lines)
    called = tuple(api for api in _pages(use.api for use in uses) if api not in about)
    return CaseApis(about, called, triggers.remedy if triggers else "")


def _lines_at_fault(case: Case) -> set[int]:
    failing = {entry.at for entries in case.timelines.values() for entry in entries if entry.at}
    kept = set() if case.is_guard else set(read_script(case.script("fixed")).split("\n"))
    lines = enumerate(read_script(case.script("repro")).split("\n"), 1)
    return {n for n, line in lines if line not in kept or any(at in line for at in failing)}


def _pages(apis: Iterable[str]) -> tuple[str, ...]:
    """As the catalogue spells them. A name such as `*.step` belongs to no one API, and has none."""
    paths = (api.removeprefix("class ") for api in apis)
    # On a disk that ignores case, the page of torch.Tensor would be that of torch.tensor.
    pages = (_page(path) for path in paths if is_torch(path) and path != TENSOR)
    return tuple(dict.fromkeys(pages))


def _page(path: str) -> str:
    owner = None if path.startswith(f"{TENSOR}.") else _CLASS.match(path)
    return short_name(owner[0] if owner else path)
