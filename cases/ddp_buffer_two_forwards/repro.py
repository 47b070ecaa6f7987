import tempfile

import torch
import torch.distributed as dist
from torch import nn

folder = tempfile.mkdtemp()
dist.init_process_group("gloo", init_method=f"file://{folder}/store", rank=0, world_size=1)
norm = nn.BatchNorm1d(1)
critic = nn.parallel.DistributedDataParallel(norm)
real, fake = torch.tensor([[1.0], [2.0]]), torch.tensor([[3.0], [5.0]])
(critic(real).sum() + critic(fake).sum()).backward()
del critic  # a DDP model that outlives its group can deadlock when it is freed
dist.destroy_process_group()

assert norm.bias.grad.tolist() == [4], norm.bias.grad
