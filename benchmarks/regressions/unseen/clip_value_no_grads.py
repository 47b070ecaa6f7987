import torch

torch.nn.utils.clip_grad_value_(torch.nn.Linear(2, 2).parameters(), 1.0)
