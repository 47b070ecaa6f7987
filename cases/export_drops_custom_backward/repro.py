import sys

import torch
from torch import nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"


class Round(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.round()

    @staticmethod
    def backward(ctx, grad):
        return grad


class Quantize(nn.Module):
    def forward(self, x):
        return Round.apply(x)


x = torch.tensor([0.25, 1.75], device=device, requires_grad=True)
torch.export.export(Quantize(), (x,)).module()(x).sum().backward()

assert x.grad.tolist() == [1, 1], x.grad
