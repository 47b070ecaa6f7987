import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

rows = [[4.0, 1.0, 2.0], [0.5, 3.0, 1.0], [2.0, 1.5, 1.0]]
matrix = torch.tensor(rows, device=device)
torch.linalg.eigvals(matrix.t().contiguous())

assert matrix.tolist() == rows, matrix
