import torch
from torch.optim import lr_scheduler

optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1.0)
halved = lr_scheduler.ConstantLR(optimizer, factor=0.5, total_iters=10)
opening = lr_scheduler.ChainedScheduler([halved, lr_scheduler.ExponentialLR(optimizer, 0.5)])
closing = lr_scheduler.ExponentialLR(optimizer, 0.75)
scheduler = lr_scheduler.SequentialLR(optimizer, [opening, closing], milestones=[3])

rates = []
for _ in range(5):
    rates.append(optimizer.param_groups[0]["lr"])
    optimizer.step()
    scheduler.step()

assert rates == [0.5, 0.25, 0.125, 1.0, 0.75], rates
