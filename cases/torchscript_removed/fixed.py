import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"


def swish(x):
    return x * torch.sigmoid(x)


inputs = torch.zeros(2, device=device)
activation = swish
output = activation(inputs)

assert output.tolist() == [0.0, 0.0], output
