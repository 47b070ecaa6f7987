"""The ways in which a call's tensors can differ from ordinary ones: layout, dtype, size, values."""

import numpy as np
import torch


def contiguous(x):
    return x


def transposed(x):
    return x.transpose(-1, -2).contiguous().transpose(-1, -2) if x.dim() > 1 else x


def ends_transposed(x):
    return x.transpose(0, -1).contiguous().transpose(0, -1)


def sliced(x):
    return torch.stack([torch.ones_like(x), x], -1)[..., 1]


def channels_last(x):
    if x.dim() < 3:
        return x
    last = x.dim() - 1
    return x.permute(0, *range(2, last + 1), 1).contiguous().permute(0, last, *range(1, last))


def expanded(x):
    return x[:1].expand_as(x) if x.dim() else x


def held_by(layout, array):
    """The values that a tensor keeps in that layout. An expanded one repeats its first row."""
    return np.array(layout(torch.from_numpy(np.array(array))).numpy()) if array.size else array


def exact_in_half(x):
    """Values that float16 holds exactly, and so every wider dtype too."""
    return x.astype(np.float16).astype(float) if x.dtype == float else x


def is_hermitian(x):
    return x.ndim > 1 and np.array_equal(x, x.swapaxes(-1, -2).conj())


def for_dtype(x, dtype, integer_scale=1):
    """A float input, made whole for an integer dtype and complex for a complex one."""
    if x.dtype != float:
        return x
    if "complex" in str(dtype):
        ratio = np.random.uniform(-0.25, 0.25, x.shape)
        # A symmetric matrix becomes Hermitian, and zeros stay zeros.
        if is_hermitian(x):
            ratio = ratio - ratio.swapaxes(-1, -2)
        # A Cholesky factor has a real diagonal.
        if x.ndim > 1 and np.array_equal(x, np.tril(x)):
            ratio = np.tril(ratio, -1)
        return np.array(x * (1 + 1j * ratio))
    return x if dtype.is_floating_point else np.array(np.round(x * integer_scale))


def sizes(n=3, c=4, m=5):
    """n, c and m, then the shapes of a tensor, an image and a volume of that size."""
    if m < 100:
        return n, c, m, (n, c, m), (n, c, m, 4), (n, c, m, 3, 4)
    # A long image or volume has about as many elements as the tensor.
    return n, c, m, (n, c, m), (n, c, -(-m // 4), 4), (n, c, -(-m // 12), 3, 4)


def with_special(inputs, special):
    """The first float input gets as many of the values as it has elements, spread apart."""
    floats = [x for x in inputs if x.dtype == float]
    if not floats:
        raise TypeError("only a float can be special")
    planted, special = floats[0].copy(), special[: floats[0].size]
    first = min(3, planted.size - len(special))
    step = min(23, max(1, (planted.size - 1 - first) // max(1, len(special) - 1)))
    planted.flat[first + step * np.arange(len(special))] = special
    return [planted if x is floats[0] else x for x in inputs]


def scaled(x, factor):
    return np.array(x * factor) if x.dtype == float else x


def alike(x):
    """Positive values of one size, so that nothing cancels, and a stalled sum falls short."""
    return 0.25 + abs(x) % 1 / 2 if x.dtype == float else x


def half_zeros(x):
    return x * (np.random.uniform(size=x.shape) < 0.5)


def noise(shape):
    """Of either sign, and never near zero."""
    x = np.random.uniform(-1, 1, shape)
    return np.array(x + np.copysign(0.5, x))


def positive_noise(shape):
    return np.array(np.random.uniform(0.25, 0.45, shape))


def ties(x):
    return np.round(x) + 0.0


def halves(x):
    return np.round(2 * x) / 2 + 0.0


def all_equal(x):
    return np.full(x.shape, x.flat[0]) if x.size else x


def sprinkled(x, values):
    """About a third of the elements take one of these values."""
    chosen = np.array(values)[np.random.randint(len(values), size=x.shape)]
    return np.where(np.random.uniform(size=x.shape) < 0.35, chosen, x)


def with_limits(x):
    """Some elements of a tensor are the largest of its dtype, and some the least."""
    limits = torch.finfo(x.dtype) if x.is_floating_point() else torch.iinfo(x.dtype)
    chance = torch.from_numpy(np.array(np.random.uniform(size=tuple(x.shape)))).to(x.device)
    return x.masked_fill(chance < 0.2, limits.max).masked_fill(chance > 0.8, limits.min)


def one_number(x):
    """Its first element, with every stride zero, as in the gradient of a sum."""
    return x.reshape(-1)[0].expand_as(x) if x.numel() else x


def at_an_offset(x):
    return torch.cat([x.new_ones(1), x.reshape(-1)])[1:].view(x.shape)


def lazily_conjugated(x):
    return x.conj().resolve_conj().conj()


def lazily_negated(x):
    return torch.complex(x, -x).conj().imag


class Subclass(torch.Tensor):
    pass
