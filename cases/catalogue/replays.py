"""What the calls that `compare` has kept are written with, where one expression will not do."""

import operator  # noqa: F401  (for `x += y`)

import torch


def with_strides(x, strides):
    """The same values. Where a stride is zero, the first stands for all."""
    once = tuple(slice(None) if stride else slice(1) for stride in strides)
    laid_out = torch.empty_strided(x.shape, strides, dtype=x.dtype, device=x.device)
    laid_out[once].copy_(x[once])
    return laid_out


def assigned(x, index, value):
    x[index] = value
    return x


def updates_of(optimizer):
    """What two steps add to each parameter. The second shows the state that the first left."""
    parameters = [each for group in optimizer.param_groups for each in group["params"]]
    before = [each.detach().clone() for each in parameters]
    optimizer.step()
    optimizer.step()
    return [each.detach() - old for each, old in zip(parameters, before)]


def rates_of(optimizer, scheduler, given):
    """The learning rates after each step. `given` has what each step is passed, or None."""
    rates = []
    for each in given:
        optimizer.step()
        scheduler.step() if each is None else scheduler.step(each)
        rates.append([float(group["lr"]) for group in optimizer.param_groups])
    return torch.tensor(rates, dtype=torch.float64)
