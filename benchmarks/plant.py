"""Puts one fault into the torch of this process. It runs in the build; planted.py drives it."""

import contextlib
import inspect
import json

import torch

SPACES = {"F": "torch.nn.functional", "torch": "torch"}
# They choose no computation, or are deprecated.
PLUMBING = {"self", "out", "dtype", "device", "layout", "requires_grad", "memory_format"}
PLUMBING |= {"size_average", "reduce", "pin_memory", "generator", "verbose", "capturable"}
_undo = contextlib.ExitStack()


def holder_of(api):
    space, *middle, name = api.split(".")
    holder = torch
    for part in [*SPACES.get(space, f"torch.{space}").split(".")[1:], *middle]:
        holder = getattr(holder, part)
    return holder, name


def patch(holder, name, wrap):
    if name in vars(holder):
        _undo.callback(setattr, holder, name, vars(holder)[name])
    else:
        _undo.callback(delattr, holder, name)
    setattr(holder, name, wrap(getattr(holder, name)))


def tensors_in(things):
    for thing in things:
        if isinstance(thing, torch.Tensor):
            yield thing
        elif isinstance(thing, (tuple, list)):
            yield from tensors_in(thing)


def signature_of(routine):
    """A routine in C++ has none, but torch lists a stand-in with the same parameters."""
    with contextlib.suppress(ValueError):
        return inspect.signature(routine)
    return inspect.signature(torch.overrides.get_testing_overrides().get(routine, lambda: 0))


def options_of(signature):
    parameters = signature.parameters.values()
    return [p.name for p in parameters if p.default is not p.empty and p.name not in PLUMBING]


def is_off_default(signature, option, args, kwargs):
    given = {**dict(zip(signature.parameters, args, strict=False)), **kwargs}
    value = given.get(option, signature.parameters[option].default)
    return isinstance(value, torch.Tensor) or value != signature.parameters[option].default


def spoilt(x):
    """With its last element off by a tenth of the largest, or by one if it is no float."""
    if x.layout != torch.strided or not x.numel():
        return x
    last = torch.zeros(x.numel(), dtype=torch.bool)
    last[-1] = True
    if x.dtype == torch.bool:
        return x ^ last.reshape(x.shape)
    error = 1
    if x.is_floating_point() or x.is_complex():
        error = 0.1 + 0.1 * x.detach().abs().nan_to_num(0, 0, 0).max()
    return x + (last.reshape(x.shape) * error).to(x.dtype)


def with_first(result, change):
    if isinstance(result, torch.Tensor):
        return change(result)
    if isinstance(result, (tuple, list)) and result:
        return [with_first(result[0], change), *result[1:]]
    return not result if isinstance(result, bool) else result + 1


def is_met(kind, given):
    floats = [x for x in given if x.is_floating_point()]
    first = (floats or given)[0] if given else torch.ones(2)
    if kind == "size 1":
        return 1 in first.shape
    if kind == "size 0":
        return 0 in first.shape
    if kind == "layout":
        return first.layout == torch.strided and not first.is_contiguous()
    if kind == "long":
        return first.numel() > 32768
    if kind == "special":
        return first.layout == torch.strided and not bool(first.isfinite().all())
    if kind == "compile":
        return torch.jit.is_tracing() or torch.compiler.is_compiling()
    return kind == "mixed dtypes" and len({x.dtype for x in floats}) > 1


def faulty_call(real, args, kwargs, kind, stage, is_marked):
    given = list(tensors_in([*args, *kwargs.values()]))
    fires = is_marked or is_met(kind, given)
    if kind == "size 0" and fires:
        raise RuntimeError("planted")
    if stage == "forward":
        result = real(*args, **kwargs)
        if fires and kind == "special":
            return with_first(result, lambda x: spoilt(x.nan_to_num(0, 0, 0)))
        return with_first(result, spoilt) if fires else result
    odd_gradients = []
    for x in [each for each in given if each.requires_grad][:1]:
        x.register_hook(lambda g: spoilt(g.nan_to_num()) if odd_gradients or fires else g)
    result = real(*args, **kwargs)
    if kind == "layout":  # in backward, it is the gradient from above that has the odd layout
        fires = False
        for x in [each for each in tensors_in([result]) if each.requires_grad][:1]:
            x.register_hook(lambda g: None if g.is_contiguous() else odd_gradients.append(g))
    return result


def faulty_step(real, owner, args, kind):
    """An optimizer's last weight, or a scheduler's rate, moves a little too far."""
    real(owner, *args)
    is_optimizer = isinstance(owner, torch.optim.Optimizer)
    group = (owner if is_optimizer else owner.optimizer).param_groups[0]
    gradients = [w.grad for w in group["params"] if w.grad is not None]
    if getattr(owner, "is_marked", False) or is_met(kind, gradients):
        if is_optimizer:
            group["params"][-1].data.view(-1)[-1] += 0.01
        else:
            group["lr"] += 0.01


def only(api, kind, stage, option):
    """Remove the fault before, and put this one in. The kind "describe" reports a call instead."""
    _undo.close()
    holder, name = holder_of(api)
    routine = getattr(holder, name)
    is_class = inspect.isclass(routine)
    signature = signature_of(routine.__init__ if is_class else routine)

    def marking(when):
        def wrap(real):
            def method(owner, *args, **kwargs):
                result = real(owner, *args, **kwargs)
                if when((owner, *args), kwargs):
                    owner.is_marked = True
                return result

            return method

        return wrap

    def is_edge(args, kwargs):
        return kind == "edge" and is_off_default(signature, option, args, kwargs)

    def wrap(real):
        def call(*args, **kwargs):
            if kind == "describe":
                describe(api, signature, args, kwargs, real(*args, **kwargs))
            if api.startswith("optim."):
                return faulty_step(real, args[0], args[1:], kind)
            is_marked = getattr(args[0], "is_marked", False) if is_class else is_edge(args, kwargs)
            return faulty_call(real, args, kwargs, kind, stage, is_marked)

        return call

    if not is_class:
        patch(holder, name, wrap)
        return
    patch(routine, "step" if api.startswith("optim.") else "forward", wrap)
    patch(routine, "__init__", marking(is_edge))
    if kind == "saved":
        patch(routine, "load_state_dict", marking(lambda *_: True))


def describe(api, signature, args, kwargs, result):
    """Raise what an ordinary call shows: which kinds of fault the API can have at all."""
    given = list(tensors_in([*args, *kwargs.values()]))
    is_differentiable = any(x.requires_grad for x in tensors_in([result]))
    facts = {
        "tensors": len(given),
        "floats": sum(x.is_floating_point() for x in given),
        "backward": is_differentiable and any(x.requires_grad for x in given),
        "options": options_of(signature),
        "has state": api.startswith("optim.") or isinstance(args and args[0], torch.nn.Module),
    }
    raise LookupError(json.dumps(facts))
