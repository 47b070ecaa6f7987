import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"


class Config:
    offset = 1


@torch.compile(backend="eager")
def shift(x, offset):
    return x + offset


zero = torch.zeros(1, device=device)
before = shift(zero, Config.offset).item()
Config.offset = 7
after = shift(zero, Config.offset).item()

assert (before, after) == (1, 7), (before, after)
