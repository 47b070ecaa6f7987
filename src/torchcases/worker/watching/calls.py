"""Making the program's calls into torch for it, and noting them on the way."""

from __future__ import annotations

import contextlib
import copy
import functools
import importlib
import operator
import os
import sys
import threading
from types import FrameType, GeneratorType
from typing import TYPE_CHECKING, Any, Callable, Iterator, Mapping, Sequence

from . import callees, modes, objects
from .callees import Callee
from .keeping import TOO_LARGE, CallInProgress
from .log import CallLog, name_for
from .places import Places, caller_outside_torch, package_of
from .sampling import LATEST, CallsOfAForm, form_of
from .spelling import Speller, Unspellable
from .tensors import digests, summary, tensors_in

if TYPE_CHECKING:
    from .log import CallPlace, FailedCall, TimedCalls

torch: Any = importlib.import_module("torch")

Given = Sequence[Any]
Named = Mapping[str, Any]
_MOST_LOADED = 1000  # items of a data loader whose order is compared
_MOST_OPERANDS = 12  # that are told of a call that fails
_operator_callee = functools.lru_cache(None)(callees.operator_callee)


class WatchedCalls:
    def __init__(
        self,
        log: CallLog,
        places: Places,
        steps: Callable[[], int],
        clock: Callable[[], float],
        focus: list[int] | None,
    ) -> None:
        self._log, self._places, self._focus = log, places, focus
        self._steps, self._clock = steps, clock
        self._pid, self._thread = os.getpid(), threading.local()
        self._forms: dict[Any, tuple[str, CallPlace, CallsOfAForm]] = {}
        self._failure: tuple[int, FailedCall] | None = None  # with the id of its exception
        self._handlers = {
            callees.COMPUTES: self._compute,
            callees.MAKES: self._make,
            callees.STEPS: self._step,
            callees.SCHEDULES: self._schedule,
            callees.LOADS: self._load,
            callees.COLLATES: self._collate,
            callees.IS_TIMED: self._go_backward,
            callees.IS_OPAQUE: self._pass_over,
            callees.IS_UNLISTED: self._pass_over,
        }

    def in_place_of(self, function: Any) -> Any:
        """What the program is to call."""
        if function is copy.deepcopy:
            return _deep_copy
        if type(function) is functools.partial:
            inner = self.in_place_of(function.func)
            if inner is function.func:
                return function
            return functools.partial(inner, *function.args, **function.keywords)
        callee = callees.callee_of(function)
        if callee is None:
            return function
        is_of_a_tensor = isinstance(callee.owner, torch.Tensor) or callee.owner is None
        if callee.kind == callees.COMPUTES and is_of_a_tensor and _is_in_torch(sys._getframe(2)):
            return function
        handle = self._handlers[callee.kind]
        return lambda *given, **named: handle(callee, function, given, named)

    def operate(self, name: str, operands: Given) -> Any:
        if _is_in_torch(sys._getframe(2)):
            return getattr(operator, name)(*operands)
        return self._compute(_operator_callee(name), getattr(operator, name), operands, {})

    def finish(self, error: BaseException | None) -> None:
        timed: list[TimedCalls] = [
            {"api": api, "place": place, "seconds": calls.seconds, "count": calls.count}
            for api, place, calls in list(self._forms.values())
        ]
        self._log.write("seconds", timed)
        if self._failure and self._failure[0] == id(error):
            self._log.write("failure", self._failure[1])

    def _compute(self, callee: Callee, function: Any, given: Given, named: Named) -> Any:
        is_inside = getattr(self._thread, "is_in_a_module", False)
        is_a_module = isinstance(callee.owner, torch.nn.Module)
        if torch._C._get_tracing_state() or (is_inside and is_a_module):
            return function(*given, **named)
        if given and type(given[0]) is GeneratorType and callee.name.startswith("nn.utils."):
            given = (list(given[0]), *given[1:])  # as torch does, so that they can be read twice
        calls, name = self._count(callee, given, named)
        spell = callee.spell
        assert spell
        kept = name and self._start(callee, name, lambda speller: spell(speller, given, named))
        self._thread.is_in_a_module = is_inside or is_a_module
        try:
            result = self._run(callee, calls, function, given, named)
        finally:
            self._thread.is_in_a_module = is_inside
        if kept:
            self._finish(callee, kept, given[0] if function is operator.setitem else result)
        return result

    def _make(self, callee: Callee, function: Any, given: Given, named: Named) -> Any:
        calls, name = self._count(callee, given, named)
        result = self._run(callee, calls, function, given, named)
        made = result if callee.owner is None else callee.owner
        text = objects.note_made(made, callee.name, given, named)
        if name and text and isinstance(made, torch.nn.Module):
            state = list(torch.nn.Module.parameters(made))
            if any(type(each) is torch.nn.Parameter for each in state):  # a lazy one has none yet
                self._keep_as(callee, name, lambda _: f"{text}.state_dict()", state)
        return result

    def _step(self, callee: Callee, function: Any, given: Given, named: Named) -> Any:
        # The number of gradients counts as a size, so the step after a layer is unfrozen is kept.
        parameters = (each for group in callee.owner.param_groups for each in group["params"])
        calls, name = self._count(callee, [sum(each.grad is not None for each in parameters)], {})

        def spell(speller: Speller) -> str:
            expression, is_partial = objects.spell_step(callee.owner, speller)
            if is_partial:
                self._log.note_gap(f"part of {callee.api}", self._place(callee), TOO_LARGE)
            return expression

        # A closure computes the gradients that the step then uses.
        closure = given[0] if given else named.get("closure")
        if name and closure:

            def keeping() -> Any:
                loss = closure()
                self._keep_as(callee, name, spell)
                return loss

            given, named = (keeping,), {k: v for k, v in named.items() if k != "closure"}
        elif name:
            self._keep_as(callee, name, spell)
        return self._run(callee, calls, function, given, named)

    def _schedule(self, callee: Callee, function: Any, given: Given, named: Named) -> Any:
        calls, _ = self._count(callee, (), {})
        result = self._run(callee, calls, function, given, named)
        is_known = objects.note_scheduler_step(callee.owner, [*given, *named.values()])
        if is_known and self._log.keeps_tensors:
            name = name_for(callee.name, self._place(callee))
            self._keep_as(callee, name, functools.partial(objects.spell_schedule, callee.owner))
        return result

    def _load(self, callee: Callee, function: Any, given: Given, named: Named) -> Any:
        """Of a data loader, the order in which it shuffles is compared."""
        calls, name = self._count(callee, (), {})
        loader = self._run(callee, calls, function, given, named)
        if name and type(loader.sampler) is torch.utils.data.RandomSampler:
            items = f"range({min(len(loader.sampler), _MOST_LOADED)})"
            text = f"{callee.name}({items}, {_MOST_LOADED}, shuffle=True)"
            self._keep_as(callee, name, lambda _: f"next(iter({text}))")
        return loader

    def _collate(self, callee: Callee, function: Any, given: Given, named: Named) -> Any:
        calls, name = self._count(callee, (), {})
        if name and given:
            samples = list(given[0][:2])
            self._keep_as(callee, name, lambda speller: speller.call_on_data(callee.name, samples))
        return self._run(callee, calls, function, given, named)

    def _go_backward(self, callee: Callee, function: Any, given: Given, named: Named) -> Any:
        """Each call's own part of backward is compared with that call."""
        calls, _ = self._count(callee, (), {})
        if named.get("create_graph") and calls.count == 1:
            reason = "only first derivatives are compared"
            self._log.note_gap("a second derivative", self._place(callee), reason)
        return self._run(callee, calls, function, given, named)

    def _pass_over(self, callee: Callee, function: Any, given: Given, named: Named) -> Any:
        calls, _ = self._count(callee, (), {})
        has_tensors = any(True for _ in tensors_in([given, named]))
        if calls.count == 1 and (has_tensors or callee.kind == callees.IS_OPAQUE):
            self._log.note_gap(callee.api, self._place(callee), callee.reason)
        return self._run(callee, calls, function, given, named)

    def _count(self, callee: Callee, given: Given, named: Named) -> tuple[CallsOfAForm, str]:
        """The calls like this one, and the name to keep it under, if it is to be kept."""
        frame, owner = caller_outside_torch(sys._getframe(1)), callee.owner
        arguments = (owner, *given, *named.values())
        form = [frame.f_code.co_filename, frame.f_lineno, callee.name, modes.mode(), *named]
        form += map(form_of, arguments)
        if callee.kind == callees.COMPUTES and isinstance(owner, torch.nn.Module):
            form += objects.recipe_of(owner).text, owner.training
        key = tuple(form)
        if key not in self._forms:
            self._forms[key] = callee.api, self._place(callee, frame), CallsOfAForm()
        calls = self._forms[key][2]
        slot = calls.slot_for(arguments)
        if self._focus is not None:
            slot = f"call{calls.count}" if self._steps() in self._focus else ""
        if not slot:
            return calls, ""
        inputs: list[float] = []
        with contextlib.suppress(RuntimeError):  # as under vmap
            inputs = digests(arguments) if callee.kind == callees.COMPUTES else []
        self._log.note_seen(callee.api, self._place(callee, frame), inputs)
        name = f"{name_for(key)}-{slot}"
        is_fork = os.getpid() != self._pid
        if is_fork and (slot == LATEST or not self._log.claim(f"{name}-claimed")):
            return calls, ""
        return calls, f"{name}{'-fork' if is_fork else ''}" if self._log.keeps_tensors else ""

    def _run(
        self, callee: Callee, calls: CallsOfAForm, function: Any, given: Given, named: Named
    ) -> Any:
        start = self._clock()
        try:
            return function(*given, **named)
        except Exception as error:
            if not self._failure or self._failure[0] != id(error):
                self._failure = id(error), self._failed(callee, given, named)
            raise
        finally:
            calls.seconds += self._clock() - start

    def _failed(self, callee: Callee, given: Given, named: Named) -> FailedCall:
        owner = callee.owner
        state = (
            dict(owner.named_parameters())
            if isinstance(owner, torch.nn.Module) and callee.kind == callees.COMPUTES
            else {}
        )
        operands = [summary(x) for _, x in tensors_in([owner, given])]
        operands += [
            f"{k}: {summary(x)}" for k, v in {**named, **state}.items() for _, x in tensors_in(v)
        ]
        return {
            "api": callee.api,
            "place": self._place(callee),
            "operands": operands[:_MOST_OPERANDS],
        }

    def _start(
        self, callee: Callee, name: str, spell: Callable[[Speller], str]
    ) -> CallInProgress | None:
        with self._naming_a_gap(callee):
            speller = Speller()
            expression = spell(speller)
            if not any(x.device.type == "meta" for x in speller.tensors.values()):
                return CallInProgress(self._log, name, speller, expression)
        return None

    def _finish(self, callee: Callee, kept: CallInProgress, result: Any, **how: bool) -> None:
        with self._naming_a_gap(callee):
            kept.finish(callee.api, self._place(callee), result, **how)

    def _keep_as(
        self, callee: Callee, name: str, spell: Callable[[Speller], str], result: Any = None
    ) -> None:
        """Keep an expression that stands for the call, and shows more of what it does."""
        kept = self._start(callee, name, spell)
        if kept:
            has_drawn = callee.kind in (callees.MAKES, callees.LOADS)
            self._finish(callee, kept, result, is_as_spelt=False, has_drawn=has_drawn)

    @contextlib.contextmanager
    def _naming_a_gap(self, callee: Callee) -> Iterator[None]:
        """Nothing that goes wrong in here may reach the program."""
        try:
            yield
        except Exception as error:
            reason = str(error).partition("\n")[0]
            if not isinstance(error, Unspellable):
                reason = f"it could not be kept ({type(error).__name__}: {reason})"
            self._log.note_gap(callee.api, self._place(callee), reason)

    def _place(self, callee: Callee, frame: FrameType | None = None) -> CallPlace:
        is_called = callee.kind == callees.COMPUTES
        return self._places.of(frame or sys._getframe(1), callee.owner if is_called else None)


def _deep_copy(original: Any, *more: Any, **named: Any) -> Any:
    made = copy.deepcopy(original, *more, **named)
    objects.note_copied(original, made)
    return made


def _is_in_torch(frame: FrameType) -> bool:
    """Of a function of torch's that hands a call on, only that call counts."""
    return package_of(frame) == "torch"
