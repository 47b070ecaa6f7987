import sys

import torch
from torch import nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"


def gather(module, inputs):
    module.weight.data = module.weight.data.view(3, 2)


table = nn.Embedding(3, 2).to(device)
table.weight.data = torch.arange(6.0, device=device)
table.register_forward_pre_hook(gather)

rows = table(torch.tensor([2], device=device))

assert rows.tolist() == [[4.0, 5.0]], rows
