import torch


def rows_true(flags):
    return torch.all(flags, dim=1, out=torch.empty(0, dtype=torch.bool))


flags = torch.tensor([[True, True], [True, False], [False, False]])
got = torch.compile(rows_true, backend="eager", fullgraph=True)(flags)
assert got.tolist() == [True, False, False], got
