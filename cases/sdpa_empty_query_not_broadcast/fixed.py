import sys

import torch
import torch.nn.functional as F

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

query = torch.ones(1, 2, 0, 8, device=device)
key = torch.ones(3, 2, 5, 8, device=device)
output = F.scaled_dot_product_attention(query.expand(3, -1, -1, -1), key, key)

assert output.shape == (3, 2, 0, 8), output.shape
