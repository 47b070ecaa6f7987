from torch.utils.data import DataLoader, Subset


class Negated(Subset):
    def __getitem__(self, position):
        return -super().__getitem__(position)


batch = next(iter(DataLoader(Negated([1, 2, 3], [0, 2]), batch_size=2)))
assert batch.tolist() == [-1, -3], batch
