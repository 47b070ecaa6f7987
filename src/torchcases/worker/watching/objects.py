"""Modules, optimizers and schedulers as source text: how each was made, and then its state.

A pickled object lacks what a later release has added to its class, so none is pickled.
"""

from __future__ import annotations

import importlib
import re
from typing import Any, Hashable, Mapping, NamedTuple, Sequence
from weakref import WeakKeyDictionary

from .log import MOST_BYTES_OF_A_CALL
from .names import public_base, public_name
from .sampling import form_of, sizes_of
from .spelling import DISTRIBUTIONS, Speller, Unspellable
from .tensors import bytes_of

torch: Any = importlib.import_module("torch")

_SIMPLE = (type(None), bool, int, float, str, tuple)
_MOST_RATES = 1000
_TENSORS_OF_A_PARAMETER = 5  # with its gradient, and an optimizer's state for it


class _ObjectRecipe(NamedTuple):
    text: str  # an expression that makes it
    attributes: dict[str, dict[str, Any]]  # of each module inside it, by path, as they were then
    tensors: dict[str, list[str]]  # likewise the names of its parameters and buffers


_RECIPES: WeakKeyDictionary[Any, _ObjectRecipe] = WeakKeyDictionary()
_HISTORIES: WeakKeyDictionary[Any, list[float | None]] = WeakKeyDictionary()


class _RecipeSpeller(Speller):
    """Tensors are only of the right kind, since the state is put in afterwards."""

    def tensor(self, x: Any, hint: str = "") -> str:
        return f"torch.ones({tuple(x.shape)}, dtype={x.dtype})"

    def other(self, value: Any) -> str:
        if isinstance(value, torch.optim.Optimizer):
            return "optimizer"
        if hasattr(value, "__dict__") and value in _RECIPES:
            return _RECIPES[value].text
        return super().other(value)


def note_made(made: Any, name: str, given: Sequence[Any], named: Mapping[str, Any]) -> str:
    """`made` came from that call. Gives the call's text, or nothing if it cannot be written."""
    if not isinstance(made, Hashable):
        return ""
    if isinstance(made, torch.distributions.Distribution):
        DISTRIBUTIONS[made] = name, given, named
        return ""
    speller = _RecipeSpeller()
    try:
        if isinstance(made, torch.optim.Optimizer):
            options = {key: value for key, value in named.items() if key != "params"}
            text = f"{name}({', '.join(['groups', *speller.arguments(given[1:], options)])})"
        else:
            text = speller.call(name, given, named)
    except Unspellable:
        return ""
    if isinstance(made, torch.nn.Module):
        for path, inner in made.named_modules():
            _RECIPES[inner] = _recipe(text + _accessor(path), inner)
    else:
        _RECIPES[made] = _ObjectRecipe(text, {}, {})
    return text


def note_copied(original: Any, copy: Any) -> None:
    if isinstance(original, torch.nn.Module):
        for old, new in zip(original.modules(), copy.modules()):
            if isinstance(old, Hashable) and old in _RECIPES:
                _RECIPES[new] = _RECIPES[old]


def _recipe(text: str, module: Any) -> _ObjectRecipe:
    modules = dict(module.named_modules())
    attributes = {path: _attributes(each) for path, each in modules.items()}
    tensors = {path: [*each._parameters, *each._buffers] for path, each in modules.items()}
    return _ObjectRecipe(text, attributes, tensors)


def _attributes(module: Any) -> dict[str, Any]:
    items = vars(module).items()
    return {name: value for name, value in items if name[0] != "_" and type(value) in _SIMPLE}


def _accessor(path: str) -> str:
    return re.sub(r"\.(\d+)\b", r"[\1]", f".{path}") if path else ""


def recipe_of(module: Any) -> _ObjectRecipe:
    """One that was unpickled goes by what it prints. A replay shows whether that is right."""
    if module not in _RECIPES:
        name = public_name(public_base(type(module)))
        _RECIPES[module] = _recipe(f"{name}({module.extra_repr()})", module)
    return _RECIPES[module]


def spell_module(module: Any, speller: Speller) -> str:
    recipe = recipe_of(module)
    speller.steps.append(f"module = {recipe.text}")
    if not module.training:
        speller.steps.append("module.eval()")
    for path, inner in module.named_modules():
        owner = f"module{_accessor(path)}"
        made_with = dict(recipe.attributes.get(path, {}), training=module.training)
        for name in made_with if path in recipe.attributes else ():
            value = getattr(inner, name, made_with[name])
            if type(value) in _SIMPLE and value != made_with[name]:
                speller.steps.append(f"{owner}.{name} = {speller.value(value)}")
        for name in recipe.tensors.get(path, ()):
            x = inner._parameters.get(name, inner._buffers.get(name))
            if x is not None:
                hint = f"{path}.{name}".lstrip(".")
                speller.steps.append(f"{owner}.{name} = {speller.tensor(x, hint)}")
    return "module"


def spell_gradients(speller: Speller) -> None:
    """Of each tensor so far, for a call that reads them."""
    for name, x in list(speller.tensors.items()):
        if x.is_leaf and x.grad is not None:
            speller.steps.append(f"{name}.grad = {speller.tensor(x.grad, f'{name}_grad')}")


def spell_step(optimizer: Any, speller: Speller) -> tuple[str, bool]:
    """The expression, and whether a parameter is left out for its size."""
    if optimizer not in _RECIPES:
        raise Unspellable("it was not seen being made")
    if isinstance(optimizer, torch.optim.LBFGS):
        raise Unspellable("it calls the program back many times")
    groups = []
    names: dict[Any, str] = {}
    room = most = MOST_BYTES_OF_A_CALL // _TENSORS_OF_A_PARAMETER
    is_partial = False
    for group in optimizer.param_groups:
        # A step treats each parameter alone, so one of each kind stands for the rest.
        kinds = {_kind_of(each, optimizer): each for each in group["params"]}
        chosen = []
        for parameter in sorted(kinds.values(), key=bytes_of):
            is_partial |= bytes_of(parameter) > most
            if bytes_of(parameter) <= room:
                room -= bytes_of(parameter)
                names[parameter] = speller.tensor(parameter, f"p{len(names)}")
                chosen.append(names[parameter])
        defaults = optimizer.defaults
        own = {key: group[key] for key in defaults if not _is_equal(group.get(key), defaults[key])}
        entries = [f"params=[{', '.join(chosen)}]", *speller.arguments((), own)]
        groups.append(f"dict({', '.join(entries)})")
    spell_gradients(speller)
    speller.steps += [f"groups = [{', '.join(groups)}]", f"optimizer = {_RECIPES[optimizer].text}"]
    states = {name: optimizer.state[p] for p, name in names.items() if optimizer.state.get(p)}
    for name, state in states.items():
        entries = [f"{key}={_copy_of(state[key], f'{name}_{key}', speller)}" for key in state]
        speller.steps.append(f"optimizer.state[{name}] = dict({', '.join(entries)})")
    if states:  # loading brings an older release's state up to date
        speller.steps.append("optimizer.load_state_dict(optimizer.state_dict())")
    return "updates_of(optimizer)", is_partial


def _copy_of(value: Any, name: str, speller: Speller) -> str:
    """Some releases copy a state when they load it, so the original must not tell them apart."""
    return speller.value(value, name) + (".clone()" if torch.is_tensor(value) else "")


def _kind_of(parameter: Any, optimizer: Any) -> Any:
    steps = float(optimizer.state.get(parameter, {}).get("step", 0))
    return form_of(parameter), sizes_of(parameter), form_of(parameter.grad), steps


def _is_equal(one: Any, other: Any) -> bool:
    return one is other or (type(one) in _SIMPLE and type(other) in _SIMPLE and one == other)


def note_scheduler_step(scheduler: Any, arguments: Sequence[Any]) -> bool:
    """Whether its steps so far can be made again."""
    if not isinstance(scheduler, Hashable) or scheduler not in _RECIPES:
        return False
    history = _HISTORIES.setdefault(scheduler, [])
    history.append(float(arguments[0]) if arguments and arguments[0] is not None else None)
    del history[_MOST_RATES + 1 :]
    return len(history) <= _MOST_RATES and len({each is None for each in history}) == 1


def spell_schedule(scheduler: Any, speller: Speller) -> str:
    """All its steps so far, on an optimizer that only holds the rates."""
    history = _HISTORIES[scheduler]
    inner = getattr(scheduler, "_schedulers", [scheduler])[0]
    rates = (
        each.get("initial_lr", inner.optimizer.defaults.get("lr"))
        for each in inner.optimizer.param_groups
    )
    parameter = "params=[nn.Parameter(torch.zeros(1))]"
    groups = ", ".join(f"dict({parameter}, lr={float(each or 1)!r})" for each in rates)
    speller.steps.append(f"optimizer = torch.optim.SGD([{groups}], lr=1, momentum=0.9)")
    speller.steps.append(f"scheduler = {_RECIPES[scheduler].text}")
    if history[0] is None:
        return f"rates_of(optimizer, scheduler, [None] * {len(history)})"
    return f"rates_of(optimizer, scheduler, {speller.data(history, 'given')}.tolist())"
