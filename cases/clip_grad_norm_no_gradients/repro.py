import sys

from torch import nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

unused_head = nn.Linear(3, 1).to(device)
parameters = list(unused_head.parameters())
norm = nn.utils.clip_grad_norm_(parameters, max_norm=5.0)

assert float(norm) == 0, norm
