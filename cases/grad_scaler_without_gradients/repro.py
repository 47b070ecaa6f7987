import sys

import torch
from torch import nn

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

model = nn.Sequential(nn.Linear(2, 4)).to(device)
optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
model[0] = nn.Linear(2, 1).to(device)
nn.init.zeros_(model[0].bias)
scaler = torch.amp.GradScaler(device, init_scale=8.0)

scaler.scale(model(torch.ones(2, device=device)).sum()).backward()
scaler.step(optimizer)

assert model[0].bias.item() == -0.5, model[0].bias
