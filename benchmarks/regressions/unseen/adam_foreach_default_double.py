import torch

torch.set_default_dtype(torch.float64)
weight = torch.ones(3, dtype=torch.float32, requires_grad=True)
weight.sum().backward()
torch.optim.Adam([weight], foreach=True).step()
