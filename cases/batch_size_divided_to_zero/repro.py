import torch
from torch.utils.data import DataLoader

total, devices = 2, 4

loader = DataLoader(torch.arange(3), batch_size=total // devices)

assert [batch.tolist() for batch in loader] == [[0], [1], [2]]
