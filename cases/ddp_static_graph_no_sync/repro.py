import tempfile

import torch
import torch.distributed as dist
from torch import nn

folder = tempfile.mkdtemp()
dist.init_process_group("gloo", init_method=f"file://{folder}/store", rank=0, world_size=1)
layer = nn.Linear(2, 1)
model = nn.parallel.DistributedDataParallel(layer, static_graph=True)
with model.no_sync():
    model(torch.ones(3, 2)).sum().backward()
model(torch.ones(3, 2)).sum().backward()
del model  # a DDP model that outlives its group can deadlock when it is freed
dist.destroy_process_group()

assert layer.bias.grad.tolist() == [6], layer.bias.grad
