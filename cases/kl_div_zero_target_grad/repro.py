import sys

import torch
import torch.nn.functional as F

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

teacher = torch.tensor([[0.0, 1.0, -200.0]], device=device, requires_grad=True)
student = torch.tensor([[0.2, 0.5, 0.3]], device=device).log()
F.kl_div(student, teacher.softmax(1), reduction="sum").backward()

expected = torch.tensor([[-0.01646, 0.01646, 0.0]], device=device)
assert torch.allclose(teacher.grad, expected, atol=1e-4), teacher.grad
