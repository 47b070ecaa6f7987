import sys

import torch
import torch.nn.functional as F

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

x = -torch.ones(1, 2, 2, 2, device=device)
F.channel_shuffle(x, 1).clone().relu_()

assert x.eq(-1).all(), x
