"""What a thing that the program calls is to torch, and how its call is spelt."""

from __future__ import annotations

import importlib
import re
import weakref
from types import BuiltinFunctionType, MethodType
from typing import Any, Callable, Mapping, NamedTuple, Sequence

from . import objects
from .names import BOOKKEEPING, api_of, is_of_torch, public_base, public_name
from .rewriting import OPERATORS
from .spelling import Speller

torch: Any = importlib.import_module("torch")

# The kinds of callee.
COMPUTES, MAKES, STEPS, SCHEDULES, LOADS, COLLATES, IS_TIMED, IS_OPAQUE, IS_UNLISTED = range(9)
Spell = Callable[[Speller, Sequence[Any], Mapping[str, Any]], str]

_SYMBOLS = dict(OPERATORS.values())
_HANDS_ON = (torch.nn.Sequential, torch.nn.DataParallel, torch.nn.parallel.DistributedDataParallel)
_ONLY_EAGER = "only plain eager calls are compared"
_SCHEDULERS = torch.optim.lr_scheduler.__name__
# The rest of torch. These take tensors, and compute nothing or call the program back.
_HARMLESS = re.compile(
    r"torch\.(serialization|utils|testing|_tensor_str|nn\.(parameter|modules|parallel)|onnx|jit|fx"
    r"|export|autograd\.(function|profiler|graph)|overrides|profiler|random|amp|cuda|_dynamo"
    r"|optim|_C|_utils|_tensor|compiler)\b"
)


class Callee(NamedTuple):
    kind: int
    name: str  # as a script spells it
    spell: Spell | None = None
    owner: Any = None  # the tensor, module, optimizer or the like that it belongs to
    reason: str = ""  # why it is not compared

    @property
    def api(self) -> str:
        return api_of(self.name)


def callee_of(function: Any) -> Callee | None:
    """None for what is not torch's, or is of no interest."""
    kind = type(function)
    name = public_name(function)
    if name:
        return _named(function, name)
    if kind is BuiltinFunctionType or kind is MethodType:
        is_own = kind is BuiltinFunctionType or is_of_torch(function.__func__)
        if is_own and isinstance(function.__self__, torch.optim.Optimizer) and _is_a_step(function):
            return _step(function.__self__)
        return _method(function.__self__, function.__name__) if is_own else None
    if isinstance(function, type):
        base = public_base(function)
        if base and function.__init__ is base.__init__:  # type: ignore[misc]
            return Callee(MAKES, public_name(base))
        is_loader = function is torch.utils.data.DataLoader
        return Callee(LOADS, "torch.utils.data.DataLoader") if is_loader else None
    if isinstance(function, torch.nn.Module):
        return _module(function)
    return _unlisted(function)


def _named(function: Any, name: str) -> Callee:
    if isinstance(function, type):
        return Callee(MAKES, name)
    if name.endswith(("weight_norm", "spectral_norm", "orthogonal")) and "utils" in name:
        return Callee(MAKES, name)

    def spell(speller: Speller, given: Sequence[Any], named: Mapping[str, Any]) -> str:
        text = speller.call(name, given, named)
        if name.startswith("nn.utils.clip_grad"):
            objects.spell_gradients(speller)
        return text

    return Callee(COMPUTES, name, spell)


def _method(owner: Any, name: str) -> Callee | None:
    if isinstance(owner, torch.Tensor):
        if name == "backward":
            return Callee(IS_TIMED, "torch.Tensor.backward")
        if BOOKKEEPING.fullmatch(name):
            return None
        return _of_a_value(owner, f"torch.Tensor.{name}", name)
    if isinstance(owner, type):
        is_pretrained = name == "from_pretrained" and public_name(owner)
        return Callee(MAKES, f"{public_name(owner)}.{name}") if is_pretrained else None
    if isinstance(owner, torch.nn.Module) and name in ("forward", "__call__"):
        return _module(owner, by_forward=name == "forward")
    base = public_name(public_base(type(owner)))
    if not base:
        return None
    if name == "__init__":
        return Callee(MAKES, base, owner=owner)
    if isinstance(owner, torch.distributions.Distribution):
        return _of_a_value(owner, f"{base}.{name}", name)
    if name == "step" and base.startswith(_SCHEDULERS):
        return Callee(SCHEDULES, base, owner=owner)
    return None


def _is_a_step(method: Any) -> bool:
    """Not by its name, since some releases wrap `step` in a function of another."""
    steps = (vars(each).get("step") for each in type(method.__self__).__mro__)
    return getattr(method, "__func__", method) in steps


def _step(optimizer: Any) -> Callee | None:
    name = public_name(public_base(type(optimizer)))
    return Callee(STEPS, name, owner=optimizer) if name else None


def _of_a_value(owner: Any, name: str, method: str) -> Callee:
    def spell(speller: Speller, given: Sequence[Any], named: Mapping[str, Any]) -> str:
        return speller.call(f"{speller.value(owner)}.{method}", given, named)

    return Callee(COMPUTES, name, spell, owner)


def _module(module: Any, *, by_forward: bool = False) -> Callee | None:
    """One of torch's is one call. The user's own is watched inside."""
    if isinstance(module, torch.jit.ScriptModule):
        return _opaque("a TorchScript module")
    if hasattr(module, "_torchdynamo_orig_callable") or vars(module).get("_compiled_call_impl"):
        return _opaque("a compiled module")
    if type(module).__name__ == "OptimizedModule":
        return _opaque("a compiled module")
    if type(module).__module__.startswith(("torch.fx.", "torch.export.")):
        return _opaque("an fx or exported module")
    is_by_super = by_forward and not is_of_torch(type(module).forward)
    if isinstance(module, _HANDS_ON) or not (is_by_super or all(map(_is_stock, module.modules()))):
        return None
    hooks = (*module._forward_hooks.values(), *module._forward_pre_hooks.values())
    if not by_forward and not all(map(is_of_torch, hooks)):
        return None  # its `forward` comes here next
    name = public_name(public_base(type(module)))
    if not name or type(module).__hash__ is None:
        return Callee(IS_OPAQUE, type(module).__name__, reason="no script can make this module")

    def spell(speller: Speller, given: Sequence[Any], named: Mapping[str, Any]) -> str:
        arguments = ", ".join(speller.arguments(given, named))
        return f"{objects.spell_module(module, speller)}({arguments})"

    return Callee(COMPUTES, name, spell, module)


def _is_stock(module: Any) -> bool:
    return is_of_torch(module.forward)


def _opaque(what: str) -> Callee:
    return Callee(IS_OPAQUE, what, reason=_ONLY_EAGER)


def _unlisted(function: Any) -> Callee | None:
    kind = type(function)
    if kind is torch.jit.ScriptFunction or kind is torch.ScriptMethod:
        return _opaque("a TorchScript function")
    attributes = getattr(function, "__dict__", {}) if kind.__name__ == "function" else {}
    if "_torchdynamo_orig_callable" in attributes and not attributes.get("_torchdynamo_disable"):
        return _opaque("a compiled function")
    # A scheduler wraps its optimizer's step, and leaves the optimizer in the wrapper's cells.
    if {"_with_counter", "_wrapped_by_lr_sched"} & attributes.keys() and is_of_torch(function):
        held = (cell.cell_contents for cell in function.__closure__)
        return _step(next(each for each in held if isinstance(each, weakref.ref))())
    if kind.__module__ == "torch._ops":
        return Callee(IS_UNLISTED, f"torch.ops.{function}", reason="it is no public function")
    if function is torch.utils.data.default_collate:
        return Callee(COLLATES, "torch.utils.data.default_collate")
    if kind.__name__ != "function":
        return None
    if "functorch" in str(function.__globals__.get("__name__")):  # it bears the name that it wraps
        return Callee(IS_UNLISTED, "a transform of torch.func", reason=_ONLY_EAGER)
    if not is_of_torch(function):
        return None
    name = f"{function.__module__}.{function.__name__}"
    if name in ("torch.autograd.backward", "torch.autograd.grad"):
        return Callee(IS_TIMED, name)
    if _HARMLESS.match(name) or BOOKKEEPING.fullmatch(function.__name__):
        return None
    return Callee(IS_UNLISTED, name, reason="it cannot be replayed alone")


def operator_callee(name: str) -> Callee:
    """`name` is that of a function of the module `operator`."""

    def spell(speller: Speller, given: Sequence[Any], _: Mapping[str, Any]) -> str:
        first = speller.value(given[0])
        if name == "getitem":
            return f"{first}[{speller.index(given[1])}]"
        if name == "setitem":
            index = speller.index(given[1])
            return f"assigned({first}, np.s_[{index}], {speller.value(given[2])})"
        if name not in _SYMBOLS:
            return f"operator.{name}({first}, {speller.value(given[1])})"
        if len(given) == 1:
            return _SYMBOLS[name] + first
        left = f"({first})" if first.startswith("-") else first
        return f"{left} {_SYMBOLS[name]} {speller.value(given[1])}"

    return Callee(COMPUTES, f"torch.Tensor.__{name.rstrip('_')}__", spell)
