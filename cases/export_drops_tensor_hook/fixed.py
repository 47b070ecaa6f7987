import sys

import torch
from torch import nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"


class Damped(nn.Module):
    def forward(self, x):
        hidden = 4 * x
        hidden = (hidden + hidden.detach()) / 2
        return hidden + 1


x = torch.ones(2, device=device, requires_grad=True)
torch.export.export(Damped(), (x,)).module()(x).sum().backward()

assert x.grad.tolist() == [2, 2], x.grad
