"""The APIs that a case is about, and the others that its repro calls."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from torchcases.model.case import Case
from torchcases.scan.apis import TENSOR, full_name, is_torch, short_name
from torchcases.scan.sources import read_source
from torchcases.scan.statements import find_uses
from torchcases.scan.triggers import Trigger, read_triggers
from torchcases.util.files import read_script

# A method such as nn.GRU.forward is shown with its class.
_CLASS = re.compile(r"[\w.]+?\.[A-Z]\w*")
# Each changes how other calls run, so a script that uses one is about it too.
_CONTEXTS = (
    *("torch.compile", "torch.export.export", "torch.jit.script", "torch.jit.trace"),
    *("torch.autocast", "torch.inference_mode", "torch.func.vmap"),
    *("torch.utils.checkpoint.checkpoint", "nn.DataParallel"),
    "nn.parallel.DistributedDataParallel",
)
# Scripts make their data and read their results with these.
_SCAFFOLDING = re.compile(
    r"torch\.(tensor|from_numpy|eye|arange|allclose|(ones|zeros|full|randn?)(_like)?)"
    r"|Tensor\.(to|cpu|float|clone|item|tolist|sum|mean|size|add|sub|mul|div|eq|gt|__getitem__)"
    r"|nn\.(Module|Sequential)"
)


@dataclass(frozen=True)
class CaseApis:
    about: tuple[str, ...] = ()
    called: tuple[str, ...] = ()
    remedy: str = ""
    triggers: tuple[Trigger, ...] = ()

    def conditions(self, api: str = "") -> list[str]:
        """In words. The problem shows in that API, or in any, only if one of them holds."""
        own = [each for each in self.triggers if api in _pages(each.apis)]
        texts = list(dict.fromkeys(each.depends_on for each in own or self.triggers))
        # Each speaks of its own trigger's call, so several would be a riddle anywhere else.
        return texts if all(texts) and (own or len(texts) == 1) else []


def apis_of(case: Case) -> CaseApis:
    """Its `apis` and its triggers say what it is about. Without either, its scripts do.

    Raises FileError.
    """
    triggers = read_triggers(case.path)
    remedy, calls = (triggers.remedy, triggers.calls) if triggers else ("", ())
    if case.has_variants:
        return CaseApis(remedy=remedy)
    uses = find_uses(read_source(case.script("repro")).statements).uses
    used = _pages(use.api for use in uses)
    about = [short_name(full_name(api)) for api in case.apis]
    about += _pages(api for trigger in calls for api in trigger.apis)
    if not about:
        lines = _lines_at_fault(case)
        at_fault = _pages(use.api for use in uses if use.line in lines)
        about += [api for api in at_fault if not _SCAFFOLDING.fullmatch(api)] or at_fault or used
    about += (api for api in used if api in _CONTEXTS or _is_named(api, case.title))
    called = tuple(api for api in used if api not in about and not _SCAFFOLDING.fullmatch(api))
    return CaseApis(tuple(dict.fromkeys(about)), called, remedy, calls)


def _is_named(api: str, title: str) -> bool:
    """By a name that is no plain word, such as clip_grad_norm_ or BatchNorm for nn.BatchNorm1d."""
    name = re.sub(r"[123]d$", "", api.rpartition(".")[2])
    return bool(re.search(r".[_A-Z]", name) and re.search(rf"\b{name}([123]d)?\b", title))


def _lines_at_fault(case: Case) -> set[int]:
    """Those that fail, or that the fix changes."""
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
