import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

matrices = torch.ones(3, 3, 0, device=device)

norms = torch.linalg.norm(matrices, ord=2, dim=(0, 1), keepdim=True)[0, 0]

assert norms.shape == (0,), norms.shape
