import math
import sys

import torch
import torch.nn as nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

layer = nn.Linear(2, 1, bias=False).to(device, torch.float64)
nn.init.ones_(layer.weight)
layer = nn.utils.weight_norm(layer)
nn.init.ones_(layer.weight_g)
x = torch.tensor([1.0, 0.0], dtype=torch.float64, device=device)
y = layer(x)

assert abs(y.item() - math.sqrt(0.5)) < 1e-12, y.item()
