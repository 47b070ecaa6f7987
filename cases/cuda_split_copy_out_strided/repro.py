import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

x = torch.arange(12.0, device=device).reshape(4, 3)
out = [torch.zeros(3, 2, device=device).t() for _ in range(2)]
torch.split_with_sizes_copy(x, [2, 2], out=out)

assert out[0].tolist() == [[0, 1, 2], [3, 4, 5]], out[0]
