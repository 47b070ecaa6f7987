import sys

import torch
import torch.nn.functional as F

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

x = torch.zeros(3, 0, 5, 4, device=device)
scale = torch.ones(0, device=device)
y = F.group_norm(x, 1, scale, scale)

assert y.shape == x.shape, y.shape
