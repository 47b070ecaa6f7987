"""What the code around a call shows: what its result is, and whether a gradient is taken."""

from collections import OrderedDict
from collections.abc import Collection

from torchcases.scan.apis import TENSOR
from torchcases.scan.values import NONE, Literal, Tensor, Use
from torchcases.surface.table import surface

_OF_PLAIN_DATA = {
    "_metadata",  # of a state dict
    *(name for kind in (OrderedDict, list, tuple, set, str, int, float) for name in dir(kind)),
}
_TESTS_OF_TYPE = {"builtins.isinstance", "builtins.type"}
_NAMES_OF_MODULES = {"model", "net"}


def result_is_object(use: Use) -> bool:
    """It, or an item of it, is neither a tensor nor plain data."""
    whole, items = use.whole, use.items
    if not _TESTS_OF_TYPE.isdisjoint(whole.passed_to | items.passed_to):
        return False
    if whole.is_called or "torch.from_numpy" in whole.passed_to | items.passed_to:
        return True
    attributes = (whole.attributes | items.attributes) - _OF_PLAIN_DATA
    attributes -= whole.asked_for | items.asked_for
    if any(surface().get(f"{TENSOR}.{name}") is None for name in attributes):
        return True
    is_data = whole.is_indexed or result_is_state(use) or whole.attributes & _OF_PLAIN_DATA
    return not is_data and not whole.asked_for and not _NAMES_OF_MODULES.isdisjoint(whole.names)


def result_is_state(use: Use) -> bool:
    """The whole of it is a state dict."""
    return any(name.endswith("_state_dict") for name in use.whole.passed_to)


def is_an_optimizers_file(names: Collection[str]) -> bool:
    """It defines an optimizer, and neither a model nor a backward pass."""
    is_model = any(name.startswith(("class torch.nn.", "torch.autograd.")) for name in names)
    is_trained = is_model or f"{TENSOR}.backward" in names
    return not is_trained and any(name.startswith("class torch.optim.") for name in names)


def takes_no_gradient(use: Use, *, is_optimizers: bool) -> bool:
    """A layer that is only built there may be called with gradients elsewhere."""
    if use.api.rpartition(".")[2][:1].isupper():
        return False
    first, *others = use.arguments.positional or [NONE]
    is_detached = (
        isinstance(first, Tensor)
        and first.made_by is not None
        and first.made_by.api == f"{TENSOR}.detach"
        and all(isinstance(each, Literal) for each in (*others, *use.arguments.keywords.values()))
    )
    is_for_numpy = "numpy" in use.whole.attributes  # which refuses a tensor that needs one
    return is_detached or is_for_numpy or is_optimizers or use.around.has_no_gradients
