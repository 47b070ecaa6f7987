import sys

import torch
from torch import nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

features = torch.ones(1, 4, 3, device=device)
joined = torch.cat([features, features], dim=1)

normalised = nn.GroupNorm(2, 8).to(device)(joined)

assert normalised.shape == (1, 8, 3), normalised.shape
