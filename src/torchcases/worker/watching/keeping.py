"""Writing one call down: its inputs before it runs, and then what it did."""

from __future__ import annotations

import contextlib
import functools
import importlib
import re
import time
from typing import TYPE_CHECKING, Any

from . import modes
from .log import MOST_BYTES, MOST_BYTES_OF_A_CALL, CallLog
from .spelling import Speller, Unspellable
from .tensors import PLAIN, bytes_of, digests, facts_of, is_dense, tensors_in, values_of

if TYPE_CHECKING:
    from .log import CallPlace, KeptCall

torch: Any = importlib.import_module("torch")

TOO_LARGE = f"its tensors have over {MOST_BYTES_OF_A_CALL >> 20} MiB"
_HOLDERS: dict[str, CallInProgress] = {}  # by name, the call whose files those are


class CallInProgress:
    """Raises Unspellable, which leaves no file of the call."""

    def __init__(self, log: CallLog, name: str, speller: Speller, expression: str) -> None:
        self._log, self._name, self._speller, self._expression = log, name, speller, expression
        tensors = speller.tensors
        self._require_room(sum(map(bytes_of, tensors.values())))
        log.forget(name)
        _HOLDERS[name] = self
        values = {each: values_of(x) for each, x in tensors.items()}
        self._facts = [facts_of(x, values[each], each) for each, x in tensors.items()]
        torch.save(values, log.path(f"{name}.pt"))
        self._versions = {each: x._version for each, x in tensors.items() if _has_gradient(x)}
        self._states = modes.generator_states(speller.generators)

    def finish(
        self,
        api: str,
        place: CallPlace,
        result: Any,
        *,
        is_as_spelt: bool = True,
        has_drawn: bool = False,
    ) -> None:
        """Without `is_as_spelt`, the expression does more than the call did.

        With `has_drawn`, the call drew random numbers before it was kept.
        """
        speller, self._speller = self._speller, Speller()  # the program's tensors are let go
        inputs = list(speller.tensors.values())
        outputs = [(name, y) for name, y in tensors_in(result) if type(y) in PLAIN]
        self._require_room(sum(bytes_of(x) for x in [*inputs, *(y for _, y in outputs)]))
        states = modes.generator_states(speller.generators)
        drawn = [text for text, state in self._states.items() if not state.equal(states[text])]
        written = [
            name
            for name, version in self._versions.items()
            if speller.tensors[name]._version != version
        ]
        expression = self._expression
        for name in written:  # in a script it is a leaf, and autograd lets no call write to one
            expression = re.sub(rf"(?<![\w.]){name}\b(?!=)", f"{name}.clone()", expression)
        passed_on = [x for name, x in speller.tensors.items() if name not in written]
        outputs = [
            (name, y)
            for name, y in outputs
            if _has_gradient(y) and not y.is_leaf and not any(y is x for x in passed_on)
        ]
        for index, (_, y) in enumerate(outputs):
            y.register_hook(functools.partial(self._keep_gradient, index))
        kept: KeptCall = {
            "api": api,
            "place": place,
            "when": time.time(),
            "tensors": self._facts,
            "settings": modes.changed_settings(),
            "steps": speller.steps,
            "context": modes.context(),
            "expression": expression,
            "next_draws": list(states)[:1] if has_drawn else drawn,
            "aliases": speller.aliases,
            "outputs": [name for name, _ in outputs],
            "digests": digests(result) if is_as_spelt and not drawn else None,
        }
        self._log.write(f"{self._name}.call", kept)

    def _require_room(self, size: int) -> None:
        if size > MOST_BYTES_OF_A_CALL:
            raise Unspellable(TOO_LARGE)
        if not self._log.has_room(self._name, size):
            raise Unspellable(f"the calls before it fill the {MOST_BYTES >> 30} GiB that are kept")

    def _keep_gradient(self, index: int, gradient: Any) -> None:
        """A hook that returns nothing leaves backward as it is."""
        is_plain = type(gradient) in PLAIN and is_dense(gradient)
        if is_plain and _HOLDERS.get(self._name) is self:
            with contextlib.suppress(RuntimeError):  # as under vmap, which is named as a gap
                values = values_of(gradient)
                facts = facts_of(gradient.detach(), values, f"gradient{index or ''}")
                name = f"{self._name}.{index}.gradient"
                torch.save({facts["name"]: values}, self._log.path(f"{name}.pt"))
                self._log.write(name, facts)


def _has_gradient(x: Any) -> bool:
    return bool(x.requires_grad and torch.is_grad_enabled())
