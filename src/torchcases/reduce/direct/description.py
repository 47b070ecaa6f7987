"""A call to write out: its tensors, its expression, and what it should do.

It says nothing of where the call came from, so anything that finds a failing call can make one.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Number = float | complex
FLOAT = "torch.float32"
_LITERAL = 16  # more values than this read better as the expression that made them


class Unwritable(Exception):
    """This call has no short script. The text says why."""


@dataclass(frozen=True, kw_only=True)
class Operand:
    """A tensor, by its `values` or by the `source` that makes them."""

    name: str = ""  # a variable, or an attribute of a layer
    shape: tuple[int, ...]
    dtype: str = FLOAT  # empty for a Python number
    values: tuple[Number, ...] = ()  # row by row, or only one if all are the same
    source: str = ""  # such as `torch.linspace(0, 1, 500)`; in int64 for that dtype, else float32
    exceptions: tuple[tuple[int, float], ...] = ()  # the positions that differ from `source`
    layout: str = "contiguous"  # a factor of the catalogue, `sparse_coo` or `sparse_csr`
    requires_grad: bool = False
    is_parameter: bool = False

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def noted_operand(noted: Mapping[str, Any], name: str = "") -> Operand:
    """From what a worker noted of a tensor."""
    values = (complex(*v) if isinstance(v, list) else v for v in noted["values"])
    has_source = "source" in noted and math.prod(noted["shape"]) > _LITERAL
    return Operand(
        name=name,
        shape=tuple(noted["shape"]),
        dtype=noted["dtype"],
        values=tuple(values),
        source=noted["source"] if has_source else "",
        exceptions=tuple(map(tuple, noted["exceptions"])) if has_source else (),
        layout=noted.get("layout", "contiguous"),
        requires_grad=noted.get("requires_grad", False),
    )


@dataclass(frozen=True)
class Returns:
    """It should neither raise nor crash."""

    instead: str = ""  # what it does, in words


@dataclass(frozen=True)
class Quiet:
    """It should not warn."""

    about: str = ""  # only a warning with this text counts


@dataclass(frozen=True)
class Raises:
    """It should raise."""

    with_backward: bool  # if not, the call itself should


@dataclass(frozen=True)
class Shown:
    """Nothing is expected of it, so the script prints it."""

    got: str  # an expression


@dataclass(frozen=True)
class Equal:
    got: str  # an expression
    expected: str  # likewise


@dataclass(frozen=True)
class Close:
    got: str  # an expression
    expected: Operand
    tolerance: float  # absolute
    by_control: bool = False  # the script gets `expected` from the call in contiguous float64


@dataclass(frozen=True)
class Memory:
    got: str  # an expression
    operand: str
    is_shared: bool


Expectation = Returns | Quiet | Raises | Shown | Equal | Close | Memory
ANY_DEVICE = "device"  # in place of a device's name: the variable that has the script's argument
RESULT = "result"  # the variable that holds what the call returns


def device_code(device: str) -> str:
    return device if device == ANY_DEVICE else repr(device)


@dataclass(frozen=True, kw_only=True)
class WrittenCall:
    operands: tuple[Operand, ...]
    expression: str
    expectation: Expectation
    steps: tuple[str | Operand, ...] = ()  # after the operands: statements, and a layer's tensors
    definitions: str = ""  # imports and functions that it needs, besides torch, nn and F
    context: str = ""  # such as `torch.no_grad()`
    # Each output that backward starts from, and its gradient. With None, it starts from the sum.
    backward: tuple[tuple[str, Operand | None], ...] = ()
    afterwards: str = ""  # a statement in place of that
    device: str = "cpu"
    threads: int = 1
    remark: str = ""  # a comment at the top
