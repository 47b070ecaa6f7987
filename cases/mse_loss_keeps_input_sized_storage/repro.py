import io
import sys

import torch
import torch.nn.functional as F

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

prediction = torch.zeros(500, 500, device=device)
loss = F.mse_loss(prediction, prediction + 2)
history = [loss.detach()]

saved = io.BytesIO()
torch.save(history, saved)
kilobytes = len(saved.getvalue()) // 1000

assert history[0].item() == 4, history
assert kilobytes < 10, f"one number took {kilobytes} kB"
