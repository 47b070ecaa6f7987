import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

weight = torch.zeros(2, device=device, requires_grad=True)
optimizer = torch.optim.Adam([weight], lr=0.25, betas=(0, 0.99))
weight.grad = torch.tensor([3.0, -7.0], device=device)
optimizer.step()

# Adam's first step is the learning rate, against the sign of the gradient.
assert torch.allclose(weight.detach().cpu(), torch.tensor([-0.25, 0.25])), weight
