import sys

import torch
import torch.nn as nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

x = torch.zeros(3, 4, 0, 4, device=device, requires_grad=True)
weight = torch.ones(4, device=device, requires_grad=True)
bias, mean, variance = (torch.full((4,), value, device=device) for value in (0.0, 0.0, 1.0))
y = nn.functional.batch_norm(x, mean, variance, weight, bias, training=True)
y.sum().backward()

assert weight.grad.tolist() == [0, 0, 0, 0], weight.grad
