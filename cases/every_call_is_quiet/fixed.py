import math
import sys
import warnings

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
constant = []


def parts(result):
    if isinstance(result, (tuple, list)):
        return [part for item in result for part in parts(item)]
    is_complex = torch.is_tensor(result) and "complex" in str(result.dtype)
    if is_complex or (isinstance(result, (np.ndarray, np.generic)) and result.dtype.kind == "c"):
        return [result.real, result.imag]
    return [result]


def tensor(x, dtype=torch.float32):
    x = torch.from_numpy(np.array(x)).to(device)
    return x.to(dtype) if x.is_floating_point() else x


leaves = [tensor(x) for x in inputs]
for index, leaf in enumerate(leaves):
    leaf.requires_grad_(leaf.is_floating_point() and index not in constant)

# Forward, and back. torch gives some warnings once a process, unless it is told otherwise.
torch.set_warn_always(True)
try:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        outputs = parts(function(*[leaf.clone() for leaf in leaves], **arguments))
        if getattr(outputs[0], "requires_grad", False):
            outputs[0].sum().backward()
finally:
    torch.set_warn_always(False)
assert not caught, caught[0].message
