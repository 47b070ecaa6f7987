import math
import sys

import torch
import torch.nn.functional as F

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

log_probs = torch.zeros(6, 2, 4, device=device).log_softmax(2)
targets = torch.tensor([1, 3], dtype=torch.int32)
lengths = [torch.tensor([size, size], dtype=torch.int32) for size in (6, 1)]
loss = F.ctc_loss(log_probs, targets, *lengths)

# A single label fills one of the 21 stretches of six steps, and each path has probability 1 / 4^6.
assert abs(loss.item() - math.log(4**6 / 21)) < 1e-3, loss
