"""What a tensor says of itself, its storage, and the ways to make one from other memory."""

import copy
import pickle
import tempfile

import numpy as np
import torch

from catalogue.factors import sizes
from catalogue.helpers.inputs import spread

MOST_DRAWS = 300
n, c, m, shape, image, volume = sizes()


def described(
    x=spread(shape),
    *,
    ask=(
        lambda x: (x.is_contiguous(), x.is_contiguous(memory_format=torch.channels_last)),
        lambda x: (x.storage_offset(), x.element_size(), x.nelement(), x.ndimension()),
        lambda x: (x.size(-1), x.stride(0), torch.numel(x), x.get_device()),
        lambda x: (x.is_complex(), x.is_signed(), torch.is_floating_point(x), torch.is_tensor(x)),
        lambda x: (x.is_conj(), x.is_neg(), x.is_inference(), x.is_leaf),
        lambda x: (x.is_same_size(x), x.is_set_to(x), x.is_shared(), x.is_pinned()),
        lambda x: (x.nbytes, x.itemsize),
        lambda x: (x.type(), torch.typename(x), isinstance(x, torch.FloatTensor)),
        lambda x: (torch.result_type(x, 1), torch.result_type(x, torch.tensor(1j))),
        lambda x: (torch.promote_types(x.dtype, torch.uint8), torch.can_cast(x.dtype, torch.int)),
        lambda x: torch.broadcast_shapes(x.shape, (1, 1), 1),
        lambda x: x.dim_order(),
        lambda x: x.hash_tensor(),
    ),
):
    return ask(x)


def stored(
    x=spread((n, 2)),
    *,
    get=(lambda x: x.storage(), lambda x: x.untyped_storage()),
    then=(
        lambda x, storage: (storage.size(), storage.element_size(), torch.is_storage(storage)),
        lambda x, storage: (storage[0], storage.tolist()),
        lambda x, storage: x.new().set_(storage),
        lambda x, storage: x.new().set_(storage, 1, (2,), (1,)),
        lambda x, storage: x.new().set_(copy.deepcopy(storage)),
        lambda x, storage: x.new().set_(pickle.loads(pickle.dumps(storage))),
        lambda x, storage: (storage.fill_(0), x)[1],
        lambda x, storage: (storage.resize_(0), storage.size())[1],
        lambda x, storage: storage.share_memory_().is_shared(),
    ),
):
    x = x.detach().clone()
    return then(x, get(x))


def made_like(
    x=spread(shape),
    *,
    make=(
        lambda x: torch.empty_like(x),
        lambda x: torch.empty_like(x, memory_format=torch.contiguous_format),
        lambda x: torch.empty(x.shape, dtype=x.dtype, memory_format=torch.channels_last),
        lambda x: torch.empty_strided(x.shape, x.stride()),
        lambda x: torch.empty_permuted(x.shape, list(range(x.dim()))[::-1]),
        lambda x: x.new_empty((2, 0)),
        lambda x: x.new_empty_strided((2, 3), (1, 2)),
        lambda x: x.new(2, 3),
        lambda x: x.new(x.shape),
        lambda x: x.new_empty(0).resize_as_(x),
        lambda x: x.clone().share_memory_(),
        lambda x: x.cpu().clone(),
    ),
):
    return make(x.detach()).fill_(1)


def by_element(
    x=spread((n, 2)),
    *,
    apply=(
        lambda x: x.apply_(lambda a: a + 1),
        lambda x: x.map_(x.clone(), max),
        lambda x: x.map2_(x.clone(), x.clone(), min),
    ),
):
    return apply(x.detach().clone())


def from_other_memory(
    *,
    array=(
        np.arange(6.0),
        np.arange(6, dtype="float32").reshape(2, 3).T,
        np.arange(6, dtype="int16")[::2],
        np.arange(4, dtype="uint8"),
        np.arange(4, dtype="uint32"),
        np.arange(4, dtype="complex64"),
        np.ones(3, bool),
        np.zeros((0, 2)),
        np.array(2.0),
    ),
    make=(
        lambda array: torch.from_numpy(array),
        lambda array: torch.as_tensor(array, dtype=torch.float32),
        lambda array: torch.asarray(array, copy=True),
        lambda array: torch.asarray(array, requires_grad=True),
        lambda array: torch.from_dlpack(array),
        lambda array: torch.from_dlpack(torch.to_dlpack(torch.from_numpy(array))),
        lambda array: np.from_dlpack(torch.from_numpy(array)),
        lambda array: torch.frombuffer(bytearray(array.tobytes()), dtype=torch.uint8, offset=1),
        lambda array: torch.from_numpy(array).numpy(force=True),
        lambda array: torch.from_numpy(array) * array,
    ),
):
    return make(array)


def from_a_file(*, shared=(False, True), dtype=(torch.float32, torch.uint8)):
    with tempfile.NamedTemporaryFile() as file:
        np.arange(4, dtype="float32").tofile(file.name)
        return torch.from_file(file.name, shared, 4, dtype=dtype).clone()


def in_a_rare_dtype(
    x=spread(shape),
    *,
    dtype=("uint16", "uint32", "uint64", "float8_e4m3fn", "float8_e5m2", "complex32"),
    then=(
        lambda y: y,
        lambda y: y.t() if y.dim() == 2 else y.flatten(),
        lambda y: torch.cat([y, y]),
        lambda y: y[[0, 0]],
        lambda y: y * y,
        lambda y: y == y,
        lambda y: y.clone().fill_(2),
        lambda y: torch.zeros_like(y),
        lambda y: pickle.loads(pickle.dumps(y)),
    ),
):
    return then(x.detach().abs().to(getattr(torch, dtype))).to(torch.complex64)


def with_names(
    x=spread((n, c)),
    *,
    then=(
        lambda x: x.sum("N"),
        lambda x: x.align_to("C", ...),
        lambda x: x.flatten(["N", "C"], "all"),
        lambda x: x + x.refine_names(..., "C"),
        lambda x: x.softmax("C").t(),
    ),
):
    y = then(x.rename("N", "C"))
    return y.rename(None), str(y.names)
