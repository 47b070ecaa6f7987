"""Write torch's public routines, as the catalogue names them. It runs as a script does."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import json
import os
from typing import Any

_MODULES = {
    "torch": "torch",
    "F": "torch.nn.functional",
    "nn.utils": "torch.nn.utils",
    "linalg": "torch.linalg",
    "fft": "torch.fft",
    "special": "torch.special",
}
_CLASSES = {
    "nn": "torch.nn",
    "optim": "torch.optim",
    "optim.lr_scheduler": "torch.optim.lr_scheduler",
}
# These have no entries, and only a hunt reaches them.
NAMESPACES = (
    *("nn.init", "nn.attention", "nn.utils.rnn", "nn.utils.prune", "nn.utils.parametrize"),
    *("nn.utils.parametrizations", "distributions", "func", "autograd", "autograd.functional"),
    *("autograd.forward_ad", "autograd.graph", "amp", "optim.swa_utils", "utils.data"),
    *("utils.checkpoint", "sparse", "nested", "masked", "signal.windows", "testing", "export"),
    "compiler",
)


def public(prefix: str, holder: Any, is_wanted: Any) -> list[str]:
    names = (name for name in dir(holder) if not name.startswith("_"))
    return [f"{prefix}.{name}" for name in names if is_wanted(getattr(holder, name, None))]


def routines() -> list[str]:
    found = public("Tensor", importlib.import_module("torch").Tensor, inspect.isroutine)
    for prefix, module in {**_MODULES, **_CLASSES}.items():
        try:
            holder = importlib.import_module(module)
        except ImportError:
            continue

        def is_own_class(thing: Any, module: str = module) -> bool:
            return inspect.isclass(thing) and thing.__module__.startswith(module)

        found += public(prefix, holder, is_own_class if prefix in _CLASSES else inspect.isroutine)
    return found


def namespace_members() -> list[str]:
    found = []
    for prefix in NAMESPACES:
        with contextlib.suppress(ImportError):
            holder = importlib.import_module(f"torch.{prefix}")
            for name in getattr(holder, "__all__", dir(holder)):
                thing = getattr(holder, name, None)
                is_own = str(getattr(thing, "__module__", "")).startswith("torch")
                if callable(thing) and is_own and not name.startswith("_"):
                    found.append(f"{prefix}.{name}")
    return found


if __name__ == "__main__":
    with open(os.environ["TORCHCASES_ROUTINES"], "w") as file:
        json.dump([routines(), namespace_members()], file)
