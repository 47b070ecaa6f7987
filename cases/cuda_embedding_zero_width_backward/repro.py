import sys

import torch
import torch.nn.functional as F

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

table = torch.zeros(5, 0, device=device, requires_grad=True)
other = torch.ones(2, 1, device=device, requires_grad=True)
rows = F.embedding(torch.tensor([1, 3], device=device), table)
torch.cat([rows, other], 1).sum().backward()

assert other.grad.tolist() == [[1], [1]], other.grad
