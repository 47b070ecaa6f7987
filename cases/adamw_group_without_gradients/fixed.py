import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

backbone = torch.ones(1, device=device, requires_grad=False)
head = torch.ones(1, device=device, requires_grad=True)
groups = [{"params": [head]}]
optimizer = torch.optim.AdamW(groups, lr=0.25, weight_decay=0.0)
(backbone * head).sum().backward()
optimizer.step()

assert backbone.item() == 1 and abs(head.item() - 0.75) < 1e-6, (backbone, head)
