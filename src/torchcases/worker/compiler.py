"""Importing this compiles one small function, so that no fork pays for the first compilation."""

import contextlib
import importlib
from typing import Any

torch: Any = importlib.import_module("torch")
importlib.import_module("numpy.random")


class _Sine(torch.nn.Module):  # type: ignore[misc]
    def forward(self, x: Any) -> Any:
        return x.sin()


# A build that cannot do it meets the same error again in the draws that compile.
with contextlib.suppress(Exception):
    torch.compile(_Sine(), backend="aot_eager", dynamic=True)(torch.ones(2))
    torch.export.export(_Sine(), (torch.ones(2),)).module()(torch.ones(2))
    # Compiling a backward imports this. A real one would start threads that a fork cannot use.
    importlib.import_module("torch._inductor.pattern_matcher")
