import copy

import numpy as np
import torch

function = torch.optim.lr_scheduler.ExponentialLR
arguments = {"gamma": 0.8}
reference = lambda epoch, gamma: gamma**epoch
interruption = "none"


def build():
    optimizer = torch.optim.SGD([torch.ones(1, requires_grad=True)], lr=1.0, momentum=0.9)
    return optimizer, function(optimizer, **arguments)


interruption = "none"
optimizer, scheduler = build()
metrics = [1.0] if "Plateau" in type(scheduler).__name__ else []

# Forward.
rates = []
for epoch in range(10):
    if epoch == 4 and interruption == "resumed":
        states = copy.deepcopy([optimizer.state_dict(), scheduler.state_dict()])
        optimizer, scheduler = build()
        optimizer.load_state_dict(states[0])
        scheduler.load_state_dict(states[1])
    if epoch == 4 and interruption == "copied":
        optimizer, scheduler = copy.deepcopy((optimizer, scheduler))
    rates.append(optimizer.param_groups[0]["lr"])
    optimizer.step()
    scheduler.step(*metrics)

# Reference.
expected = [reference(epoch, **arguments) for epoch in range(10)]
assert np.allclose(rates, expected), (rates, expected)
