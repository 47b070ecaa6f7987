import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

x = torch.tensor([[1.0], [3.0]], device=device, requires_grad=True)
weight, bias, mean = (torch.tensor([value], device=device) for value in (2.0, 0.0, 0.0))
variance = torch.ones(1, dtype=torch.float64, device=device)
y = torch.native_batch_norm(x, weight, bias, mean, variance, False, 0.1, 0.0)[0]
y.sum().backward()

assert x.grad.tolist() == [[2], [2]], x.grad
