import tempfile

import torch
import torch.distributed as dist
from torch import nn
from torch.utils.checkpoint import checkpoint


class Twice(nn.Linear):
    def forward(self, x):
        for _ in range(2):
            x = checkpoint(super().forward, x, use_reentrant=True)
        return x


folder = tempfile.mkdtemp()
dist.init_process_group("gloo", init_method=f"file://{folder}/store", rank=0, world_size=1)
layer = Twice(1, 1, bias=False)
nn.init.constant_(layer.weight, 3)
model = nn.parallel.DistributedDataParallel(nn.Sequential(nn.PReLU(), layer))
model(torch.ones(1, 1)).sum().backward()
del model  # a DDP model that outlives its group can deadlock when it is freed
dist.destroy_process_group()

assert layer.weight.grad.item() == 6, layer.weight.grad
