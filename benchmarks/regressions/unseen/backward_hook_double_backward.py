import torch

layer = torch.nn.Tanh()
layer.register_full_backward_hook(lambda module, grad_in, grad_out: None)
x = torch.ones(2, requires_grad=True)
(slope,) = torch.autograd.grad(layer(x).sum(), x, create_graph=True)
slope.sum().backward()
