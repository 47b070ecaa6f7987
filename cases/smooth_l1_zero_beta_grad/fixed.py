import sys

import torch
import torch.nn.functional as F

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

target = torch.tensor([4.0, 4.0, 4.0], device=device)
prediction = torch.tensor([3.0, 4.0, 6.0], device=device, requires_grad=True)
F.l1_loss(prediction, target, reduction="sum").backward()

assert prediction.grad.tolist() == [-1, 0, 1], prediction.grad
