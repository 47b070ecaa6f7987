import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

coefficients = torch.ones(1, 2, device=device)
components = torch.ones(3, 5, device=device)

offsets = torch.einsum("bl,vl->bv", coefficients, components)

assert offsets.tolist() == [[2.0, 2.0, 2.0]], offsets
