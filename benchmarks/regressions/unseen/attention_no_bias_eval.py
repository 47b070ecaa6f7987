import torch

layer = torch.nn.MultiheadAttention(8, 2, bias=False, batch_first=True).eval()
x = torch.rand(2, 3, 8)
assert layer(x, x, x)[0].shape == x.shape
