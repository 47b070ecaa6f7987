import io

import torch

buffer = io.BytesIO()
torch.save(torch.ones(2), buffer)
buffer.seek(0)

weight = torch.load(buffer)

assert weight.tolist() == [1.0, 1.0], weight
