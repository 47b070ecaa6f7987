import os
import sys

# The runner sets this to 0, which would turn TF32 off whatever torch asks for.
os.environ.pop("NVIDIA_TF32_OVERRIDE", None)

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"
torch.manual_seed(0)

torch.backends.cuda.matmul.allow_tf32 = False
values = 1 + torch.rand(512, 512, device=device)
product = values @ torch.eye(512, device=device)

error = (product - values).abs().max().item()
assert error < 1e-5, error
