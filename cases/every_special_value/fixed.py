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
m = 5
shape = (n, c, m)
image = (n, c, m, 4)
volume = (n, c, m, 3, 4)
inputs = [np.random.uniform(-2, 3, shape)]
function = F.softplus
arguments = {}
reference = lambda x: np.logaddexp(0, x)
special = [np.nan]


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


first = inputs[0] = np.array(inputs[0])
if first.dtype != float:
    raise TypeError("only a float can be special")
first.flat[3 : 23 * len(special) : 23] = first.flat[0]
given = [tensor(x) for x in inputs]

# Forward.
outputs = parts(function(*given, **arguments))
values = [numbers(output) for output in outputs]

# Reference, in float64. float32 keeps seven digits, and a sum or a solver may lose three of them.
expected = [numbers(part) for part in parts(reference(*inputs, **arguments))]
assert [x.shape for x in values] == [x.shape for x in expected], [x.shape for x in values]
for got, want in zip(values, expected):
    is_undefined = np.isnan(want) & ~np.isnan(special).any()
    is_close = np.isclose(got, want.astype(np.float32), 1e-3, 1e-4, equal_nan=True)
    assert (is_close | is_undefined).all(), (got[~is_close], want[~is_close])
