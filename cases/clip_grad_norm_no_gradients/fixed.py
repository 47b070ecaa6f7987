import sys

from torch import nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

unused_head = nn.Linear(3, 1).to(device)
parameters = [p for p in unused_head.parameters() if p.grad is not None]
norm = nn.utils.clip_grad_norm_(parameters, max_norm=5.0) if parameters else 0.0

assert float(norm) == 0, norm
