import sys

import torch
from torch import nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

with torch.device("meta"):
    norm = nn.LayerNorm(2)
state = {"weight": torch.ones(2, device=device), "bias": torch.zeros(2, device=device)}
norm.load_state_dict(state)

scaled = torch.ones(2, device=device) * norm.weight

assert scaled.tolist() == [1.0, 1.0], scaled
