import torch

torch.manual_seed(0)
kept = torch.nn.Dropout2d(0.5)(torch.ones(4, 64, 5)) != 0
channels_kept = kept[:, :, 0].sum(1).tolist()
assert all(0 < n < 64 for n in channels_kept), f"channels kept per sample: {channels_kept}"
