import torch

# The largest int32 stands for a missing entry.
missing = 2**31 - 1
offsets = torch.tensor([missing] * 200 + [-1] * 50000, dtype=torch.int32)
ordered = torch.sort(offsets)[0]

assert ordered.tolist() == [-1] * 50000 + [missing] * 200, "not in order"
