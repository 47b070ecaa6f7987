import numpy as np
import torch
import torch.nn.functional as F

inputs = [np.linspace(-2, 2, 6).reshape(2, 3)]
function = F.relu
arguments = {}
reference = lambda x: np.maximum(x, 0)  # noqa: E731
layout = torch.Tensor.contiguous

# Forward.
x = torch.tensor(inputs[0], dtype=torch.float32, requires_grad=True)
y = function(x, **arguments)

# Reference.
assert np.allclose(y.detach().numpy(), reference(*inputs, **arguments), atol=1e-5), y

# Backward.
weights = np.arange(6.0).reshape(2, 3)
y.backward(layout(torch.tensor(weights, dtype=torch.float32)))
above, below = (reference(inputs[0] + step, **arguments) for step in (1e-4, -1e-4))
assert np.allclose(x.grad.numpy(), weights * (above - below) / 2e-4, atol=1e-3), x.grad
