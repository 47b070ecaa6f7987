"""All the ways in which one subject's call can leave its default."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from torchcases.hunt import factors
from torchcases.hunt.arguments import spellings_of
from torchcases.hunt.factors import Choices
from torchcases.hunt.programs import Draw, Programs
from torchcases.hunt.subjects import Form

_MOST_OPERANDS = 3  # that get factors of their own
_SIZED_BY = {each: re.compile(rf"\b({each}|shape|image|volume)\b") for each in "ncm"}


@dataclass(frozen=True)
class Space:
    """Each step is one choice, or a few that go together."""

    common: Sequence[Choices]  # every pair of these is tried
    rare: Sequence[Choices]  # each is tried alone, and then at random
    slow: Sequence[Choices]  # these share a few draws


def space_of(programs: Programs, listed: Mapping[str, Sequence[str]]) -> Space:
    """`listed` has the values of parameters by name."""
    subject, default = programs.subject, programs.form_of(Draw(()))
    spelling = subject.spellings[programs.spelling_of(Draw(()))]
    forms = {label: form for label, form in spelling.forms.items() if form in programs.inputs}
    kinds = max((programs.inputs[form].kinds for form in forms.values()), key=len)
    values, respelt = _arguments(programs, listed)
    common = [
        *_steps(factors.API, list(programs.parameters)[1:]),
        *_steps(factors.FORM, list(forms)[1:]),
        *values,
    ]
    rare, slow = [*respelt, *_respelt_in_forms(forms)], []
    is_module = spelling.code.startswith("nn.") and spelling.code[3].isupper()
    if is_module:
        common += _steps(factors.MODULE_STATE, ["{}.eval()"])
        rare += _steps(factors.MODULE_STATE, factors.COPIED_MODULES)
        slow += _steps(factors.MODULE_STATE, factors.SLOW_MODULES)
    if spelling.is_api:
        rare += _steps(factors.BY_KEYWORD, ["all"])
    if kinds:
        common += [*_sizes(default.inputs), *_for_all(), *_for_each(kinds)]
        rare += [*_long_sizes(default.inputs), *_rare(kinds)]
    # A module's entry builds it in the call, which no one compiles.
    if kinds and not is_module:
        slow += _steps(factors.CONTEXT, factors.SLOW_CONTEXTS)
    return Space(common, rare, slow)


def _steps(axis: str, values: Iterable[str]) -> list[Choices]:
    return [((axis, value),) for value in dict.fromkeys(values)]


def _arguments(
    programs: Programs, listed: Mapping[str, Sequence[str]]
) -> tuple[list[Choices], list[Choices]]:
    """The values of each parameter, and the other spellings of one of them."""
    subject, form = programs.subject, programs.form_of(Draw(()))
    call = programs.call(programs.spelling_of(Draw(())), form, programs.inputs[form].names)
    taken = [name for names in programs.parameters.values() for name in names]
    values, respelt = [], []
    for name in dict.fromkeys([*call.arguments, *subject.values, *taken]):
        default, axis = call.arguments.get(name, ""), factors.argument(name)
        own = [*subject.values.get(name, ()), *(listed.get(name, ()) if name in taken else ())]
        # An operand has factors of its own, and can only be left out or be a number.
        if default in programs.inputs[form].names and name not in ("other", "exponent", "bias"):
            own = [each for each in own if each == "None"]
        own = [each for each in own if each != default]
        values += _steps(axis, own)
        others = [new for old in [default, *own[:2]] for new in spellings_of(old)]
        if name in taken or name not in subject.values:
            respelt += _steps(axis, (each for each in others if each not in own))
    return values, respelt


def _respelt_in_forms(forms: Mapping[str, Form]) -> Iterator[Choices]:
    """An argument that only another form has is respelt in the first such form."""
    known = set(forms[""].arguments)
    for label, form in forms.items():
        for name in (each for each in form.arguments if each not in known):
            known.add(name)
            for text in spellings_of(form.arguments[name]):
                yield (factors.FORM, label), (factors.argument(name), text)


def _sizes(inputs: str) -> Iterator[Choices]:
    for axis, sizes in factors.SIZES.items():
        if _SIZED_BY[axis].search(inputs):
            yield from _steps(axis, sizes)
    if re.search(r"\bshape\b", inputs):
        yield from _steps(factors.RANK, factors.RANKS)


def _long_sizes(inputs: str) -> Iterator[Choices]:
    """Only these are shared out between threads."""
    longs = [factors.LONG] if _SIZED_BY["m"].search(inputs) else []
    if re.search(r"\bshape\b", inputs):
        longs.append(factors.LONG_VECTOR)
    for step in longs:
        yield from (step, (factors.TWO_THREADS, *step))


def _for_all() -> Iterator[Choices]:
    yield from _steps(factors.DTYPE, factors.DTYPES)
    yield from _steps(factors.SHAPE, factors.SHAPES_OF_ALL)
    yield from _steps(factors.VALUES, factors.VALUES_OF_ALL)
    yield (factors.AT_LIMITS,)
    yield from _steps(factors.LAYOUT, [*factors.STRIDES, factors.EXPANDED, factors.ONE_NUMBER])
    yield from _steps(factors.GRADIENTS, ["none"])
    yield from _steps(factors.UPSTREAM, factors.UPSTREAMS[:2])
    yield from _steps(factors.DERIVATIVE, factors.DERIVATIVES)
    yield from _steps(factors.CONTEXT, factors.CONTEXTS)


def _for_each(kinds: str) -> Iterator[Choices]:
    floats = _floats(kinds)
    for index in floats:
        yield from _steps(f"{factors.VALUES} of {index}", factors.VALUES_OF_ONE[:2])
    for index in range(len(kinds))[:_MOST_OPERANDS] if kinds[1:] else ():
        yield from _steps(f"{factors.SHAPE} of {index}", factors.SHAPES_OF_ONE)
    if floats[1:]:
        yield from _steps(factors.GRADIENTS, map(str, floats))
    if kinds.startswith("ff"):
        yield from (*_steps(factors.SECOND, [factors.EQUAL, factors.SAME]), factors.FAR_APART)


def _rare(kinds: str) -> Iterator[Choices]:
    floats = _floats(kinds)
    yield from _steps(factors.DTYPE, factors.RARE_DTYPES)
    yield from _steps(factors.LAYOUT, [*factors.RARE_STRIDES, *factors.RARE_LAYOUTS])
    yield from (*_steps(factors.LAYOUT, [factors.FROM_NUMPY]), factors.CONJUGATED)
    yield from _steps(factors.UPSTREAM, factors.UPSTREAMS[2:])
    yield from _steps(factors.OUTPUTS, ["the first result"])
    yield from _steps(factors.CONTEXT, factors.RARE_CONTEXTS)
    if set(kinds) & set("biu"):
        yield from _steps(factors.INDEX_DTYPE, factors.INDEX_DTYPES)
    for index in floats:
        yield from _steps(f"{factors.VALUES} of {index}", factors.VALUES_OF_ONE[2:])
    for index in floats if floats[1:] else ():
        yield from _steps(f"{factors.DTYPE} of {index}", factors.ODD_DTYPES)
    for index in range(len(kinds))[:_MOST_OPERANDS] if kinds[1:] else ():
        layouts = [*factors.STRIDES, factors.EXPANDED, "{}.to_sparse()"]
        yield from _steps(f"{factors.LAYOUT} of {index}", layouts)
        scalar = (f"{factors.SHAPE} of {index}", factors.SHAPES_OF_ONE[-1])
        yield (f"{factors.LAYOUT} of {index}", factors.NUMBER), scalar


def _floats(kinds: str) -> list[int]:
    return [index for index, kind in enumerate(kinds) if kind == "f"][:_MOST_OPERANDS]
