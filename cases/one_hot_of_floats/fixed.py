import sys

import torch
import torch.nn.functional as F

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

labels = torch.tensor([2.0, 0.0], device=device)

rows = F.one_hot(labels.long(), 3)

assert rows.tolist() == [[0, 0, 1], [1, 0, 0]], rows
