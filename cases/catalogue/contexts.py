"""The settings in which a call can run, and what may have been done to its module before.

A setting takes a function and its tensors, and calls it.
"""

import copy
import io
import os
import pickle
import sys
import tempfile

import torch
import torch.nn as nn

from catalogue.calls import device, flat, parts


def without_gradients(function, *tensors):
    with torch.no_grad():
        return function(*tensors)


def in_inference_mode(function, *tensors):
    with torch.inference_mode():
        return function(*tensors)


def on_the_device(function, *tensors):
    """The tensors and modules that it makes for itself are there too."""
    with torch.device(device):
        return function(*tensors)


def under_autocast(function, *tensors):
    with torch.autocast(device, dtype=torch.bfloat16):
        return function(*tensors)


def under_half_autocast(function, *tensors):
    with torch.autocast(device, dtype=torch.float16):
        return function(*tensors)


def on_two_threads(function, *tensors):
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        return function(*tensors)
    finally:
        torch.set_num_threads(before)


def deterministically(function, *tensors):
    torch.use_deterministic_algorithms(True)
    try:
        return function(*tensors)
    finally:
        torch.use_deterministic_algorithms(False)


def with_double_default(function, *tensors):
    torch.set_default_dtype(torch.float64)
    try:
        return function(*tensors)
    finally:
        torch.set_default_dtype(torch.float32)


def checkpointed(function, *tensors):
    from torch.utils.checkpoint import checkpoint

    return checkpoint(function, *tensors, use_reentrant=False)


def under_a_mode(function, *tensors):
    class Passing(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, func, types, args=(), kwargs=None):
            return func(*args, **(kwargs or {}))

    with Passing():
        return function(*tensors)


def mapped_over_first(function, x, *rest):
    return torch.vmap(lambda x: function(x, *rest))(torch.stack([x, x]))


def mapped_over_all(function, *tensors):
    return torch.vmap(function, in_dims=-1)(*[torch.stack([x, x], -1) for x in tensors])


def differentiated(function, *tensors):
    """The gradients, with a graph, so that a backward from them gives a second derivative."""
    outputs = [y for y in flat(function(*tensors)) if getattr(y, "requires_grad", False)]
    leaves = [x for x in tensors if getattr(x, "requires_grad", False)]
    total = sum((y * y).sum() for y in parts(outputs))
    return torch.autograd.grad(total, leaves, create_graph=True, allow_unused=True)


def in_forward_mode(function, x, *rest):
    """The tangents, as the first tensor moves."""
    forward = torch.autograd.forward_ad
    with forward.dual_level():
        outputs = flat(function(forward.make_dual(x, x.cos() + 2), *rest))
        return [forward.unpack_dual(y).tangent for y in outputs]


def traced(function, *tensors):
    return torch.jit.trace(function, tensors, check_trace=False)(*tensors)


def compiled_call(function, *tensors):
    return torch.compile(function, backend="eager", fullgraph=True)(*tensors)


def compiled_with_backward(function, *tensors):
    return torch.compile(function, backend="aot_eager", fullgraph=True)(*tensors)


def compiled_for_any_size(function, *tensors):
    return torch.compile(function, backend="aot_eager", fullgraph=True, dynamic=True)(*tensors)


def exported_call(function, *tensors):
    class Model(nn.Module):
        def forward(self, *tensors):
            return function(*tensors)

    return torch.export.export(Model(), tensors).module()(*tensors)


def through_bytes(save, load, thing):
    file = io.BytesIO()
    save(thing, file)
    return load(io.BytesIO(file.getvalue()))


def deep_copied(module):
    return copy.deepcopy(module)


def pickled_by_the_good_build(module):
    return pickle.loads(carried(pickle.dumps(module, 2)))  # noqa: F821


def compiled_itself(module, dynamic=False):
    """In place, so that an entry can still give it its weights."""
    module.forward = torch.compile(module.forward, backend="aot_eager", dynamic=dynamic)
    return module


def printed_by(function, *tensors):
    """What it writes to standard output and error, from Python or from native code."""
    streams = {number: os.dup(number) for number in (1, 2)}
    with tempfile.TemporaryFile() as file:
        for number in streams:
            os.dup2(file.fileno(), number)
        try:
            function(*tensors)
        finally:
            sys.stdout.flush()
            for number, before in streams.items():
                os.dup2(before, number)
        file.seek(0)
        return file.read().decode().strip()
