import torch
from torch import nn

torch.manual_seed(0)
layer = nn.TransformerEncoderLayer(16, 4, 32, dropout=0.0, batch_first=True)
tokens = torch.randn(3, 5, 16)
in_float32 = layer(tokens).detach()

layer.eval()
with torch.no_grad(), torch.autocast("cpu", dtype=torch.bfloat16):
    output = layer(tokens)

assert torch.allclose(output.float(), in_float32, atol=0.1), "far from the float32 result"
