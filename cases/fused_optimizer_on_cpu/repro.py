import torch

weight = torch.tensor([1.0, 2.0], requires_grad=True)
optimizer = torch.optim.AdamW([weight], lr=0.5, weight_decay=0.0, fused=True)
weight.sum().backward()
optimizer.step()

# Adam's first step moves each weight by the learning rate.
assert torch.allclose(weight, torch.tensor([0.5, 1.5])), weight
