import math
import sys

import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"
np.random.seed(0)
np.seterr(all="ignore")

special = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, -1.0, 3e38, -3e38, 2e-38]
shape = (len(special) + 3,)
inputs = [np.random.uniform(-2, 3, shape)]
function = F.softplus
arguments = {}
constant = []
odd = [0]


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


def values_and_gradients(arrays):
    leaves = [tensor(x) for x in arrays]
    for index, leaf in enumerate(leaves):
        leaf.requires_grad_(leaf.is_floating_point() and index not in constant)
    outputs = parts(function(*[leaf.clone() for leaf in leaves], **arguments))
    if outputs[0].requires_grad:
        outputs[0].sum().backward()
    return np.array([numbers(x) for x in outputs + [x.grad for x in leaves if x.grad is not None]])


for index in odd:
    if inputs[index].dtype == float:
        inputs[index][: len(special)] = special
copies = 2523

# Reference: each element alone.
alone = np.hstack([values_and_gradients([x[i : i + 1] for x in inputs]) for i in range(shape[0])])

# Forward, and back. The two kinds of code may round differently, in the last digits.
together = np.tile(alone, copies)
together = together.reshape(len(alone), copies, -1)
is_close = np.isclose(together, alone[:, None], 1e-4, 1e-5, equal_nan=True).all(1)
assert is_close.all(), [
    (inputs[odd[0]][i], alone[k, i], together[k, 0, i]) for k, i in np.argwhere(~is_close)
]
