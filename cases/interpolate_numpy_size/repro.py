import sys

import numpy as np
import torch
import torch.nn.functional as F

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

image = torch.tensor([[[[1.0, 2.0]]]], device=device)
height, width = np.array(image.shape[2:]) * 2
larger = F.interpolate(image, size=(height, width))

assert larger.tolist() == [[[[1, 1, 2, 2], [1, 1, 2, 2]]]], larger
