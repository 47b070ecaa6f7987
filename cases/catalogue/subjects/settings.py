"""torch's global settings, and its tools for looking at a program."""

import pathlib
import tempfile

import torch
import torch.nn as nn
import torch.nn.functional as F

from catalogue.compilers import ramp

MOST_DRAWS = 200


def some_work():
    x = ramp(2, 2, 4, 4).requires_grad_()
    y = F.conv2d(x, ramp(2, 2, 3, 3), padding=1).relu() @ x
    y.sum().backward()
    return y.detach(), x.grad, torch.zeros(1), torch.tensor(0.5)


def by_functions(
    *,
    setting=(
        lambda: (torch.get_default_dtype, torch.set_default_dtype, torch.float64),
        lambda: (torch.get_default_dtype, torch.set_default_dtype, torch.bfloat16),
        lambda: (torch.get_num_threads, torch.set_num_threads, 2),
        lambda: (torch.get_float32_matmul_precision, torch.set_float32_matmul_precision, "high"),
        lambda: (torch.get_deterministic_debug_mode, torch.set_deterministic_debug_mode, 1),
        lambda: (
            torch.are_deterministic_algorithms_enabled,
            torch.use_deterministic_algorithms,
            True,
        ),
        lambda: (torch.is_anomaly_enabled, torch.autograd.set_detect_anomaly, True),
        lambda: (torch.is_autocast_cache_enabled, torch.set_autocast_cache_enabled, False),
        lambda: (torch.is_warn_always_enabled, torch.set_warn_always, True),
        lambda: (lambda: None, torch.set_default_device, "cpu"),
        lambda: (lambda: False, torch.set_flush_denormal, True),
        lambda: (lambda: torch.FloatTensor, torch.set_default_tensor_type, torch.DoubleTensor),
    ),
    with_work=(False, True),
):
    read, write, value = setting()
    before = read()
    write(value)
    try:
        return str(before), str(read()), some_work() if with_work else None
    finally:
        write(before)


def by_attributes(
    *,
    name=(
        "cudnn.enabled",
        "cudnn.benchmark",
        "cudnn.deterministic",
        "cudnn.allow_tf32",
        "cuda.matmul.allow_tf32",
        "cuda.matmul.allow_fp16_reduced_precision_reduction",
        "mkldnn.enabled",
        "mkldnn.deterministic",
        "opt_einsum.enabled",
    ),
    is_written=(False, True),
):
    *path, last = name.split(".")
    owner = torch.backends
    for each in path:
        owner = getattr(owner, each)
    before = getattr(owner, last)
    if not is_written:
        return isinstance(before, bool)
    setattr(owner, last, False)
    try:
        return getattr(owner, last), some_work()
    finally:
        setattr(owner, last, before)


def by_context_managers(
    *,
    enter=(
        lambda: torch.autograd.detect_anomaly(),
        lambda: torch.autograd.set_multithreading_enabled(False),
        lambda: torch.autograd.graph.save_on_cpu(),
        lambda: torch.autograd.graph.allow_mutation_on_saved_tensors(),
        lambda: torch.backends.mkldnn.flags(enabled=False),
        lambda: torch.backends.cudnn.flags(enabled=False),
        lambda: torch.amp.autocast("cpu", enabled=False),
        lambda: torch.amp.autocast("cpu", cache_enabled=False),
        lambda: torch.cpu.amp.autocast(),
        lambda: torch.cuda.amp.autocast(enabled=False),
        lambda: torch.device("cpu"),
        lambda: torch.enable_grad(),
        lambda: torch.random.fork_rng(devices=[]),
        lambda: torch.sparse.check_sparse_tensor_invariants(),
    ),
):
    with enter():
        return some_work()


def as_decorators(
    *,
    decorate=(
        lambda f: torch.no_grad()(f),
        lambda f: torch.no_grad(f),
        lambda f: torch.inference_mode()(f),
        lambda f: torch.inference_mode(False)(f),
        lambda f: torch.set_grad_enabled(False)(f),
        lambda f: torch.enable_grad()(f),
        lambda f: torch.autocast("cpu")(f),
    ),
    on=("a function", "a generator"),
):
    weight = ramp(2, 2).requires_grad_()

    def function():
        return weight @ weight, torch.is_grad_enabled(), torch.is_autocast_enabled()

    def generator():
        yield function()

    try:
        found = decorate(function)() if on == "a function" else list(decorate(generator)())
        return found, torch.is_grad_enabled()
    finally:
        torch.set_grad_enabled(True)


def printed_with_options(
    *,
    options=(
        {},
        {"precision": 2},
        {"sci_mode": True},
        {"sci_mode": False},
        {"threshold": 3, "edgeitems": 1},
        {"linewidth": 20},
        {"profile": "short"},
    ),
    make=(
        lambda: ramp(2, 4),
        lambda: ramp(3) * 1e9,
        lambda: ramp(3).to(torch.complex64),
        lambda: ramp(3).bfloat16(),
        lambda: torch.arange(5),
        lambda: ramp(3) / 0,
        lambda: torch.empty(0, 2),
        lambda: ramp(3).to_sparse(),
        lambda: nn.Sequential(nn.Conv1d(1, 2, 3), nn.ModuleList([nn.ReLU(), nn.ReLU()])),
    ),
):
    torch.set_printoptions(**options)
    try:
        return repr(make())
    finally:
        torch.set_printoptions(profile="default", sci_mode=None)


def asked_of_the_machine(
    *,
    ask=(
        lambda: torch.cuda.device_count() >= 0,
        lambda: torch.cuda.manual_seed_all(0),
        lambda: torch.cuda.empty_cache(),
        lambda: torch.cuda.amp.GradScaler(enabled=False).get_scale(),
        lambda: torch.amp.is_autocast_available("cpu"),
        lambda: torch.get_device_module("cpu").is_available(),
        lambda: torch.get_default_device(),
        lambda: torch.backends.mps.is_available(),
        lambda: torch.device("cuda", 1).index,
        lambda: torch.device(torch.device("cpu:0")),
        lambda: torch.finfo(torch.bfloat16).eps,
        lambda: torch.iinfo(torch.uint8).max,
        lambda: torch.__version__ >= (1, 0),
    ),
):
    return ask()


def profiled(
    *,
    options=(
        {},
        {"record_shapes": True},
        {"profile_memory": True},
        {"with_stack": True},
        {"with_flops": True},
    ),
):
    with torch.autograd.profiler.profile(**options) as profile:  # noqa: SIM117
        with torch.autograd.profiler.record_function("mine"):
            some_work()
    events = profile.key_averages()
    return [each.count for each in events if each.key == "mine"], bool(events.table())


def profile_written(*, to=("export_chrome_trace", "export_stacks")):
    with torch.profiler.profile(with_stack=True) as profile:
        some_work()
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "profile")
        getattr(profile, to)(str(path))
        return "conv2d" in path.read_text()


def operations_counted(*, make=(lambda: nn.Linear(4, 2), lambda: nn.Conv1d(4, 2, 3, groups=2))):
    from torch.utils.flop_counter import FlopCounterMode

    with FlopCounterMode(display=False) as counter:
        make()(ramp(2, 4, 4)).sum().backward()
    return counter.get_total_flops()
