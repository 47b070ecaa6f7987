import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

x = torch.zeros(3, 4, 0, 4, device=device, requires_grad=True)
weight = torch.ones(4, device=device, requires_grad=True)
bias, mean, variance = (torch.full((4,), value, device=device) for value in (0.0, 0.0, 1.0))
y = torch.native_batch_norm(x, weight, bias, mean, variance, True, 0.1, 1e-5)[0]
y.sum().backward()

assert weight.grad.tolist() == [0, 0, 0, 0], weight.grad
