import torch

counts = torch.tensor([3, 9])
totals = torch.zeros(4)
totals.scatter_(0, torch.tensor([2, 0]), counts.to(totals.dtype))

assert totals.tolist() == [9, 0, 3, 0], totals
