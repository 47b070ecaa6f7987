import sys

import torch
from torch import nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"


class Double(nn.Module):
    def forward(self, x):
        if isinstance(x, torch.Tensor):
            return 2 * x
        return x + 0


x = torch.ones(2, device=device)
output = torch.export.export(Double(), (x,)).module()(x)

assert output.tolist() == [2, 2], output
