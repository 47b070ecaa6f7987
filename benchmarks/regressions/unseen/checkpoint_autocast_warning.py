import warnings

import torch
from torch.utils.checkpoint import checkpoint

x = torch.ones(2, requires_grad=True)
loss = checkpoint(torch.sin, x, use_reentrant=False).sum()
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    loss.backward()
assert not caught, caught[0].message
