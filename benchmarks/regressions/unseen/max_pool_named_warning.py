import warnings

import torch
import torch.nn.functional as F

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    F.max_pool2d(torch.ones(1, 1, 4, 4), 2)
assert not caught, str(caught[0].message).split(". ")[0]
