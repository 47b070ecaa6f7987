import torch

# The frame of each tick, for a clock that ticks twice in a frame.
frames = torch.arange(0, 3, 0.5, dtype=torch.int64)

assert len(frames) == 6, frames
