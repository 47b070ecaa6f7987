"""Indexing, and the Python protocols of a tensor."""

import copy
import math
import operator
import pickle

import numpy as np
import torch
import torch.nn as nn

from catalogue.contexts import through_bytes
from catalogue.factors import sizes
from catalogue.helpers.inputs import labels, mask, positive, spread

SAME_ON_EVERY_DEVICE = True
n, c, m, shape, image, volume = sizes()

INDICES = (
    0,
    -1,
    np.s_[1:],
    np.s_[::2],
    np.s_[5:2],
    np.s_[-9:9],
    np.s_[None, ..., 0],
    np.s_[:, -1],
    (),
    True,
    False,
    [0, 0],
    [],
    [[0], [0]],
    ([0, 1], [1, 0]),
    np.s_[[0], :, [0, 1]],
    np.s_[:, [0, -1], None],
    np.s_[..., [True, False, True, False, False]],
    np.s_[0, [1], True],
    np.int64(0),
    np.array([0, 1]),
    np.array([True, False, True]),
    torch.tensor(0),
    torch.tensor([-1, 0], dtype=torch.int32),
    torch.tensor([1, 0, 1], dtype=torch.uint8),
    np.s_[: torch.tensor(2)],
    range(2),
)


def get_item(x=spread(shape), *, index=INDICES):
    return x[index]


def set_item(x=spread(shape), y=spread(()), *, index=INDICES):
    x = x.clone()
    x[index] = y
    return x


def set_item_to_number(x=spread(shape), *, index=INDICES, value=(2, -1.5, True, np.float32(2))):
    x = x.clone()
    x[index] = value
    return x


def add_to_item(x=spread(shape), y=spread((1,)), *, index=INDICES):
    x = x.clone()
    x[index] += y
    return x


def get_by_tensors(x=spread(shape), rows=labels((2, 1), n), columns=labels((3,), m)):
    return x[rows], x[rows, :, columns], x[..., columns]


def get_by_mask(x=spread(shape), chosen=mask(shape)):
    return x[chosen]


def set_by_mask(x=spread(shape), y=spread(shape), chosen=mask(shape)):
    x = x.clone()
    x[chosen] = y[chosen]
    return x


def set_by_tensors(x=spread((n, m)), y=spread((m,)), *, accumulate=(False, True)):
    rows = torch.arange(len(x)).flip(0)
    return x.index_put((rows.repeat(2) if accumulate else rows,), y, accumulate=accumulate)


BINARY = (
    operator.add,
    operator.sub,
    operator.mul,
    operator.truediv,
    operator.floordiv,
    operator.mod,
    operator.pow,
    operator.matmul,
    operator.and_,
    operator.or_,
    operator.xor,
    operator.lshift,
    operator.rshift,
    operator.eq,
    operator.ne,
    operator.lt,
    operator.ge,
)
NUMBERS = (
    2,
    0,
    -3,
    0.5,
    True,
    1j,
    300,
    np.float32(2),
    np.int64(2),
    np.array(2.0),
    np.ones(5),
    None,
)


def with_tensor(x=positive(shape), y=positive(shape), *, apply=BINARY):
    return apply(x, y)


def with_number(x=positive(shape), *, apply=BINARY, number=NUMBERS):
    return apply(x, number)


def number_first(x=positive(shape), *, apply=BINARY, number=NUMBERS):
    return apply(number, x)


def augmented(
    x=positive(shape),
    y=positive(shape),
    *,
    apply=(
        operator.iadd,
        operator.isub,
        operator.imul,
        operator.itruediv,
        operator.ifloordiv,
        operator.imod,
        operator.ipow,
        operator.iand,
        operator.ior,
        operator.ilshift,
    ),
):
    x = x.clone()
    return apply(x, y), x


def unary(x=spread(shape), *, apply=(operator.neg, operator.pos, operator.invert, abs, len, sum)):
    return apply(x)


def as_number(
    x=spread(()),
    *,
    apply=(float, int, bool, complex, operator.index, math.floor, math.isfinite),
):
    return apply(x)


def iterated(x=spread((n, 1)), *, apply=(list, reversed, sorted, max, any, np.asarray)):
    return apply(x)


def contains(x=spread(shape), *, element=(0, 1.0, True, torch.tensor(1), np.float32(0))):
    return element in x


def as_text(x=spread((n, 2)), *, apply=(str, repr, "{}".format, "{!s:>9}".format)):
    return apply(x.detach())


def formatted(x=spread(()), *, spec=("", ".2f", ">8.1e", "d", "+", ".0%")):
    return format(x, spec)


def to_python(x=spread((n, 2))):
    return x.tolist()


def to_numpy(
    x=spread(shape), *, dtype=(None, np.float64, np.int32), function=(np.array, np.asarray)
):
    return function(x.detach(), dtype=dtype)


def numpy_function(x=spread(shape), *, function=(np.sin, np.cumsum, np.stack, np.transpose)):
    return function(x.detach())


def from_data(
    *,
    make=(torch.tensor, torch.as_tensor, torch.Tensor, torch.LongTensor, torch.ones(1).new_tensor),
    data=(
        [1, 2],
        [1.5, True],
        [[], []],
        [2**40],
        [1j],
        range(3),
        np.float32(2),
        [np.float64(2), 1],
        [np.ones(2), np.ones(2)],
        np.ones((2, 3), "int8").T,
        np.ones(2, "uint16"),
        np.ones(2, bool),
        np.array(3.0),
        [torch.tensor(1), torch.tensor(2.5)],
        torch.ones(2),
    ),
    options=({}, {"dtype": torch.float64}, {"dtype": torch.int32}, {"dtype": torch.bool}),
):
    return make(data, **options)


def saved_and_loaded(x):
    return through_bytes(torch.save, torch.load, x)


def copied(
    x=spread(shape),
    *,
    how=(copy.copy, copy.deepcopy, saved_and_loaded, lambda x: pickle.loads(pickle.dumps(x))),
    holder=(lambda x: x, lambda x: [x, x], lambda x: {"a": x.detach(), "b": x.detach()[:1]}),
):
    return how(holder(x))


def through_dlpack(x=spread(shape)):
    return torch.from_dlpack(x.detach())


def attributes(x=spread(shape), *, name=("T", "mT", "H", "mH", "real", "imag", "data", "ndim")):
    return getattr(x, name)


def converted_to(
    x=spread(shape),
    *,
    target=(torch.float64, torch.half, torch.bfloat16, torch.int32, torch.bool, "cpu", "meta"),
    options=({}, {"copy": True}, {"memory_format": torch.contiguous_format}),
):
    return x.to(target, **options)


def viewed_as_dtype(x=spread(shape), *, dtype=(torch.int32, torch.uint8, torch.int64)):
    return x.detach().view(dtype)


def size_arithmetic(
    *,
    apply=(operator.add, operator.eq, lambda a, b: b + a, lambda a, b: a[1:], lambda a, b: a * 2),
    other=((2, 3), [2, 3], torch.Size([4]), (np.int64(2),), (torch.tensor(2),)),
):
    return apply(torch.Size([2, 3]), other)


def resized(x=spread(shape), *, size=((2,), (0,), (1, 2), ())):
    y = x.detach().contiguous().clone().resize_(size)
    return y.shape, y.reshape(-1)[: x.numel()]


def changed_through_a_view(x=spread(shape), y=spread((1,)), *, view=INDICES):
    x = x.clone()
    part = x[view]
    part.mul_(y)
    return x, part


def as_parameter(x=spread(shape), *, how=(copy.deepcopy, repr, torch.clone, nn.Parameter.detach)):
    return how(nn.Parameter(x.detach(), requires_grad=x.requires_grad))
