import torch


def fill(target, values):
    target.view(target.dtype).copy_(values)


target = torch.zeros(3)
torch.compile(fill, backend="aot_eager")(target, torch.ones(3))
assert target.tolist() == [1, 1, 1], target
