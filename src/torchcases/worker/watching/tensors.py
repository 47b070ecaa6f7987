"""What is kept of a tensor for another build."""

from __future__ import annotations

import importlib
import math
from typing import TYPE_CHECKING, Any, Iterator

if TYPE_CHECKING:
    from .log import TensorFacts

torch: Any = importlib.import_module("torch")

PLAIN = (torch.Tensor, torch.nn.Parameter)
_MOST_DIGESTED = 4096  # elements of a tensor


def tensors_in(value: Any, name: str = "result") -> Iterator[tuple[str, Any]]:
    """Each with the expression that gives it."""
    if isinstance(value, torch.Tensor):
        yield name, value
    elif isinstance(value, (tuple, list)):
        for index, item in enumerate(value):
            yield from tensors_in(item, f"{name}[{index}]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from tensors_in(item, f"{name}[{key!r}]")


def is_dense(x: Any) -> bool:
    return bool(x.layout == torch.strided and not getattr(x, "is_nested", False))


def bytes_of(x: Any) -> int:
    if x.is_sparse:
        return bytes_of(x._values()) + bytes_of(x._indices())
    return int(x.numel() * x.element_size()) if is_dense(x) else 0


def digests(value: Any) -> list[float]:
    """A number for each tensor in it, which depends on the size and the order of its values."""
    return [_digest(x) for _, x in tensors_in(value)]


def _digest(x: Any) -> float:
    if type(x) not in PLAIN or not is_dense(x) or x.is_quantized or x.device.type == "meta":
        return 0.0
    gap = x.numel() // _MOST_DIGESTED | 1
    some = x.detach().reshape(-1)[::gap].cpu()
    values = (some.abs() if some.is_complex() else some).double().nan_to_num(0, 0, 0)
    sizes = (values.abs() + values / 2).clamp(max=1e8)  # signs count, and nothing cancels
    return float((sizes * (torch.arange(len(sizes), device="cpu") % 7 + 1)).sum())


def values_of(x: Any) -> Any:
    """A copy that holds nothing else, since saving a view saves all that it is a view of."""
    x = x.detach()
    if not is_dense(x):
        return x.to("cpu", copy=True)
    return torch.empty(x.shape, dtype=x.dtype, device="cpu").copy_(x)


def facts_of(x: Any, values: Any, name: str) -> TensorFacts:
    low, high = _range_of(values) if is_dense(x) and x.numel() else (-1, 1)
    return {
        "name": name,
        "shape": list(x.shape),
        "stride": list(x.stride()) if is_dense(x) else [],
        "dtype": str(x.dtype),
        "device": str(x.device),
        "layout": str(x.layout).partition(".")[2],
        "requires_grad": x.requires_grad,
        "is_parameter": isinstance(x, torch.nn.Parameter),
        "low": low,
        "high": high,
    }


def _range_of(values: Any) -> tuple[float, float]:
    if values.is_complex():
        values = torch.view_as_real(values)
    if not values.is_floating_point():
        return int(values.min()), int(values.max())
    if values.element_size() < 4:
        values = values.float()
    ends = float(values.min()), float(values.max())
    if not all(map(math.isfinite, ends)):
        values = values.nan_to_num(0, 0, 0)
        ends = float(values.min()), float(values.max())
    return float(f"{ends[0]:.1g}"), float(f"{ends[1]:.1g}")


def summary(x: Any) -> str:
    """Such as `float32[8, 3] on cpu`."""
    shape = list(x.shape) if not getattr(x, "is_nested", False) else "[nested]"
    return f"{str(x.dtype).partition('.')[2]}{shape} on {x.device}"
