import copy
import warnings

import torch

program = torch.export.export(torch.nn.ReLU(), (torch.ones(2),))
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    copy.deepcopy(program)
assert not caught, caught[0].message
