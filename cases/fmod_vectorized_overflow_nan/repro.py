import math

import torch

dividend = torch.full((64,), 3e37)
divisor = torch.full((64,), 0.007)
rest = torch.fmod(dividend, divisor)

expected = math.fmod(dividend[0].item(), divisor[0].item())
assert rest.tolist() == [expected] * 64, f"expected {expected}, got {rest[0].item()}"
