import sys

import torch
import torch.nn.functional as F

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

x = torch.tensor([1.5], dtype=torch.float64, device=device)
y = x * F.relu6(x + 3) / 6

assert abs(y.item() - 1.5 * 4.5 / 6) < 1e-12, y.item()
