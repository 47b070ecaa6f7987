"""The public name of each thing in torch that computes."""

from __future__ import annotations

import functools
import importlib
import re
from typing import Any

torch: Any = importlib.import_module("torch")

# As a script spells them. Of two names for one thing, the earlier is used.
_NAMESPACES = (
    *("F", "nn", "nn.init", "nn.utils", "nn.utils.rnn", "nn.utils.parametrizations", "torch"),
    *("torch.linalg", "torch.fft", "torch.special", "torch.sparse", "torch.signal.windows"),
    *("torch.Tensor", "torch.distributions", "torch.optim", "torch.optim.lr_scheduler"),
)
# These give no numbers of their own: they ask, set, read, write, or call the program back.
BOOKKEEPING = re.compile(
    r"_*(is|set|get|has|use|sym|register|from|empty|new_empty|resize|assert|check|zero_grad)(_.*)?"
    r"|save|load|(manual_|initial_)?seed|typename|numel|nelement|element_size|size|n?dim(ension)?"
    r"|stride|(untyped_)?storage.*|data_ptr|item|tolist|numpy|new|backward|retain_grad|detach_?"
    r"|requires_grad_|share_memory_|pin_memory|record_stream|as_subclass|result_type|apply_"
    r"|frombuffer|skip_init|_make_.*|__\w+__"
)
_CONTAINERS = re.compile(r"Module.*|Sequential|Parameter.*|Container|DataParallel|Optimizer")
KINDS = (torch.nn.Module, torch.optim.Optimizer, torch.distributions.Distribution)


def _table() -> dict[int, tuple[str, Any]]:
    """By id. Each entry holds its thing, so that no other can get that id."""
    roots = {"torch": torch, "nn": torch.nn, "F": torch.nn.functional}
    table: dict[int, tuple[str, Any]] = {}
    for space in _NAMESPACES:
        root, *path = space.split(".")
        owner = functools.reduce(lambda each, name: getattr(each, name, None), path, roots[root])
        members = {} if owner is None else dict(vars(owner))
        if owner is torch.Tensor:
            members = {name: getattr(owner, name, None) for name in dir(owner)}
        for name in sorted(members, key=lambda name: (name.startswith("_"), name)):
            if _computes(members[name], name, space):
                table.setdefault(id(members[name]), (f"{space}.{name}", members[name]))
    return table


def _computes(thing: Any, name: str, space: str) -> bool:
    if isinstance(thing, type):
        is_of_a_kind = issubclass(thing, KINDS) or space.endswith("lr_scheduler")
        is_public = name[0] != "_" and thing.__module__.startswith("torch.")
        return is_of_a_kind and is_public and not _CONTAINERS.fullmatch(name)
    home = getattr(thing, "__module__", None) or "torch"
    is_borrowed = home in ("typing", "functools", "copy", "math", "builtins", "warnings")
    is_callback = name in ("compile", "vmap", "cond", "while_loop")
    return callable(thing) and not (is_borrowed or is_callback or BOOKKEEPING.fullmatch(name))


_TABLE = _table()


def public_name(thing: Any) -> str:
    """Nothing if it is not in the table."""
    return _TABLE.get(id(thing), ("",))[0]


def public_base(kind: type) -> Any:
    """The class itself, or the nearest of torch's that it derives from, or None."""
    return next(filter(public_name, kind.__mro__), None)


def is_of_torch(thing: Any) -> bool:
    return str(getattr(thing, "__module__", "")).partition(".")[0] == "torch"


def api_of(name: str) -> str:
    """As reports name it: `optim.SGD` and `Tensor.add`, but `torch.add`."""
    return name[len("torch.") :] if name.startswith("torch.") and name.count(".") > 1 else name
