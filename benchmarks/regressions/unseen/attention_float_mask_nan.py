import torch

torch.manual_seed(0)
layer = torch.nn.MultiheadAttention(8, 2, batch_first=True).eval()
x, bias = torch.rand(2, 4, 8), torch.rand(4, 4)
expected = layer(x, x, x, attn_mask=bias)[0]
with torch.no_grad():
    got = layer(x, x, x, attn_mask=bias)[0]
assert torch.allclose(got, expected, atol=1e-4), f"{got.isnan().sum()} of {got.numel()} are NaN"
