import torch

torch.manual_seed(0)
points = torch.rand(40, 8, requires_grad=True)
torch.cdist(points, points.detach().clone()).sum().backward()
assert torch.isfinite(points.grad).all(), "the gradient is not finite"
