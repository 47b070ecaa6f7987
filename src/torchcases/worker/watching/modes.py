"""The state of torch that a call depends on, besides its arguments, as source text."""

from __future__ import annotations

import importlib
import warnings
from typing import Any

torch: Any = importlib.import_module("torch")

# The expression that reads each setting, and the statement that sets it.
_SETTINGS = {
    "torch.get_default_dtype()": "torch.set_default_dtype({})",
    "torch.get_num_threads()": "torch.set_num_threads({})",
    "torch.are_deterministic_algorithms_enabled()": "torch.use_deterministic_algorithms({})",
    "torch.get_float32_matmul_precision()": "torch.set_float32_matmul_precision({})",
    "torch.empty(0).device.type": "torch.set_default_device({})",
    "torch.backends.mha.get_fastpath_enabled()": "torch.backends.mha.set_fastpath_enabled({})",
    **{
        f"torch.backends.{name}": f"torch.backends.{name} = {{}}"
        for name in ("mkldnn.enabled", "cudnn.enabled", "cudnn.benchmark", "cudnn.allow_tf32")
    },
    **{
        f"torch.backends.cuda.{name}_sdp_enabled()": f"torch.backends.cuda.enable_{name}_sdp({{}})"
        for name in ("flash", "mem_efficient", "math")
    },
}
_READERS = {text: compile(text, "setting", "eval") for text in _SETTINGS}


def _read_settings() -> dict[str, Any]:
    found = {}
    for text, code in _READERS.items():
        try:
            found[text] = eval(code)
        except (AttributeError, RuntimeError):  # this release lacks it, or sets it in another way
            continue
    return found


_AT_START = _read_settings()


def changed_settings() -> list[str]:
    changed = (each for each in _read_settings().items() if each[1] != _AT_START.get(each[0]))
    return [_SETTINGS[text].format(repr(value)) for text, value in changed]


_TAKES_A_DEVICE = hasattr(torch, "get_autocast_dtype")


def mode() -> tuple[bool, ...]:
    """Quick, since each call asks."""
    on_cpu = (
        torch.is_autocast_enabled("cpu") if _TAKES_A_DEVICE else torch.is_autocast_cpu_enabled()
    )
    is_inference = torch.is_inference_mode_enabled()
    return torch.is_grad_enabled(), is_inference, on_cpu, torch.is_autocast_enabled()


def context() -> str:
    """What follows `with`, or nothing."""
    has_gradients, is_inference, on_cpu, on_gpu = mode()
    parts = []
    if is_inference or not has_gradients:
        parts.append("torch.inference_mode()" if is_inference else "torch.no_grad()")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # later releases deprecate these two
        if on_cpu:
            parts.append(f"torch.autocast('cpu', {torch.get_autocast_cpu_dtype()})")
        if on_gpu:
            parts.append(f"torch.autocast('cuda', {torch.get_autocast_gpu_dtype()})")
    return ", ".join(parts)


def generator_states(own: list[Any]) -> dict[str, Any]:
    """By an expression that draws from that generator in a script."""
    states = {"torch.rand(2, device='cpu')": torch.get_rng_state()}
    if torch.cuda.is_initialized():
        states["torch.rand(2, device='cuda')"] = torch.cuda.get_rng_state()
    for each in own:
        states[f"torch.rand(2, generator=generator, device={str(each.device)!r})"] = (
            each.get_state()
        )
    return states
