import math
import sys

import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"
np.random.seed(0)
np.seterr(all="ignore")

n = 3
c = 4
m = 2803
shape = (n, c, m)
image = (n, c, m // 4 + 1, 4)
volume = (n, c, m // 12 + 1, 3, 4)
inputs = [np.random.uniform(-2, 3, shape)]
function = F.softplus
arguments = {}
reference = lambda x: np.logaddexp(0, x)
constant = []


def parts(result):
    if isinstance(result, (tuple, list)):
        return [part for item in result for part in parts(item)]
    is_complex = torch.is_tensor(result) and "complex" in str(result.dtype)
    if is_complex or (isinstance(result, (np.ndarray, np.generic)) and result.dtype.kind == "c"):
        return [result.real, result.imag]
    return [result]


def numbers(x):
    if torch.is_tensor(x):
        x = (x.to_dense() if x.layout != torch.strided else x).detach().cpu().double().numpy()
    return np.array(x, float)


def tensor(x, dtype=torch.float32):
    x = torch.from_numpy(np.array(x)).to(device)
    return x.to(dtype) if x.is_floating_point() else x


def noise(shape):
    x = np.random.uniform(-1, 1, shape)
    return np.array(x + np.copysign(0.5, x))


def slope(index, step):
    """How far the weighted results move, by the reference, when one input moves by `step`."""
    moved = [x + step if i == index else x for i, x in enumerate(inputs)]
    results = map(numbers, parts(reference(*map(np.asarray, moved), **arguments)))
    return sum(((new - old) * w).sum() for new, old, w in zip(results, expected, weights))


leaves = [tensor(x) for x in inputs]
for index, leaf in enumerate(leaves):
    leaf.requires_grad_(leaf.is_floating_point() and index not in constant)
inputs = [numbers(leaf) if leaf.is_floating_point() else x for leaf, x in zip(leaves, inputs)]
given = [leaf.clone() for leaf in leaves]

# Forward.
outputs = parts(function(*given, **arguments))
values = [numbers(output) for output in outputs]

# Reference, in float64. float32 keeps seven digits, and a sum or a solver may lose three of them.
expected = [numbers(part) for part in parts(reference(*inputs, **arguments))]
assert [x.shape for x in values] == [x.shape for x in expected], [x.shape for x in values]
for got, want in zip(values, expected):
    slack = 1e-4 * (0.1 + abs(want[np.isfinite(want)]).max(initial=0))
    assert np.isclose(got, want, 0, slack, equal_nan=True).all(), (got, want)

# Backward, against finite differences in two directions. Either side will do, for a kink's sake.
weights = [noise(x.shape) for x in expected]
pairs = [(x, w) for x, w in zip(outputs, weights) if getattr(x, "requires_grad", False)]
if pairs:
    sum((output * tensor(w, output.dtype)).sum() for output, w in pairs).backward()
for index, leaf in enumerate(leaves):
    if leaf.requires_grad and all(np.isfinite(x).all() for x in expected):
        everywhere = noise(leaf.shape)
        # Vector code leaves the last elements to other code, whose error is lost in a sum of all.
        at_end = everywhere.copy()
        at_end.reshape(-1)[:-32] = 0
        gradient = np.zeros(leaf.shape) if leaf.grad is None else numbers(leaf.grad)
        # The last elements may be small, and still round as the largest ones do.
        for direction, largest in ((everywhere, 0), (at_end, abs(gradient).max(initial=0))):
            terms = direction * gradient
            scale = largest + np.sqrt((terms**2).sum()) + abs(terms.sum())
            slack = 1e-3 * (0.1 + scale)
            slopes = (slope(index, step * direction) / step for step in (1e-6, -1e-6))
            assert any(abs(terms.sum() - each) < slack for each in slopes), (index, leaf.grad)
