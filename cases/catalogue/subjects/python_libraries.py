"""Under compile and export: the habits of libraries that are built on torch."""

import abc
import collections
import dataclasses
import functools
import inspect
import logging
import math
import operator
import re
import types
import typing
import weakref

import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F

from catalogue.compilers import COMPILERS, ramp


def output_class(*, compiled=COMPILERS):
    @dataclasses.dataclass
    class Output(collections.OrderedDict):
        logits: object = None
        loss: object = None

        def __post_init__(self):
            for field in dataclasses.fields(self):
                if getattr(self, field.name) is not None:
                    self[field.name] = getattr(self, field.name)

    def f(x):
        output = Output(logits=x * 2)
        return output.logits + output["logits"], len(output)

    return compiled(f)(ramp())


def configuration(*, compiled=COMPILERS):
    class Config(dict):
        __getattr__ = dict.get

    config, extra = Config(scale=2), types.SimpleNamespace(shift=1)
    f = compiled(lambda x: x * config.scale + getattr(extra, "shift", 0) + len(vars(extra)))
    first = f(ramp())
    config["scale"], extra.shift = 3, 2
    return first, f(ramp())


def signature_read(*, compiled=COMPILERS):
    def layer(x, mask=None, *, scale=2):
        return x * scale

    def f(x):
        takes = inspect.signature(layer).parameters
        return layer(x, **{name: 3 for name in ("scale", "other") if name in takes})

    return compiled(f)(ramp())


def logged(*, compiled=COMPILERS):
    logger = logging.getLogger("hunted")

    def f(x):
        if logger.isEnabledFor(logging.DEBUG):
            logger.debug("shape %s", x.shape)
        return x + len(re.sub("a+", "b", f"{x.dtype} {tuple(x.shape)}"))

    return compiled(f)(ramp())


def abstract_and_generic(*, compiled=COMPILERS):
    T = typing.TypeVar("T")

    class Base(nn.Module, abc.ABC, typing.Generic[T]):
        @abc.abstractmethod
        def step(self, x): ...

        @classmethod
        def width(cls):
            return len(cls.__name__)

        def forward(self, x):
            return self.step(typing.cast(torch.Tensor, x)) * self.width()

    class Child(Base[int]):
        @staticmethod
        def step(x):
            return x.sin()

        def forward(self, *given, **keywords):
            return super().forward(*given, **keywords) + 1

    return compiled(Child())(ramp())


def delegating_wrapper(*, compiled=COMPILERS):
    class Wrapper(nn.Module):
        def __init__(self):
            super().__init__()
            self.inner = nn.Linear(4, 2)

        def __getattr__(self, name):
            try:
                return super().__getattr__(name)
            except AttributeError:
                return getattr(self.inner, name)

        def forward(self, x):
            return F.linear(x, self.weight) * self.out_features + hasattr(self, "absent")

    return compiled(Wrapper())(ramp())


def module_looked_into(*, compiled=COMPILERS):
    model = nn.Sequential(nn.Linear(4, 4), nn.ReLU(), nn.Linear(4, 2))

    def f(x):
        first = next(model.parameters())
        sizes = [each.numel() for name, each in model.named_parameters() if "bias" in name]
        for index, layer in enumerate(model[:-1]):
            x = layer(x.to(first.device, first.dtype)) + index
        return model[-1](x) * sum(sizes) + sum(isinstance(m, nn.ReLU) for m in model.modules())

    return compiled(f)(ramp())


def cache_in_a_module(*, compiled=COMPILERS):
    class Cached(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("table", torch.zeros(2), persistent=False)
            self.length = 2

        def forward(self, x):
            if len(x) > self.length:
                self.length = len(x)
                self.register_buffer("table", torch.arange(float(len(x))), persistent=False)
            return x + self.table[: len(x)]

    f = compiled(Cached())
    return f(ramp(2)), f(ramp(4)), f(ramp(3))


def forward_patched(*, compiled=COMPILERS):
    layer = nn.Linear(4, 2)
    plain = layer.forward

    def patched(module, *given, **keywords):
        return plain(*given, **keywords) * 2

    layer.forward = functools.update_wrapper(functools.partial(patched, layer), plain)
    layer.register_forward_pre_hook(lambda _, a, k: ((a[0] + 1,), k), with_kwargs=True)
    return compiled(layer)(ramp())


def weakly_held(*, compiled=COMPILERS):
    layer = nn.Linear(4, 2)
    reference, notes = weakref.ref(layer), weakref.WeakKeyDictionary({layer: 2})
    return compiled(lambda x: reference()(x) * notes[layer])(ramp())


def arithmetic_on_sizes(*, compiled=COMPILERS):
    def f(x):
        rows, columns = x.shape
        side = int(math.sqrt(rows * columns))
        padding = -columns % 4 + math.ceil(rows / 2) - math.floor(math.log2(columns))
        y = F.pad(x, (0, max(padding, 0))).reshape(rows, -1)[:, : round(columns / 2) + 1]
        total = functools.reduce(operator.mul, x.shape)
        return y * columns**-0.5 + side + total // 3 + np.prod(x.shape[1:]) + abs(rows - columns)

    g = compiled(f)
    return g(ramp(2, 3)), g(ramp(3, 6))


def questions_of_a_tensor(*, compiled=COMPILERS):
    def f(x):
        is_usual = x.is_floating_point() and not x.is_cuda and x.device.type == "cpu"
        least = torch.finfo(x.dtype).min if is_usual and x.layout is torch.strided else 0
        has_rank = x.ndim == 1 and x.size() == torch.Size([4]) and torch.is_tensor(x)
        y = x.masked_fill(x < 0, least).type_as(x).type(torch.float64).to(x)
        return y.softmax(-1) * has_rank + x.element_size() + torch.jit.is_scripting()

    return compiled(f)(ramp())


def numbers_as_arguments(
    *, compiled=COMPILERS, numbers=((2, 3), (0.5, 1.5), (True, 2), (np.float32(2), np.int64(3)))
):
    f = compiled(lambda x, k: (x * k).clamp(max=k) + x**2 / k)
    return [f(ramp(), each) for each in numbers]


def trees_of_tensors(*, compiled=COMPILERS):
    from torch.utils import _pytree

    def f(x):
        doubled = _pytree.tree_map(lambda y: y * 2, {"a": [x, (x + 1,)], "b": x})
        leaves, structure = _pytree.tree_flatten(doubled)
        return _pytree.tree_unflatten(leaves[::-1], structure)

    return compiled(f)(ramp())


def function_with_plain_arguments(*, compiled=COMPILERS):
    class Scaled(torch.autograd.Function):
        @staticmethod
        def forward(context, x, factor, shape=None):
            context.factor, context.shape = factor, x.shape
            return x.reshape(-1) * factor, x.sum()

        @staticmethod
        def backward(context, gradient, total):
            is_wanted = context.needs_input_grad[0]
            return (gradient.view(context.shape) * context.factor + total) * is_wanted, None, None

    x = ramp(2, 2).requires_grad_()
    compiled(lambda x: Scaled.apply(x, 3.0, (2, 2))[0])(x).sum().backward()
    return x.grad


def in_mixed_precision(*, compiled=COMPILERS):
    layer = nn.Linear(4, 4)

    @torch.no_grad()
    def target(x):
        return layer(x)

    def f(x):
        with torch.autocast("cpu", dtype=torch.bfloat16):
            y = layer(x)
            with torch.autocast("cpu", enabled=False):
                return y.dtype == torch.bfloat16, layer(y.float() * 0), target(x)

    return compiled(f)(ramp())


def under_inference_mode(*, compiled=COMPILERS):
    model = compiled(nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4), nn.Dropout()).eval())
    with torch.inference_mode():
        return model(ramp(2, 4)), model(ramp(3, 4))


def with_a_default_device(*, compiled=COMPILERS):
    with torch.device("cpu"):
        return compiled(lambda x: torch.cat(x.split(2)[::-1]) + torch.ones(4))(ramp())
