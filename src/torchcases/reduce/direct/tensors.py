"""The statements that make a tensor, with its dtype and its layout in plain sight."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

from torchcases.reduce.direct.description import FLOAT, Number, Operand, Unwritable, device_code

_IMPLIED = (FLOAT, "torch.int64", "torch.bool", "torch.complex64", "")  # by a literal
_SPARSE = {"sparse_coo": ".to_sparse()", "sparse_csr": ".to_sparse_csr()"}
_BITS = {"torch.bfloat16": 8, "torch.float16": 11, FLOAT: 24}
_FEW = 2  # equal values that read better one by one


def statements(operand: Operand, device: str) -> list[str]:
    """An expanded operand that needs a gradient is left as one row. See `as_argument`."""
    name, is_finished = operand.name, not (operand.source and operand.exceptions)
    wants_gradient = operand.requires_grad and not operand.is_parameter
    lines: list[str] = []
    if operand.source and len(operand.values) != 1:
        text = operand.source + _conversion(operand, device)
        if not is_finished:
            variable = name.rpartition(".")[2]
            lines.append(f"{variable} = {text}")
            for at, value in operand.exceptions:
                lines.append(f"{variable}[{index_text(at, operand.shape)}] = {_number(value)}")
            text = variable
        text += _rearranged(operand)
    else:
        stored, view = _stored(operand)
        text = literal(stored, device, requires_grad=wants_gradient and not view) + view
        wants_gradient &= bool(view)
    if wants_gradient:
        text += ".requires_grad_()"
    if operand.is_parameter:
        is_frozen = not operand.requires_grad and not _is_continuous(operand.dtype)
        text = f"nn.Parameter({text}{', requires_grad=False' if is_frozen else ''})"
    return lines if text == name else [*lines, f"{name} = {text}"]


def as_argument(operand: Operand) -> str:
    return operand.name + (_expansion(operand) if _is_one_row(operand) else "")


def literal(operand: Operand, device: str, *, requires_grad: bool = False) -> str:
    """A contiguous tensor of its values."""
    shape, values = operand.shape, operand.values
    sizes = ", ".join(map(str, shape))
    implied: tuple[str, ...] = (FLOAT,)
    if not operand.size:
        start = f"torch.zeros({sizes}"
    elif not values:
        raise Unwritable(f"{operand.name or 'a tensor'} has too many values to write out")
    elif len(values) > 1 or (operand.size <= _FEW and not (shape and values[0] in (0, 1))):
        texts = [_number(value, operand.dtype) for value in _every(operand)]
        start, implied = f"torch.tensor({_nested(texts, shape)}", _IMPLIED
    elif values[0] in (0, 1):
        start = f"torch.{'ones' if values[0] else 'zeros'}({sizes}"
    else:
        start = f"torch.full({shape}, {_number(values[0], operand.dtype)}"
    options = [] if operand.dtype in (*implied, "") else [f"dtype={operand.dtype}"]
    if device != "cpu":
        options.append(f"device={device_code(device)}")
    if requires_grad:
        options.append("requires_grad=True")
    return f"{', '.join([start, *options])})"


def position(at: int, shape: Sequence[int]) -> tuple[int, ...]:
    """Of the element that comes at that place, row by row."""
    return tuple(at // math.prod(shape[dim + 1 :]) % size for dim, size in enumerate(shape))


def index_text(at: int, shape: Sequence[int]) -> str:
    return ", ".join(map(str, position(at, shape))) or "()"


def _is_continuous(dtype: str) -> bool:
    return "float" in dtype or "complex" in dtype


def _every(operand: Operand) -> tuple[Number, ...]:
    return operand.values * operand.size if len(operand.values) == 1 else operand.values


def _is_one_row(operand: Operand) -> bool:
    return operand.layout == "expanded" and bool(operand.shape) and operand.requires_grad


def _expansion(operand: Operand) -> str:
    return f".expand({', '.join(map(str, operand.shape))})"


def _conversion(operand: Operand, device: str) -> str:
    has_dtype = operand.dtype in (FLOAT, "torch.int64")
    targets = [] if device == "cpu" else [device_code(device)]
    targets += [] if has_dtype else [operand.dtype]
    return f".to({', '.join(targets)})" if targets else ""


def _order(operand: Operand) -> list[int]:
    """Its dimensions as they lie in memory, the outermost first."""
    order = list(range(len(operand.shape)))
    if operand.layout == "transposed" and order[1:]:
        return [*order[:-2], order[-1], order[-2]]
    if operand.layout == "ends_transposed" and order[1:]:
        return [order[-1], *order[1:-1], 0]
    if operand.layout == "channels_last" and order[2:]:
        return [0, *order[2:], 1]
    if operand.layout in ("contiguous", "transposed", "ends_transposed", "channels_last"):
        return order
    raise Unwritable(f"the layout {operand.layout} has no spelling")


def _permutation(order: Sequence[int]) -> str:
    moved = [dim for dim, source in enumerate(order) if dim != source]
    if not moved:
        return ""
    if len(moved) > 2:
        return f".permute({', '.join(map(str, order))})"
    return ".t()" if len(order) == 2 else f".transpose({moved[0]}, {moved[1]})"


def _inverse(order: Sequence[int]) -> list[int]:
    return [order.index(dim) for dim in range(len(order))]


def _rearranged(operand: Operand) -> str:
    """What gives a contiguous tensor that layout, and keeps its values."""
    if operand.layout in _SPARSE:
        return _SPARSE[operand.layout]
    if operand.layout == "sliced":
        return ".repeat_interleave(2, -1)[..., 1::2]"
    if operand.layout == "expanded":
        return "[:1]" if _is_one_row(operand) else f"[:1]{_expansion(operand)}"
    order = _order(operand)
    there = _permutation(order)
    return f"{there}.contiguous(){_permutation(_inverse(order))}" if there else ""


def _stored(operand: Operand) -> tuple[Operand, str]:
    """The contiguous tensor that lies in memory, and the view that makes the operand of it."""
    shape, values = operand.shape, operand.values
    is_uniform = len(values) <= 1
    if operand.layout in _SPARSE:
        return operand, _SPARSE[operand.layout]
    if operand.layout == "sliced":
        doubled = tuple(each for value in _every(operand) for each in (1, value))
        wide = (*shape[:-1], 2 * shape[-1]) if shape else (2,)
        stored = replace(operand, shape=wide, values=values if values == (1,) else doubled)
        return stored, "[..., 1::2]" if shape else "[1]"
    if operand.layout == "expanded":
        if not shape:
            return operand, ""
        row = replace(operand, shape=(1, *shape[1:]), values=values[: math.prod(shape[1:])])
        return row, "" if _is_one_row(operand) else _expansion(operand)
    order = _order(operand)
    if not is_uniform:
        steps = [[i * math.prod(shape[dim + 1 :]) for i in range(shape[dim])] for dim in order]
        values = tuple(values[sum(offsets)] for offsets in itertools.product(*steps))
    stored = replace(operand, shape=tuple(shape[dim] for dim in order), values=values)
    return stored, _permutation(_inverse(order))


def _nested(texts: Sequence[str], shape: Sequence[int]) -> str:
    if not shape:
        return texts[0]
    step = len(texts) // shape[0]
    rows = (_nested(texts[at : at + step], shape[1:]) for at in range(0, len(texts), step))
    return f"[{', '.join(rows)}]"


def _number(value: Number, dtype: str = FLOAT) -> str:
    if "complex" in dtype:
        of_parts = FLOAT if dtype == "torch.complex64" else "torch.float64"
        real, imag = _number(value.real, of_parts), _number(value.imag, of_parts)
        if not math.isfinite(abs(value)):
            return f"complex({real}, {imag})"
        return f"{real} {'-' if value.imag < 0 else '+'} {imag.lstrip('-')}j"
    if dtype == "torch.bool":
        return repr(bool(value))
    if "int" in dtype:
        return repr(int(value.real))
    if not math.isfinite(value.real):
        return f"float('{value.real}')"
    return repr(_shortest(float(value.real), _BITS.get(dtype, 53)))


def _shortest(value: float, bits: int) -> float:
    """The number of fewest digits that a dtype of that precision rounds as it does `value`."""
    shorter = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    finite = filter(math.isfinite, shorter)
    return next(each for each in finite if _held(each, bits) == _held(value, bits))


def _held(value: float, bits: int) -> tuple[int, int]:
    mantissa, exponent = math.frexp(value)
    return round(mantissa * 2**bits), exponent
