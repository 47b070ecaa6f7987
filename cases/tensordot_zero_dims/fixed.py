import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

rows = torch.tensor([1.0, 2.0], device=device)
columns = torch.tensor([3.0, 5.0, 7.0], device=device)
table = rows[:, None] * columns

assert table.tolist() == [[3, 5, 7], [6, 10, 14]], table
