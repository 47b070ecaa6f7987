import tempfile

import torch
import torch.distributed.checkpoint as dcp


def build():
    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1.0)
    return optimizer, torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5)


optimizer, scheduler = build()
optimizer.step()
scheduler.step()
# Releases before 2.8 did not write this entry.
old_state = {k: v for k, v in scheduler.state_dict().items() if k != "_is_initial"}

_, resumed = build()
state = {"scheduler": resumed.state_dict()}
with tempfile.TemporaryDirectory() as folder:
    dcp.save({"scheduler": old_state}, checkpoint_id=folder)
    dcp.load(state, checkpoint_id=folder)
resumed.load_state_dict(state["scheduler"])

assert resumed.last_epoch == 1, f"expected epoch 1, got {resumed.last_epoch}"
