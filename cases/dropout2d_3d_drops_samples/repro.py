import sys

import torch
import torch.nn.functional as F

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

torch.manual_seed(0)
sequences = torch.ones(8, 64, 3, device=device)
dropped = F.dropout2d(sequences, p=0.5, training=True)

# Each channel is zeroed or doubled as a whole, and each sample keeps about half of its 64.
totals = dropped.sum(2)
kept = sorted(set((totals == 6).sum(1).tolist()))
assert set(totals.flatten().tolist()) == {0, 6} and all(8 < n < 56 for n in kept), kept
