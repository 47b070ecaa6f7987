"""torch.distributed, in a group of one process."""

import contextlib
import tempfile

import torch
import torch.nn as nn

from catalogue.compilers import ramp

MOST_DRAWS = 40


@contextlib.contextmanager
def own_group():
    with tempfile.TemporaryDirectory() as folder:
        torch.distributed.init_process_group(
            "gloo", init_method=f"file://{folder}/store", rank=0, world_size=1
        )
        try:
            yield torch.distributed
        finally:
            torch.distributed.destroy_process_group()


def collective(
    *,
    apply=(
        lambda group, x, out: group.all_reduce(x),
        lambda group, x, out: group.all_reduce(x, group.ReduceOp.MAX, async_op=True).wait(),
        lambda group, x, out: group.broadcast(x, 0, group=group.new_group([0])),
        lambda group, x, out: group.all_gather([out], x),
        lambda group, x, out: group.all_gather_into_tensor(out, x),
        lambda group, x, out: group.gather(x, [out]),
        lambda group, x, out: group.scatter(out, [x]),
        lambda group, x, out: group.all_gather_object([None], {"a": x}),
        lambda group, x, out: group.broadcast_object_list([x, "text"]),
        lambda group, x, out: group.barrier(),
    ),
    make=(lambda: ramp(2, 3), lambda: ramp(2, 3).long(), lambda: ramp(2, 3).bfloat16()),
):
    x = make()
    out = torch.zeros_like(x)
    with own_group() as group:
        apply(group, x, out)
    return x, out


def data_parallel(
    *,
    options=(
        {},
        {"find_unused_parameters": True},
        {"gradient_as_bucket_view": True},
        {"static_graph": True},
        {"broadcast_buffers": False},
    ),
    how=("plainly", "accumulating", "joined"),
):
    inner = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2), nn.Tanh())
    with own_group():
        model = nn.parallel.DistributedDataParallel(inner, **options)
        for step in range(2):
            context = contextlib.ExitStack()
            if how == "accumulating" and not step:
                context = model.no_sync()
            if how == "joined":
                context = model.join()
            with context:
                model(ramp(3, 2)).exp().sum().backward()
        # The model goes first, since freeing it after its group can deadlock.
        del model, context
    return inner[1].weight.grad, inner[1].running_mean


def sharded_tensor(
    *,
    place=("Shard", "Replicate"),
    then=(
        lambda d: d @ d.t(),
        lambda d: d.sum(0),
        lambda d: d.softmax(-1)[1:],
        lambda d: torch.cat([d, d]).view(-1),
    ),
):
    from torch.distributed import tensor as sharding

    with own_group() as group:
        mesh = group.device_mesh.init_device_mesh("cpu", (1,))
        placement = sharding.Shard(0) if place == "Shard" else sharding.Replicate()
        return then(sharding.distribute_tensor(ramp(2, 3), mesh, [placement])).full_tensor() + 0
