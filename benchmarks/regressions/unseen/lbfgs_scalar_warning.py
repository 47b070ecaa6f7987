import warnings

import torch

weight = torch.ones(2, requires_grad=True)
optimizer = torch.optim.LBFGS([weight])


def closure():
    optimizer.zero_grad()
    loss = (weight**2).sum()
    loss.backward()
    return loss


with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    optimizer.step(closure)
assert not caught, str(caught[0].message).splitlines()[0]
