"""Data loading."""

import collections

import numpy as np
import torch
import torch.utils.data as data

MOST_DRAWS = 150
Pair = collections.namedtuple("Pair", "x y")


class Squares(data.Dataset):
    def __len__(self):
        return 7

    def __getitem__(self, index):
        return index * index


class Batched(Squares):
    def __getitems__(self, indices):
        return [-index for index in indices]


class Counting(data.IterableDataset):
    def __iter__(self):
        info = data.get_worker_info()
        return iter(range(7) if info is None else range(info.id, 7, info.num_workers))


class Noisy(Squares):
    def __getitem__(self, index):
        return torch.rand(1)


class Backwards(data.Sampler):
    def __init__(self):
        pass

    def __iter__(self):
        return iter([2, 1, 0])

    def __len__(self):
        return 3


def loader(
    *,
    make=(
        Squares,
        Batched,
        Counting,
        Noisy,
        lambda: list(range(5)),
        lambda: np.arange(10.0).reshape(5, 2),
        lambda: data.TensorDataset(torch.arange(5), torch.arange(5.0)),
        lambda: data.Subset(Batched(), [4, 0, 2]),
        lambda: data.Subset(Squares(), torch.tensor([4, 0, 2])),
        lambda: data.ConcatDataset([Squares(), [1, 2]]),
        lambda: data.ChainDataset([Counting(), Counting()]),
        lambda: data.StackDataset(a=Squares(), b=Batched()),
        lambda: data.datapipes.iter.IterableWrapper(range(7)).shuffle().sharding_filter(),
    ),
    batch_size=(2, None, 10, np.int64(3)),
    options=(
        {},
        {"shuffle": True},
        {"drop_last": True},
        {"sampler": Backwards()},
        {"collate_fn": list},
        {"shuffle": True, "generator": torch.Generator().manual_seed(1)},
    ),
    workers=({}, {"num_workers": 2}, {"num_workers": 1, "persistent_workers": True}),
):
    batches = data.DataLoader(make(), batch_size, **options, **workers)
    return [list(batches) for _ in range(2)]


def subclassed(*, base=("Subset", "ConcatDataset", "TensorDataset", "StackDataset")):
    class Negated(getattr(data, base)):
        def __getitem__(self, index):
            return "own", super().__getitem__(index)

    given = {"Subset": ([1, 2, 3], [0, 2]), "ConcatDataset": ([[1], [2]],)}
    return list(data.DataLoader(Negated(*given.get(base, [torch.arange(2)])), 2))


def sampler(
    *,
    make=(
        lambda: data.SequentialSampler(range(5)),
        lambda: data.RandomSampler(range(5)),
        lambda: data.RandomSampler(range(5), num_samples=12),
        lambda: data.RandomSampler(range(5), replacement=True, num_samples=40),
        lambda: data.SubsetRandomSampler([4, 7, 9]),
        lambda: data.WeightedRandomSampler([0.0, 1, 3], 6),
        lambda: data.WeightedRandomSampler(torch.tensor([2, 1, 3]), 2, replacement=False),
        lambda: data.DistributedSampler(range(7), 3, 1),
        lambda: data.DistributedSampler(range(7), 3, 2, shuffle=False, drop_last=True),
        lambda: data.DistributedSampler(range(2), 5, 4),
        Backwards,
    ),
    batch_size=(None, 2),
    drop_last=(False, True),
):
    indices = data.BatchSampler(make(), batch_size, drop_last) if batch_size else make()
    return len(indices), list(indices), list(indices)


def split(*, lengths=([3, 4], [0.5, 0.5], [0.3, 0.3, 0.4], [7, 0], np.array([2, 5]))):
    return [list(part) for part in data.random_split(range(7), lengths)]


def collated(
    *,
    item=(
        1,
        0.5,
        True,
        "a",
        np.float32(1),
        np.ones(2, "uint8"),
        np.array(1.0),
        torch.ones(2),
        torch.tensor(1, dtype=torch.bfloat16),
        torch.Size([1, 2]),
        range(2),
    ),
    hold=(
        lambda item: item,
        lambda item: (item, item),
        lambda item: [item],
        lambda item: {"a": item},
        lambda item: collections.OrderedDict(a=item),
        lambda item: collections.defaultdict(list, a=item),
        lambda item: Pair(item, 1),
    ),
    batch_size=(2, None),
):
    return list(data.DataLoader([hold(item)] * 2, batch_size))


def own_pipe():
    global Sharded  # so that it can be pickled

    class Sharded(data.IterDataPipe):
        count, index = 1, 0

        def __iter__(self):
            return iter(range(self.index, 7, self.count))

        def is_shardable(self):
            return True

        def apply_sharding(self, count, index):
            self.count, self.index = count, index

    return Sharded()


def piped(
    *,
    then=(
        lambda pipe: pipe.map(abs).filter(bool).batch(2).unbatch(),
        lambda pipe: pipe.zip(own_pipe().concat(type(pipe)([9]))),
        lambda pipe: pipe.fork(2)[1],
        lambda pipe: pipe.demux(2, bool)[1].mux(own_pipe()),
        lambda pipe: pipe.batch(3).collate(),
        lambda pipe: pipe.sharding_filter(),
        lambda pipe: own_pipe(),
    ),
    workers=(0, 2),
):
    pipe = then(data.datapipes.iter.IterableWrapper(range(7)))
    return list(data.DataLoader(pipe, batch_size=None, num_workers=workers))


def converted_by_default(
    *,
    convert=(data.dataloader.default_collate, lambda batch: data.default_convert(batch)),
    batch=([1, 2], [np.ones(2)], [Pair(1, "a")], [{"a": [1.5]}], [b"a"], [np.bool_(True)]),
):
    return convert(batch)
