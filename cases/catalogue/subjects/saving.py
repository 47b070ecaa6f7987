"""Files that the good build saved, and both builds load."""

import collections
import io
import pathlib
import shutil
import tempfile
import zipfile

import numpy as np
import torch
import torch.nn as nn

from catalogue.compilers import ramp

MOST_DRAWS = 300


def objects_saved(
    *,
    make=(
        lambda: ramp(2, 3).t(),
        lambda: ramp(0),
        lambda: ramp().bfloat16(),
        lambda: ramp().to(torch.complex64).conj(),
        lambda: ramp() > 0,
        lambda: ramp().to(torch.float8_e4m3fn).view(torch.uint8),
        lambda: nn.Parameter(ramp()),
        lambda: ramp(2, 2).to_sparse(),
        lambda: ramp(2, 2).to_sparse_csr(),
        lambda: torch.quantize_per_tensor(ramp(), 0.25, 0, torch.qint8),
        lambda: ramp().to("meta"),
        lambda: list(ramp().chunk(2)),
        lambda: collections.OrderedDict(a=ramp(), b=[1, 2.5, None, "text", True]),
        lambda: (torch.Size([2, 3]), torch.float16, torch.device("cpu"), 1j, 2**70),
        lambda: (len({1, 2}), b"bytes", collections.Counter("aab")),
        lambda: np.arange(3.0),
        lambda: torch.get_rng_state(),
    ),
    saved_with=({}, {"_use_new_zipfile_serialization": False}, {"pickle_protocol": 4}),
    loaded_with=(
        {},
        {"weights_only": True},
        {"weights_only": False},
        {"map_location": "cpu"},
        {"map_location": {"cpu": "cpu"}},
        {"map_location": lambda storage, where: storage},
        {"mmap": True},
    ),
    source=(str, pathlib.Path, lambda name: io.BytesIO(pathlib.Path(name).read_bytes())),
):
    with tempfile.NamedTemporaryFile() as file:
        torch.save(make(), file.name, **saved_with)
        path = pathlib.Path(file.name)
        path.write_bytes(carried(path.read_bytes()))  # noqa: F821
        return torch.load(source(file.name), **loaded_with)


def checkpoint_saved(*, part=("model", "optimizer", "scheduler"), rule=("SGD", "AdamW")):
    import torch.distributed.checkpoint as checkpoint

    def state(steps):
        model = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2))
        optimizer = getattr(torch.optim, rule)(model.parameters(), lr=0.1)
        scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 1)
        for _ in range(steps):
            model(ramp(3, 2)).cos().sum().backward()
            optimizer.step()
            scheduler.step()
        holder = {"model": model, "optimizer": optimizer, "scheduler": scheduler}[part]
        return {part: holder.state_dict()}

    with tempfile.TemporaryDirectory() as folder:
        checkpoint.save(state(2), checkpoint_id=f"{folder}/new")
        packed = pathlib.Path(shutil.make_archive(f"{folder}/new", "zip", f"{folder}/new"))
        zipfile.ZipFile(io.BytesIO(carried(packed.read_bytes()))).extractall(f"{folder}/old")  # noqa: F821
        loaded = state(1)
        checkpoint.load(loaded, checkpoint_id=f"{folder}/old")
    return loaded[part].get("0.weight"), loaded[part].get("last_epoch")
