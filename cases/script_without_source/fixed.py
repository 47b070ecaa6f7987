import torch

names = {"__name__": "packed"}
exec("def double(x):\n    return x * 2", names)
x = torch.ones(2)

double = torch.jit.trace(names["double"], x)

assert double(x).tolist() == [2.0, 2.0]
