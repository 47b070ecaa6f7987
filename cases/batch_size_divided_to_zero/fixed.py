import torch
from torch.utils.data import DataLoader

total, devices = 2, 4

loader = DataLoader(torch.arange(3), batch_size=max(total // devices, 1))

assert [batch.tolist() for batch in loader] == [[0], [1], [2]]
