import warnings

import torch


def scale(x, factor):
    return x * factor


compiled = torch.compile(scale, backend="eager", fullgraph=True, dynamic=False)
compiled(torch.ones(2), 3)
torch.compiler.set_stance("eager_on_recompile")
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    compiled(torch.ones(2), 4)
assert not caught, str(caught[0].message).split(". ")[0]
