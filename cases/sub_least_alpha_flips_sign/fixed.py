import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

x, y = torch.zeros(1, device=device), torch.ones(1, device=device)
difference = torch.sub(x, y, alpha=-9223372036854775808.0)

assert difference.item() == 2.0**63, difference
