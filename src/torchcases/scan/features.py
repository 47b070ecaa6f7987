"""The parts of torch that a bug may need, and that a project can say it does not use."""

from collections.abc import Collection

from torchcases.errors import suggest
from torchcases.model.case import DEVICES
from torchcases.model.table import Table

GRADIENTS = "gradients"
FEATURES = (
    *("float16", "bfloat16", "float64", "complex", "sparse", "channels_last"),
    *("autocast", "compile", "export", "torchscript", "vmap", GRADIENTS, *DEVICES),
)
Demands = tuple[frozenset[str], ...]  # a bug needs one feature of each


def read_demands(table: Table) -> Demands:
    """From `needs = ["float16 or bfloat16", "channels_last"]`."""
    demands = tuple(frozenset(text.split(" or ")) for text in table.strings("needs"))
    for feature in sorted(frozenset().union(*demands).difference(FEATURES)):
        remedy = suggest(feature, FEATURES) or f" Choose from: {', '.join(FEATURES)}."
        table.fail("needs", f"needs cannot hold {feature!r}.{remedy}")
    return demands


def are_met(demands: Demands, unused: Collection[str]) -> bool:
    return not any(choices.issubset(unused) for choices in demands)
