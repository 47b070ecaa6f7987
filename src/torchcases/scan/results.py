"""What a call of torch's API returns, as far as a trigger could care."""

import re

from torchcases.scan.apis import TENSOR, parameters
from torchcases.scan.values import (
    ARRAY,
    NONE,
    PLAIN,
    UNKNOWN,
    Imported,
    Instance,
    Returned,
    Tensor,
    Use,
    Value,
    dtype_of,
)

BOOL = "torch.bool"
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_DTYPE = re.compile(r"torch\.(bool|bfloat16|(u?int|float|complex)\d+)")
_COMPUTING = {"torch.nn.functional", "torch.linalg", "torch.fft", "torch.special", "torch.sparse"}
_CASTS = {
    "half": "torch.float16",
    "bfloat16": "torch.bfloat16",
    "float": "torch.float32",
    "double": "torch.float64",
    "byte": "torch.uint8",
    "short": "torch.int16",
    "int": "torch.int32",
    "long": "torch.int64",
    "bool": BOOL,
    **dict.fromkeys((*COMPARISONS, "isnan", "isinf", "isfinite"), BOOL),
    **dict.fromkeys(("argmax", "argmin", "argsort", "nonzero", "randperm"), "torch.int64"),
}
_KEEPS_DTYPE = re.compile(
    r"t|transpose|permute|view|reshape|flatten|(un)?squeeze|expand(_as)?|repeat|contiguous|clone"
    r"|detach|cpu|cuda|tri[ul]|requires_grad_|(zeros|ones|empty|full)_like|__getitem__"
)
_FACTORY = re.compile(
    r"(as_)?tensor|from_numpy|arange|(lin|log)space|zeros|ones|empty|full|eye|rand(n|int|perm)?"
    r"|cat|concat|[hv]?stack|where|einsum|cdist|sparse_\w+_tensor|\w*Tensor|Parameter|Variable"
)
_GIVES_NO_TENSOR = re.compile(
    r"item|tolist|size|dim|ndimension|numel|nelement|stride|element_size|data_ptr|is_\w+|equal"
    r"|allclose|backward|register_\w+|get_device"
)


def result_of(use: Use) -> Value:
    namespace, _, name = use.api.rpartition(".")
    if _FACTORY.fullmatch(name):
        return Tensor(_dtype(use, name), use)
    if name[:1].isupper() or name in ("parameters", "weight_norm"):
        return Instance(use.api, use)
    if name == "numpy":
        return ARRAY
    if name == "forward":
        return Tensor("", use) if namespace.startswith("torch.nn.") else UNKNOWN
    takes_a_tensor = parameters().get(use.api, ())[:1] == ("input",)
    if namespace in _COMPUTING or namespace == TENSOR or takes_a_tensor:
        return PLAIN if _GIVES_NO_TENSOR.fullmatch(name) else Tensor(_dtype(use, name), use)
    return Returned(use=use)


def _dtype(use: Use, name: str) -> str:
    given = use.arguments
    named = [use.argument("dtype"), *(given.positional[1:] if name in ("to", "type") else [])]
    for value in named:
        if isinstance(value, Imported) and _DTYPE.fullmatch(value.path):
            return value.path
    if named[0] is not NONE:
        return ""
    if name in _CASTS:
        return _CASTS[name]
    first = dtype_of(given.at(0))
    if name in ("tensor", "as_tensor") or _KEEPS_DTYPE.fullmatch(name):
        return first
    if name == "arange" and set(map(dtype_of, given.positional)) == {"torch.int64"}:
        return first
    return "torch.int64" if name == "sum" and first == BOOL else ""
