import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

x = torch.eye(2, device=device).to_sparse_csr()
y = torch.add(x, 1.5)

assert y.tolist() == [[2.5, 1.5], [1.5, 2.5]], y
