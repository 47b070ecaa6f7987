import tempfile

import torch
import torch.distributed as dist
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Linear(2, 1)
        self.auxiliary = nn.Linear(2, 1)

    def forward(self, x):
        return self.head(x)


folder = tempfile.mkdtemp()
dist.init_process_group("gloo", init_method=f"file://{folder}/store", rank=0, world_size=1)
net = Net()
model = nn.parallel.DistributedDataParallel(net, find_unused_parameters=True)
for _ in range(2):
    model(torch.ones(3, 2)).sum().backward()
del model  # a DDP model that outlives its group can deadlock when it is freed
dist.destroy_process_group()

assert net.head.bias.grad.tolist() == [6.0], net.head.bias.grad
