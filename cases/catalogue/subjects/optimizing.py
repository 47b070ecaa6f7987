"""Optimizers and schedulers, used in each of the ways that their docs show."""

import copy

import numpy as np
import torch
import torch.nn as nn

from catalogue.contexts import through_bytes
from catalogue.factors import sizes
from catalogue.helpers.inputs import spread

MOST_DRAWS = 400
n, c, m, shape, image, volume = sizes()


def through_a_file(state):
    return through_bytes(torch.save, torch.load, state)


def optimizers(
    API,
    x=spread((n, m)),
    y=spread((c, 2)),
    *,
    gradients=("all", "some", "none", "late", "sparse", "zero"),
    groups=("one", "two", "added", "empty", "named"),
    resumed=("no", "from its state", "from a file", "by a copy"),
    stepped=("plainly", "with a closure", "zeroing in place"),
    **arguments,
):
    weights = [nn.Parameter(x.detach()), nn.Parameter(y.detach())]

    def build():
        listed = {
            "two": [{"params": weights[:1]}, {"params": weights[1:], "lr": 0.05}],
            "added": weights[:1],
            "empty": [{"params": weights}, {"params": []}],
            "named": list(zip("ab", weights)),
        }
        made = API(listed.get(groups, weights), **arguments)
        if groups == "added":
            made.add_param_group({"params": weights[1:]})
        return made

    def closure():
        for index, weight in enumerate(weights):
            is_late = gradients == "late" and index and step < 2
            if gradients != "none" and not (gradients == "some" and index) and not is_late:
                gradient = weight.detach().cos() * (0 if gradients == "zero" else step + 1)
                weight.grad = gradient.to_sparse() if gradients == "sparse" else gradient

    optimizer = build()
    for step in range(4):
        if step == 2 and resumed == "by a copy":
            weights, optimizer = copy.deepcopy((weights, optimizer))
        elif step == 2 and resumed != "no":
            state, optimizer = optimizer.state_dict(), build()
            optimizer.load_state_dict(through_a_file(state) if resumed == "from a file" else state)
        if stepped == "with a closure":
            optimizer.step(closure)
        else:
            closure()
            optimizer.step()
        optimizer.zero_grad(**({"set_to_none": False} if stepped == "zeroing in place" else {}))
    return [weight.detach() for weight in weights]


def schedulers(
    API,
    *,
    nested=(
        "no",
        "first in a sequence",
        "second in a sequence",
        "chained",
        "chained, first in a sequence",
        "chained, second in a sequence",
    ),
    groups=(1, 2),
    rate=(1.0, torch.tensor(1.0), np.float64(1.0), 1),
    resumed=("no", "from its state", "from a file", "by a copy", "by last_epoch"),
    stepped=("plainly", "by epoch", "by a metric"),
    **arguments,
):
    kinds = torch.optim.lr_scheduler

    def build():
        listed = [{"params": [nn.Parameter(torch.ones(1))]} for _ in range(groups)]
        optimizer = torch.optim.SGD(listed, lr=copy.copy(rate), momentum=0.9)
        made = API(optimizer, **arguments)
        if "chained" in nested:
            made = kinds.ChainedScheduler([made, kinds.ExponentialLR(optimizer, 0.9)])
        if "sequence" in nested:
            pair = [kinds.ConstantLR(optimizer, 0.5, 2), made]
            made = kinds.SequentialLR(optimizer, pair[::-1] if "first" in nested else pair, [3])
        return optimizer, made

    optimizer, scheduler = build()
    rates = []
    for epoch in range(8):
        if epoch == 4 and resumed == "by a copy":
            optimizer, scheduler = copy.deepcopy((optimizer, scheduler))
        elif epoch == 4 and resumed == "by last_epoch":
            scheduler = API(optimizer, **arguments, last_epoch=epoch - 1)
        elif epoch == 4 and resumed != "no":
            states = optimizer.state_dict(), scheduler.state_dict()
            optimizer, scheduler = build()
            for each, state in zip((optimizer, scheduler), states):
                each.load_state_dict(through_a_file(state) if resumed == "from a file" else state)
        rates.append([float(group["lr"]) for group in optimizer.param_groups])
        optimizer.step()
        scheduler.step(*{"by epoch": [epoch + 1], "by a metric": [1.0]}.get(stepped, []))
    return np.array(rates)


def averaged_weights(*, average=("equal", "moving"), use_buffers=(False, True), recounted=(0, 1)):
    tools = torch.optim.swa_utils
    model = nn.Sequential(nn.Linear(2, 3), nn.BatchNorm1d(3))
    options = {"use_buffers": True} if use_buffers else {}
    if average == "moving":
        options["multi_avg_fn"] = tools.get_ema_multi_avg_fn(0.5)
    averaged = tools.AveragedModel(model, **options)
    batches = [torch.arange(8.0).reshape(4, 2) * step for step in (1, 2, 3)]
    for batch in batches:
        model(batch)
        model[0].weight.data += 1
        averaged.update_parameters(model)
    if recounted:
        tools.update_bn(batches, averaged)
    return dict(averaged.state_dict())


def scaled_gradients(*, overflow=(False, True), fused=(None, True), unscaled=(False, True)):
    weight = nn.Parameter(torch.ones(3))
    optimizer = torch.optim.Adam([weight], lr=0.1, fused=fused)
    scaler = torch.amp.GradScaler("cpu", init_scale=4.0, growth_interval=2)
    for step in range(4):
        optimizer.zero_grad()
        factor = float("inf") if overflow and step == 1 else 1.0
        scaler.scale((weight * weight).sum() * factor).backward()
        if unscaled:
            scaler.unscale_(optimizer)
        scaler.step(optimizer)
        scaler.update()
    return weight.detach(), scaler.get_scale()


def averaged_otherwise(*, average=("get_swa_multi_avg_fn", "get_swa_avg_fn", "get_ema_avg_fn")):
    tools = torch.optim.swa_utils
    model = nn.Linear(2, 3)
    keyword = "multi_avg_fn" if "multi" in average else "avg_fn"
    averaged = tools.AveragedModel(model, **{keyword: getattr(tools, average)()})
    optimizer = torch.optim.SGD(model.parameters(), lr=1.0)
    scheduler = tools.SWALR(optimizer, 0.1, anneal_epochs=2)
    for _ in range(3):
        model(torch.ones(2)).sum().backward()
        optimizer.step()
        scheduler.step()
        averaged.update_parameters(model)
    return dict(averaged.state_dict())


def own_optimizer(
    *, how=("plainly", "by a copy", "from its state", "with hooks", "under its own scheduler")
):
    class Signed(torch.optim.Optimizer):
        def step(self, closure=None):
            for group in self.param_groups:
                for each in group["params"]:
                    self.state[each]["count"] = self.state[each].get("count", 0) + 1
                    each.data -= group["lr"] * self.state[each]["count"]

    class Halving(torch.optim.lr_scheduler._LRScheduler):
        def get_lr(self):
            return [rate / 2**self.last_epoch for rate in self.base_lrs]

    optimizer, told = Signed([nn.Parameter(torch.ones(2))], {"lr": 0.5}), []
    scheduler = Halving(optimizer) if "scheduler" in how else None
    if how == "with hooks":
        optimizer.register_step_pre_hook(lambda *_: told.append("before"))
        optimizer.register_step_post_hook(lambda *_: told.append("after"))
    for _ in range(2):
        optimizer.step()
        if scheduler:
            scheduler.step()
        if how == "by a copy":
            optimizer = copy.deepcopy(optimizer)
        if how == "from its state":
            optimizer.load_state_dict(through_a_file(optimizer.state_dict()))
    return optimizer.param_groups[0]["params"][0].detach(), told


def with_another_default(
    *,
    rule=("Adam", "AdamW", "NAdam", "RAdam", "ASGD", "Adagrad", "RMSprop", "SGD"),
    options=({}, {"foreach": True}, {"fused": True}),
    default=(torch.float64, torch.bfloat16),
):
    weight = nn.Parameter(torch.ones(2))
    weight.grad = torch.ones(2)
    torch.set_default_dtype(default)
    try:
        getattr(torch.optim, rule)([weight], lr=0.1, **options).step()
    finally:
        torch.set_default_dtype(torch.float32)
    return weight.detach()
