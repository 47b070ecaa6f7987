"""A hunt that holds a GPU to the same build's CPU. The two differ in many ways by design."""

from torchcases.hunt import factors
from torchcases.hunt.changes import NUMBER, RAISES, WARNING, DrawChange
from torchcases.hunt.programs import Draw
from torchcases.model.messages import lacks_a_kernel
from torchcases.variants.template import SET_UP

# Each device has its own list of the operators that autocast narrows, or that have no
# deterministic kernel.
_OWN_RULES = ("under_autocast", "under_half_autocast", "deterministically")
_TO_NUMPY = "device type tensor to numpy"


def is_by_design(draw: Draw, change: DrawChange) -> bool:
    on_gpu = change.answers[1]
    chosen = dict(draw.choices)
    if chosen.get(factors.CONTEXT) in _OWN_RULES or factors.argument("device") in chosen:
        return True
    if change.kind == RAISES:
        is_for_numpy = _TO_NUMPY in on_gpu.message
        return on_gpu.stage == SET_UP or is_for_numpy or lacks_a_kernel(on_gpu.message)
    if change.fact == NUMBER:
        return on_gpu.is_random
    return change.kind == WARNING
