import torch


def detect(x):
    return x * 2, None


x = torch.ones(2)
traced = torch.jit.trace(detect, x)

assert traced(x)[0].tolist() == [2.0, 2.0]
