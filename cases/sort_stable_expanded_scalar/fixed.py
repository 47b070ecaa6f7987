import torch

scores = torch.tensor(2.5).expand(1, 1).clone(memory_format=torch.contiguous_format)
values, order = torch.sort(scores, dim=1, descending=True, stable=True)

assert (values.tolist(), order.tolist()) == ([[2.5]], [[0]]), (values, order)
