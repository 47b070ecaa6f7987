import torch
import torch.nn.functional as F

torch.manual_seed(0)
x = torch.randn(1, 1, 40, 40)
weight = torch.randn(16, 1, 3, 3)
expected = F.conv2d(x, weight, padding=1)
got = F.conv2d(x, weight.to(memory_format=torch.channels_last), padding=1)
error = (got - expected).abs().max().item()
assert error < 1e-3, f"largest error {error:.1f}"
