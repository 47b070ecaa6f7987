import torch
import torch.fx


def fold(x):
    return torch.reshape(x, (x.shape[0], 2, -1))


assert torch.fx.symbolic_trace(fold)(torch.rand(3, 4)).shape == (3, 2, 2)
