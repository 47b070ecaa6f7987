"""What a hunt does to a draw to learn whether a difference is rounding, and which side is right."""

import numpy as np
import torch

from catalogue.calls import flat, is_complex, numbers, tensor
from catalogue.descriptions import unpacked
from catalogue.factors import noise


def widened(x):
    """The same numbers, contiguous and in double precision."""
    return tensor(numbers(x), torch.complex128 if is_complex(x) else torch.float64)


def nudged(x, share, seed):
    """Each element is off by about that share of itself."""
    if not (x.is_floating_point() or is_complex(x)):
        return x
    np.random.seed(seed)
    return tensor(numbers(x) * (1 + share * noise(tuple(x.shape))), x.dtype)


def nudged_with_its_ties(x, share, seed):
    """As `nudged`, but equal numbers stay equal and round ones stay, so a kink is not left."""
    if not (x.is_floating_point() or is_complex(x)):
        return x
    values = numbers(x)
    is_round = 2 * values == np.round(2 * values)
    moved = values * (1 + share * np.sin(1e3 * abs(values) + seed))
    return tensor(np.where(is_round, values, moved), x.dtype)


def shifted(x, at, step):
    x = x.clone()
    x.view(-1)[at] += step
    return x


def weighted_sum(upstream):
    return float(sum((numbers(y) * numbers(weights)).sum() for _, y, weights in upstream))


def number_at(seen, name, at):
    return unpacked(seen[name][1])[at].item()


def expected_at(expected, seen, name, at):
    """The same number of what a reference gave."""
    results = [each for each in seen if each.startswith("result") and seen[each][1]]
    kind = seen[name][1][0].replace("float32", "float64")
    answer = np.array(flat(expected)[results.index(name)], kind)
    assert answer.shape == seen[name][0]["shape"], "the reference gives another shape"
    return unpacked((answer.dtype.name, answer.tobytes()))[at].item()


def written_out(facts, values, most):
    """For a script: its dtype, its shape, and its numbers unless they are too many."""
    listed = unpacked(values).tolist() if values else []
    if values and values[0] == "complex128":
        listed = list(zip(listed[::2], listed[1::2]))
    if len(set(map(repr, listed))) == 1:
        listed = listed[:1]
    noted = {"dtype": facts.get("dtype", ""), "shape": facts["shape"]}
    is_sparse = "sparse" in facts.get("layout", "")
    return dict(noted, values=listed if len(listed) <= most else [], is_sparse=is_sparse)
