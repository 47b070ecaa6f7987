import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

values = torch.ones(1024, 2, dtype=torch.bfloat16, device=device)
index = torch.zeros(1024, 1, dtype=torch.int64, device=device).expand(-1, 2)
total = values.new_zeros(1, 2).scatter_add(0, index, values)

assert total.tolist() == [[1024, 1024]], total
