import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

x = torch.arange(11.0, device=device)
found = torch.quantile(x, 0.7, interpolation="lower")

assert found.item() == 7, found
