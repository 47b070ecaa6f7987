import torch
import torch.nn.functional as F

x = torch.rand(1, 2, 4, 8, requires_grad=True)
(slope,) = torch.autograd.grad(F.scaled_dot_product_attention(x, x, x).sum(), x, create_graph=True)
slope.sum().backward()
