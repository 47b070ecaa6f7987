"""Values as source text. Each tensor becomes a variable."""

from __future__ import annotations

import enum
import importlib
import math
import re
import sys
from typing import Any, Mapping, Sequence
from weakref import WeakKeyDictionary

from .names import public_name
from .tensors import PLAIN

torch: Any = importlib.import_module("torch")

_USUAL_NAMES = ("x", "y", "z")
_TAKEN = ("result", "expected", "module", "optimizer", "generator", "torch", "nn", "F", "seen")
_MOST_NUMBERS = 16  # a longer list of them is data, and is kept as a tensor is
_BY_REPR = (type(None), bool, int, str, range, torch.dtype, torch.layout, torch.memory_format)
_STAND_INS = {str: "text", bytes: b"text", int: 1, float: 0.5}
# The class and the arguments of each distribution that the program has made.
DISTRIBUTIONS: WeakKeyDictionary[Any, tuple[str, Sequence[Any], Mapping[str, Any]]] = (
    WeakKeyDictionary()
)


class Unspellable(Exception):
    """The text says why."""


class Speller:
    """Spells the parts of one call."""

    def __init__(self) -> None:
        self.tensors: dict[str, Any] = {}
        self.steps: list[str] = []
        self.generators: list[Any] = []
        self.aliases: list[str] = []
        self._names: dict[int, str] = {}
        self._hides_constants = False

    def arguments(self, given: Sequence[Any], named: Mapping[str, Any]) -> list[str]:
        spelt = [self.value(each) for each in given]
        return spelt + [f"{name}={self.value(each, name)}" for name, each in named.items()]

    def call(self, name: str, given: Sequence[Any], named: Mapping[str, Any]) -> str:
        text = f"{name}({', '.join(self.arguments(given, named))})"
        if isinstance(named.get("out"), torch.Tensor):  # a call may give it other memory
            self.steps.append(f"memory_of_out = {self.tensor(named['out'])}.detach()")
            self.aliases.append("memory_of_out")
        return text

    def call_on_data(self, name: str, data: Any) -> str:
        """Its texts and numbers are the user's, so others of their types stand in."""
        self._hides_constants = True
        return self.call(name, [data], {})

    def tensor(self, x: Any, hint: str = "") -> str:
        """One tensor has one name, since attention takes another path for `q is k`."""
        if type(x) not in PLAIN:
            raise Unspellable(f"it takes a {type(x).__name__}, which is a subclass of Tensor")
        if x.is_quantized or getattr(x, "is_nested", False) or x.is_mkldnn:
            raise Unspellable("it takes a quantized, nested or oneDNN tensor")
        if id(x) not in self._names:
            hint = re.sub(r"\W|^(?=\d)", "_", hint)
            names = (hint,) if hint else _USUAL_NAMES
            free = (each for each in names if each not in self.tensors and each not in _TAKEN)
            name = self._names[id(x)] = next(free, f"{hint or 'x'}{len(self.tensors)}")
            self.tensors[name] = x
        return self._names[id(x)]

    def data(self, numbers: Any, hint: str = "") -> str:
        """A list or an array of numbers. They are the user's, so no script may show them."""
        try:
            return self.tensor(torch.from_numpy(sys.modules["numpy"].array(numbers)), hint)
        except (TypeError, ValueError):
            raise Unspellable("it takes data that is not a block of numbers") from None

    def value(self, value: Any, hint: str = "") -> str:
        kind = type(value)
        if isinstance(value, torch.Tensor):
            return self.tensor(value, hint)
        if self._hides_constants and kind in _STAND_INS:
            return repr(_STAND_INS[kind])
        if kind in _BY_REPR or kind is complex:
            return repr(value)
        if kind is float:
            return repr(value) if math.isfinite(value) else f"float('{value}')"
        if value is Ellipsis:
            return "..."
        if kind is torch.device:
            return repr(str(value))
        if kind is slice:
            return self.call("slice", (value.start, value.stop, value.step), {})
        if isinstance(value, (tuple, list)):
            return self._sequence(value, hint)
        if isinstance(value, dict):
            items = (f"{key!r}: {self.value(item)}" for key, item in value.items())
            return "{" + ", ".join(items) + "}"
        if kind.__module__ == "numpy":
            return f"{self.data(value, hint)}.numpy()" if value.ndim else self.value(value.item())
        if kind is torch.Generator:
            return self._generator(value)
        if value in (bool, int, float) or public_name(value):
            return public_name(value) or str(value.__name__)
        if isinstance(value, enum.Enum) and isinstance(value, (str, int)):
            return self.value(value.value)
        return self.other(value)

    def other(self, value: Any) -> str:
        if isinstance(value, torch.distributions.Distribution) and value in DISTRIBUTIONS:
            return self.call(*DISTRIBUTIONS[value])
        raise Unspellable(f"it takes a {type(value).__name__}, which cannot be written down")

    def index(self, index: Any) -> str:
        """As it stands between square brackets."""
        if type(index) is tuple and len(index) > 1:
            return ", ".join(self.value(e) if type(e) is tuple else self.index(e) for e in index)
        if type(index) is not slice:
            return self.value(index)
        parts = (index.start, index.stop, *([] if index.step is None else [index.step]))
        return ":".join("" if each is None else self.value(each) for each in parts)

    def _sequence(self, items: Any, hint: str) -> str:
        kind = type(items)
        if kind is torch.nn.utils.rnn.PackedSequence:
            return self.call("nn.utils.rnn.PackedSequence", items, {})
        if _count_of_numbers(items) > _MOST_NUMBERS:
            return f"{self.data(items, hint)}.tolist()"
        text = ", ".join(self.value(each, hint) for each in items)
        if isinstance(items, list):
            return f"[{text}]"
        if kind is torch.Size:
            return f"torch.Size([{text}])"
        return f"({text}{',' if len(items) == 1 else ''})"

    def _generator(self, generator: Any) -> str:
        if not self.generators:
            self.generators.append(generator)
            made = f"torch.Generator({str(generator.device)!r})"
            self.steps.append(f"generator = {made}.manual_seed(0)")
        return "generator"


def _count_of_numbers(items: Any) -> int:
    """Going by the first item at each level."""
    if isinstance(items, (tuple, list)):
        return len(items) and len(items) * _count_of_numbers(items[0])
    return int(isinstance(items, (int, float)))
