"""Routines on numbers that have no entry, for want of a reference."""

import torch

from catalogue.factors import sizes
from catalogue.helpers.inputs import fractions, positive_definite, spread

MOST_DRAWS = 300
n, c, m, shape, image, volume = sizes()


def of_low_rank(
    x=spread((m, c)),
    *,
    apply=(
        lambda x, q: torch.svd_lowrank(x, q)[1],
        lambda x, q: torch.svd_lowrank(x, q, M=x.flip(0) / 2)[1],
        lambda x, q: torch.pca_lowrank(x, q)[1],
        lambda x, q: torch.pca_lowrank(x, q, center=False)[1],
    ),
):
    """With the full rank, its singular values do not depend on what it draws."""
    return apply(x, min(x.shape[-2:]))


def largest_eigenvalue(x=positive_definite((3, 3)), *, largest=(True, False)):
    return torch.lobpcg(x, X=x.detach()[..., :1], largest=largest, niter=12)[0]


def window(
    *,
    name=(
        "hann",
        "bartlett",
        "blackman",
        "cosine",
        "exponential",
        "gaussian",
        "hamming",
        "general_hamming",
        "kaiser",
        "nuttall",
    ),
    length=(5, 0, 1, 38),
    sym=(True, False),
    dtype=(None, torch.float64),
):
    return getattr(torch.signal.windows, name)(length, sym=sym, dtype=dtype)


def window_of_cosines(*, a=([0.5, 0.5], [1.0]), length=(5, 1), sym=(True, False)):
    return torch.signal.windows.general_cosine(length, a=a, sym=sym)


def binomial(x=fractions(shape), *, count=(5.0, 0.0, 1000.0)):
    return torch.binomial(torch.full_like(x, count), x)


def stepped_range(
    *,
    make=(torch.arange, torch.range),
    ends=((0, 4), (-5.0, 5.0), (4, 0), (2, 2), (torch.tensor(1), torch.tensor(3.5))),
    step=(1, 0.5, 1.4, -1, 100),
    options=(
        {},
        {"dtype": torch.float64},
        {"dtype": torch.int64},
        {"dtype": torch.bfloat16},
        {"out": torch.empty(0, dtype=torch.int64)},
        {"out": torch.empty(0)},
    ),
):
    return make(*ends, step, **options)


def checked_for_closeness(
    x=spread(shape),
    y=spread(shape),
    *,
    options=({}, {"rtol": 10, "atol": 10}, {"equal_nan": True}, {"check_dtype": False}),
    hold=(lambda x: x, lambda x: [x], lambda x: {"a": x}, lambda x: x.detach().numpy()),
):
    try:
        torch.testing.assert_close(hold(x), hold(y), **options)
    except AssertionError:
        return False
    return True


def made_for_a_test(
    *, dtype=(torch.float32, torch.int8, torch.bool, torch.complex64), noncontiguous=(False, True)
):
    options = {"dtype": dtype, "noncontiguous": noncontiguous, "device": "cpu"}
    return torch.testing.make_tensor((2, 3), **options).shape
