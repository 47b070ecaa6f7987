"""Which of the many calls that one line makes are kept."""

from __future__ import annotations

import importlib
from typing import Any

from .tensors import PLAIN, is_dense

torch: Any = importlib.import_module("torch")

LATEST = "latest"
_MOST_SIZES = 6
_MOST_ITEMS = 4  # of a list, that tell its form
_GROWTH = 8


def form_of(value: Any) -> Any:
    """What sends a call down another path, but for sizes and numbers. It has few values."""
    kind = type(value)
    if kind in PLAIN:
        layout = value.is_contiguous() if is_dense(value) else str(value.layout)
        return value.dtype, value.dim(), value.requires_grad, layout, value.is_cuda
    if kind is tuple or kind is list:
        return tuple(map(form_of, value[:_MOST_ITEMS]))
    if value is None or kind is bool or kind is str or kind is torch.dtype:
        return value
    return kind


def sizes_of(value: Any) -> Any:
    kind = type(value)
    if kind in PLAIN:
        return (value.shape, value.stride()) if is_dense(value) else None
    if kind is tuple or kind is list:
        return len(value), tuple(map(sizes_of, value[:_MOST_ITEMS]))
    return value if kind is int or kind is float else None


class CallsOfAForm:
    """The calls of one line that have one form."""

    def __init__(self) -> None:
        self.count = 0
        self.seconds = 0.0
        self._sizes: set[Any] = set()
        self._next = 2

    def slot_for(self, arguments: Any) -> str:
        """Where to keep this call, or nothing.

        The first of each size is kept, up to a few. So are the 2nd, 8th, 64th and so on, each in
        place of the one before, since values change as a model trains.
        """
        self.count += 1
        if len(self._sizes) < _MOST_SIZES:
            sizes = sizes_of(arguments)
            if sizes not in self._sizes:
                self._sizes.add(sizes)
                return str(len(self._sizes))
        if self.count < self._next:
            return ""
        self._next = _GROWTH if self._next < _GROWTH else self._next * _GROWTH
        return LATEST
