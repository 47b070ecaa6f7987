import sys

import torch
from torch import nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

conv = nn.Conv2d(3, 6, kernel_size=3).to(device)
image = torch.ones(3, 8, 8, device=device)  # channels, height, width

features = conv(image)

assert features.shape == (6, 6, 6), features.shape
