import math
import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

x = torch.zeros(2, 2, 2, device=device)
x[0, 0, 1] = math.inf
y = torch.linalg.matrix_exp(x.nan_to_num(posinf=0))

assert y[1].tolist() == [[1, 0], [0, 1]], y
