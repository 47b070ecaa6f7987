import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"


@torch.compile(backend="eager")
def squares(tensors):
    return torch._foreach_pow(tensors, 2)


results = squares([torch.tensor([3.0], device=device), torch.tensor([4.0], device=device)])

assert [each.item() for each in results] == [9, 16], results
