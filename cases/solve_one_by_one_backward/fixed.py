import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

stiffness = torch.tensor([[[2.0]], [[4.0]]], device=device, requires_grad=True)
force = torch.tensor([[8.0], [16.0]], device=device)
stretch = force / stiffness.squeeze(-1)
stretch.sum().backward()

# The derivative of f/k by k is -f/k^2.
assert stiffness.grad.tolist() == [[[-2]], [[-1]]], stiffness.grad
