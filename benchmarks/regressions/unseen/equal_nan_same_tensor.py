import torch

x = torch.tensor([1.0, float("nan")])
assert not torch.equal(x, x), "a tensor that holds NaN is equal to itself"
