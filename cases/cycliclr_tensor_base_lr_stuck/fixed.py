import torch
from torch.optim.lr_scheduler import CyclicLR

optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1.0, momentum=0.9)
scheduler = CyclicLR(optimizer, base_lr=0.5, max_lr=1.0, step_size_up=2)

rates = []
for _ in range(5):
    rates.append(float(optimizer.param_groups[0]["lr"]))
    optimizer.step()
    scheduler.step()

assert rates == [0.5, 0.75, 1.0, 0.75, 0.5], rates
