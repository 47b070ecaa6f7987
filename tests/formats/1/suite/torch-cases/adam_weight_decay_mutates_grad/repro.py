import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

weight = torch.full((3,), 2.0, device=device, requires_grad=True)
optimizer = torch.optim.Adam([weight], lr=0.1, weight_decay=0.5)
weight.sum().backward()
gradient = weight.grad
optimizer.step()

assert gradient.tolist() == [1.0, 1.0, 1.0], gradient
