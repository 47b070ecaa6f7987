import torch

x = torch.tensor([2.0], requires_grad=True)
(True**x).sum().backward()
assert x.grad.item() == 0
