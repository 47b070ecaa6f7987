import sys

import torch
import torch.nn.functional as F
from torch import nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"


class Encoder(nn.Module):
    def forward(self, x):
        return F.dropout(F.relu(x), p=0.5, training=self.training)


torch.manual_seed(0)
model = Encoder().eval()
output = model(torch.tensor([-1.0, 1.0, 2.0, 3.0], device=device))

# In evaluation, dropout neither removes nor scales anything.
assert output.tolist() == [0.0, 1.0, 2.0, 3.0], "dropout is still on"
