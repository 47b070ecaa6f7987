import sys

import torch
import torch.nn as nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"


def clipped(gradient):
    weight = torch.zeros_like(gradient)
    weight.grad = gradient.clone()
    nn.utils.clip_grad_value_([weight], 1.0)
    return weight.grad


x = torch.tensor([0.5, 3.0], device=device)
y = torch.jit.trace(clipped, x, check_trace=False)(x)

assert y.tolist() == [0.5, 1.0], y
