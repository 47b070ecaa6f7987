import sys
import warnings

import torch
from torch import nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

torch.manual_seed(0)
layer = nn.TransformerEncoderLayer(16, 4, 32, batch_first=True).to(device).eval()
tokens = torch.randn(1, 4, 16).to(device)
padding = torch.tensor([[False, False, False, True]], device=device)

warnings.simplefilter("error", UserWarning)
warnings.filterwarnings("ignore", "Converting mask without torch.bool")
with torch.no_grad():
    padded = layer(tokens, src_key_padding_mask=padding)
    trimmed = layer(tokens[:, :3])

assert torch.allclose(padded[:, :3], trimmed, atol=1e-4), "the padding changed the result"
