import torch

source = torch.arange(4000.0).reshape(10, 100, 4)
index = (torch.arange(100) % 10).as_strided((1, 100, 4), (1, 1, 0))
got = torch.gather(source, 0, index)
wrong = (got != torch.gather(source, 0, index.contiguous())).sum().item()
assert wrong == 0, f"{wrong} of {got.numel()} values are wrong"
