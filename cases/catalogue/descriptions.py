"""What a call did, in a form that another build can read, and how two such descriptions differ.

A description maps an expression, such as `result[0]` or `x.grad`, to its facts and its numbers.
"""

import numpy as np
import torch

from catalogue.calls import is_complex, numbers, shares_memory, tensor
from catalogue.values import largest

# How far two results may differ by rounding, as a share of the largest.
TOLERANCES = {
    "torch.float64": 1e-7,
    "torch.complex128": 1e-7,
    "torch.float32": 1e-3,
    "torch.complex64": 1e-3,
    "torch.float16": 2e-2,
    "torch.complex32": 2e-2,
    "torch.bfloat16": 1e-1,
}
MEMORY_FACTS = ("shared", "stride", "storage")


def members(value, name):
    """The value and all that it holds, each with the expression that gives it."""
    yield name, value
    if isinstance(value, (tuple, list)):
        for index, item in enumerate(value):
            yield from members(item, f"{name}[{index}]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from members(item, f"{name}[{key!r}]")
    elif getattr(value, "is_nested", False):
        yield from members(value.unbind(), f"{name}.unbind()")


def stored_bytes(x):
    if hasattr(x, "untyped_storage"):
        return x.untyped_storage().nbytes()
    return x.storage().size() * x.element_size()


def packed(x):
    """Its numbers as the name of a numpy dtype and bytes, since numpy's pickles differ."""
    if not torch.is_tensor(x):
        return "complex128" if is_complex(x) else "float64", numbers(x).tobytes()
    if x.device.type == "meta":
        return None
    if x.is_quantized:
        x = x.dequantize()
    if x.dtype == torch.float32 and x.layout == torch.strided:  # most are, so this is kept short
        return "float32", x.detach().to("cpu", copy=True).numpy().tobytes()
    if x.is_floating_point() or is_complex(x):
        return "float64" if x.is_floating_point() else "complex128", numbers(x).tobytes()
    return "int64", (
        x if x.layout == torch.strided else x.to_dense()
    ).cpu().long().numpy().tobytes()


def facts_and_numbers(x):
    facts = {"type": type(x).__name__}
    if isinstance(x, (tuple, list, dict)):
        return dict(facts, length=len(x)), None
    if isinstance(x, (float, complex, np.ndarray, np.floating)):
        return dict(facts, shape=np.shape(x)), packed(x)
    if isinstance(x, (int, np.integer, np.bool_)) and abs(int(x)) < 2**63:
        return dict(facts, shape=()), ("int64", np.int64(x).tobytes())
    if isinstance(x, (int, str, torch.dtype, torch.device, torch.layout)):
        return dict(facts, text=str(x)), None
    if not torch.is_tensor(x) or getattr(x, "is_nested", False):
        return facts, None
    facts.update(dtype=str(x.dtype), shape=tuple(x.shape), layout=str(x.layout))
    return dict(facts, device=x.device.type, requires_grad=x.requires_grad), packed(x)


def description(result, inputs):
    """Of the result, and of `inputs` after the call."""
    seen = {}
    for name, x in members(result, "result"):
        facts, values = seen[name] = facts_and_numbers(x)
        if values and values[1] and facts.get("layout") == "torch.strided":
            facts["shared"] = [each for each in inputs if shares_memory(x, inputs[each])]
            facts["stride"] = [step for step, size in zip(x.stride(), x.shape) if size > 1]
            facts["storage"] = stored_bytes(x)
    seen.update({name: facts_and_numbers(x) for name, x in inputs.items()})
    return seen


def gradients_of(inputs):
    wanted = (name for name, x in inputs.items() if getattr(x, "requires_grad", False))
    return {f"{name}.grad": facts_and_numbers(inputs[name].grad) for name in wanted}


def upstream_of(result, layout, most=None):
    """For each output that needs a gradient, its expression, itself and a gradient for it."""
    outputs = [pair for pair in members(result, "result") if torch.is_tensor(pair[1])]
    found = []
    for name, y in [(name, y) for name, y in outputs if y.requires_grad][:most]:
        weights = 1 + np.arange(y.numel()) % 7 % 4 / 2
        found.append((name, y, layout(tensor(weights, y.dtype).reshape(y.shape).to(y.device))))
    return found


def send_back(upstream):
    if upstream:
        torch.autograd.backward([y for _, y, _ in upstream], [each for _, _, each in upstream])


def unpacked(values):
    """A complex number becomes two real ones."""
    kind, data = values
    listed = np.frombuffer(data, "float64" if kind == "complex128" else kind)
    return listed.astype("float64") if kind == "float32" else listed


def furthest_off(old, new, tolerance, floor):
    """The position of the worst number beyond rounding, or None. Finite pairs come first."""
    is_off = (old != new) & ((old == old) | (new == new))
    with np.errstate(all="ignore"):
        gaps = abs(old.astype(float) - new)
    is_finite = np.isfinite(old) & np.isfinite(new)
    if old.dtype.kind == "f":
        is_off &= ~is_finite | (gaps > tolerance * (floor + largest(old)))
    if (is_off & is_finite).any():
        return int(np.argmax(np.where(is_off & is_finite, gaps, -1)))
    return int(np.argmax(is_off)) if is_off.any() else None


def number_difference(old, new, tolerance, floor):
    """Between two entries of descriptions. A gradient that is None counts as zeros."""
    (before, old_values), (after, new_values) = old, new
    if "NoneType" in (before["type"], after["type"]) and (old_values or new_values):
        kind, data = old_values or new_values
        old_values, new_values = (each or (kind, bytes(len(data))) for each in (old[1], new[1]))
    if not (old_values and new_values):
        return None
    good, bad = unpacked(old_values), unpacked(new_values)
    if good.size != bad.size:
        return None
    own = max(TOLERANCES.get(each.get("dtype"), 0) for each in (before, after))
    at = furthest_off(good, bad, max(tolerance, own), floor)
    if at is None:
        return None
    if not (old[1] and new[1]):
        return {"fact": "type", "good": before["type"], "bad": after["type"]}
    found = {"fact": "number", "at": at, "dtype": after.get("dtype", "")}
    return dict(found, good=good[at].item(), bad=bad[at].item())


def difference(old, new, tolerance, floor, only_numbers=False, ignored=()):
    """The first one that matters, or None.

    `tolerance` is the least that is allowed, and `floor` is added to the largest number.
    `ignored` has facts that may differ.
    """
    shared = [name for name in old if name in new and old[name] != new[name]]
    for name in shared:
        before, after = old[name][0], new[name][0]
        for fact in () if only_numbers else before:
            if fact not in (*MEMORY_FACTS, *ignored) and before[fact] != after.get(fact):
                return {"of": name, "fact": fact, "good": before[fact], "bad": after.get(fact)}
        found = number_difference(old[name], new[name], tolerance, floor)
        if found:
            return dict(found, of=name)
    for fact in () if only_numbers else MEMORY_FACTS:
        for name in shared:
            before, after = old[name][0].get(fact), new[name][0].get(fact)
            if before != after and fact not in ignored:
                return {"of": name, "fact": fact, "good": before, "bad": after}
    return None
