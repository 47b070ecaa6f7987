"""Layers and small modules under each of torch's converters."""

import copy
from typing import Dict, List, Tuple

import torch
import torch.nn as nn
import torch.nn.functional as F

from catalogue.compilers import ramp
from catalogue.contexts import through_bytes

MOST_DRAWS = 30


class Branching(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList([nn.Linear(4, 4), nn.GELU()])
        self.register_buffer("calls", torch.zeros(()))
        self.register_buffer("scale", torch.tensor(2.0), persistent=False)
        self.offset = torch.ones(4)

    def forward(self, x):
        self.calls.add_(1)
        for layer in self.layers:
            x = layer(x)
        if self.training:
            x = -x
        return x * self.scale + self.offset + self.calls


class Reshaping(nn.Module):
    def forward(self, x):
        y = x.reshape(x.size(0), -1)[:, 1::2]
        return torch.cat([y, y.new_zeros(x.size(0), 1)], 1) * torch.arange(9) / x.size(0)


class Collecting(nn.Module):
    def forward(self, x) -> Tuple[List[torch.Tensor], Dict[str, torch.Tensor]]:
        return [each.sum(-1) for each in x.chunk(2, 1)], {"most": x.max(1).values}


class Attending(nn.Module):
    def __init__(self):
        super().__init__()
        self.attend = nn.MultiheadAttention(4, 2, batch_first=True)

    def forward(self, x):
        return self.attend(x, x, x, need_weights=False)[0] + F.pad(x, (1, -1))


# Each takes a batch of shape (n, 4, 4).
MODULES = (
    lambda: nn.Sequential(nn.Conv1d(4, 4, 3, padding=1), nn.BatchNorm1d(4), nn.ReLU(True)),
    Branching,
    Reshaping,
    Collecting,
    Attending,
    lambda: nn.Sequential(nn.ConvTranspose1d(4, 2, 2), nn.InstanceNorm1d(2), nn.MaxPool1d(2)),
    lambda: nn.Sequential(nn.Upsample(scale_factor=1.5, mode="linear"), nn.AdaptiveAvgPool1d(4)),
    lambda: nn.LSTM(4, 2, batch_first=True),
    lambda: nn.TransformerEncoderLayer(4, 2, 4, dropout=0.0, batch_first=True),
    lambda: nn.utils.weight_norm(nn.Linear(4, 4)),
)


def scripted(
    *,
    make=MODULES,
    convert=(
        lambda model, x: torch.jit.script(model),
        lambda model, x: torch.jit.trace(model, x, strict=False, check_trace=False),
        lambda model, x: torch.jit.freeze(torch.jit.script(model)),
        lambda model, x: torch.jit.optimize_for_inference(torch.jit.script(model)),
        lambda model, x: through_bytes(torch.jit.save, torch.jit.load, torch.jit.script(model)),
        lambda model, x: copy.deepcopy(torch.jit.script(model)),
    ),
):
    model = convert(make().eval(), ramp(2, 4, 4).sin())
    return model(ramp(3, 4, 4).sin())


def as_a_graph(
    *,
    make=MODULES,
    then=(
        lambda graph: graph,
        copy.deepcopy,
        lambda graph: torch.fx.Interpreter(graph).run,
        lambda graph: torch.fx.Transformer(graph).transform(),
    ),
):
    return then(torch.fx.symbolic_trace(make()))(ramp(2, 4, 4).sin())


def as_operators(*, make=MODULES, mode=("real", "symbolic")):
    from torch.fx.experimental.proxy_tensor import make_fx

    x = ramp(2, 4, 4).sin()
    return make_fx(make(), tracing_mode=mode, _allow_non_fake_inputs=True)(x)(x)


def without_numbers(*, make=MODULES, how=("meta", "fake", "made on meta")):
    from torch._subclasses import FakeTensorMode

    with FakeTensorMode() if how == "fake" else torch.device("cpu" if how == "meta" else "meta"):
        model, x = make(), ramp(2, 4, 4)
        result = model.to("meta")(x.to("meta")) if how == "meta" else model(x)
    return [(y.shape, y.dtype) for y in result if torch.is_tensor(y)]


def exported_module(
    *,
    make=MODULES,
    then=(
        lambda program: program.module(),
        lambda program: program.run_decompositions().module(),
        lambda program: torch.export.unflatten(program),
        lambda program: through_bytes(torch.export.save, torch.export.load, program).module(),
    ),
    batch=(lambda: None, lambda: torch.export.Dim("batch"), lambda: torch.export.Dim.AUTO),
    strict=(False, True),
):
    sizes = batch() and ({0: batch()},)
    x = ramp(3, 4, 4).sin()
    program = torch.export.export(make().eval(), (x,), dynamic_shapes=sizes, strict=strict)
    return then(program)(ramp(5, 4, 4).sin() if sizes else x)


def compiled_module(
    *, make=MODULES, dynamic=(None, True), backend=("aot_eager", "eager"), training=(True, False)
):
    model = make().train(training)
    run = torch.compile(model, backend=backend, dynamic=dynamic)
    return [run(ramp(size, 4, 4).sin()) for size in (2, 3)], list(run.state_dict())
