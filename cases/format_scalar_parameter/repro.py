import sys

import torch
from torch import nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

temperature = nn.Parameter(torch.tensor(0.0625, device=device))
line = f"temperature {temperature:.3e}"

assert line == "temperature 6.250e-02", line
