import sys

import torch
from torch import nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"


class Quantize(nn.Module):
    def forward(self, x):
        return x + (x.round() - x).detach()


x = torch.tensor([0.25, 1.75], device=device, requires_grad=True)
torch.export.export(Quantize(), (x,)).module()(x).sum().backward()

assert x.grad.tolist() == [1, 1], x.grad
