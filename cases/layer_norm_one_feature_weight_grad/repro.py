import torch
import torch.nn.functional as F

readings = torch.tensor([[4321.7], [987.3], [20011.9]])
weight = torch.ones(1, requires_grad=True)
bias = torch.zeros(1, requires_grad=True)
F.layer_norm(readings, (1,), weight, bias).sum().backward()

assert abs(weight.grad.item()) < 1e-4, f"expected 0, got {weight.grad.item()}"
