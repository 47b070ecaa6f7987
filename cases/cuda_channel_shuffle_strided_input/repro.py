import sys

import torch
import torch.nn.functional as F

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

x = torch.arange(24.0, device=device).reshape(1, 4, 2, 3).transpose(2, 3)
y = F.channel_shuffle(x, 2)

assert torch.equal(y, x[:, [0, 2, 1, 3]]), y
