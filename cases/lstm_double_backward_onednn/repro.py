import torch
from torch import nn


def penalty_gradient(dtype):
    torch.manual_seed(0)
    lstm = nn.LSTM(2, 3).to(dtype)
    steps = torch.randn(4, 1, 2).to(dtype).requires_grad_()
    (slope,) = torch.autograd.grad(lstm(steps)[0].sum(), steps, create_graph=True)
    (slope**2).sum().backward()
    return lstm.weight_hh_l0.grad.double()


single, double = penalty_gradient(torch.float32), penalty_gradient(torch.float64)

assert torch.allclose(single, double, atol=1e-5), "float32 and float64 disagree"
