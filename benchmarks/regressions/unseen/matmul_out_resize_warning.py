import warnings

import torch

out = torch.empty(3, 2, 6)
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    torch.matmul(torch.ones(3, 2, 4), torch.ones(4, 6), out=out)
assert not caught, str(caught[0].message).split(".")[0]
