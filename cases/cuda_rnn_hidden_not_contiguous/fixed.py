import sys

import torch
import torch.nn as nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

torch.manual_seed(0)
gru = nn.GRU(3, 4).to(device)
x = torch.randn(5, 2, 3, device=device)
hidden = torch.zeros(1, 2, 8, device=device)[..., :4]
output, _ = gru(x, hidden.contiguous())

# A state of zeros is the default.
assert torch.allclose(output, gru(x)[0], atol=1e-5), output
