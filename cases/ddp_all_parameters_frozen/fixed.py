import tempfile

import torch
import torch.distributed as dist
from torch import nn

teacher = nn.Linear(2, 1, bias=False)
nn.init.ones_(teacher.weight)
teacher.weight.requires_grad = False

with tempfile.TemporaryDirectory() as folder:
    dist.init_process_group("gloo", "file://" + folder + "/meet", rank=0, world_size=1)
    score = teacher(torch.ones(2))
    dist.destroy_process_group()

assert score.item() == 2, score
