import warnings

import torch

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    torch.matrix_exp(torch.eye(3) / 1000)
assert not caught, str(caught[0].message).split(".")[0]
