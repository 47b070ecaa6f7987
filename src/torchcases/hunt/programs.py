"""A draw, and the statements that a build runs for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from torchcases.hunt import factors
from torchcases.hunt.calls import CallText, call_text
from torchcases.hunt.factors import Choices, of_operand
from torchcases.hunt.subjects import Form, HuntSubject
from torchcases.reduce.direct.description import ANY_DEVICE
from torchcases.variants.template import BACKWARD, FORWARD, SET_UP, Piece

READING = "reading"  # the stage in which what the call did is written down
SIZES = "n, c, m, shape, image, volume = sizes({})"
CALLS = ("call", "outer", "third", "fourth")  # the functions that a draw's contexts are given
_NO_LAYOUT = "{}"


class Draw(NamedTuple):
    choices: Choices  # all that is off its default, in order
    seed: int = 0

    def without(self, axes: Sequence[str]) -> "Draw":
        return Draw(tuple(each for each in self.choices if each[0] not in axes), self.seed)

    def changed(self, **values: str) -> "Draw":
        return Draw(tuple(sorted({**dict(self.choices), **values}.items())), self.seed)


class Inputs(NamedTuple):
    """What a form's inputs turned out to be on the good build."""

    names: Sequence[str]
    kinds: str  # numpy's letter for each
    constant: Sequence[int]
    written: Sequence[int]


class DrawnTensor(NamedTuple):
    """One operand of a draw, after its numbers are made."""

    name: str
    is_continuous: bool  # the entry gives it as floats
    layout: str  # an expression, with {} for the contiguous tensor
    requires_grad: bool
    same_as: str = ""

    @property
    def statement(self) -> str:
        text = self.layout.format(self.name) + (".requires_grad_()" if self.requires_grad else "")
        return (
            "" if (self.same_as or text) == self.name else f"{self.name} = {self.same_as or text}"
        )


@dataclass(frozen=True)
class Program:
    numbers: tuple[str, ...]  # the statements that make contiguous tensors
    tensors: tuple[DrawnTensor, ...]
    expression: str
    contexts: tuple[str, ...]  # functions of catalogue.contexts, the outermost first
    upstream: str  # the layout of the results' gradients
    most_outputs: int | None  # how many of them get one
    slack: Mapping[str, object]  # keywords for `difference`
    is_slow: bool
    reference: str  # the call of the reference, if there is one
    afterwards: str = ""  # a last statement, which may assign `note`

    @property
    def names(self) -> str:
        return ", ".join(each.name for each in self.tensors)

    @property
    def inputs(self) -> str:
        return f"dict({', '.join(f'{each.name}={each.name}' for each in self.tensors)})"

    def called(self) -> tuple[str, str]:
        """The definitions that the call needs, and the call."""
        definitions, text = "", self.expression
        for name, context in zip(CALLS, reversed(self.contexts), strict=False):
            definitions += f"def {name}({self.names}):\n    return {text}\n"
            text = f"{context}({name}, {self.names})"
        return definitions, text

    def adjusted(self, *statements: str, note: str = "") -> "Program":
        """With these statements after the numbers are made, and with a note taken at the end."""
        afterwards = f"note = {note}" if note else self.afterwards
        return replace(self, numbers=(*self.numbers, *statements), afterwards=afterwards)

    def pieces(self) -> list[Piece]:
        definitions, call = self.called()
        reset = "torch.compiler.reset() if hasattr(torch, 'compiler') else None"
        set_up = [reset] if self.is_slow else []
        set_up += [*self.numbers, *filter(None, (each.statement for each in self.tensors))]
        described = f"slack, seen = {self.slack}, description(result, {self.inputs})"
        upstream = f"upstream = upstream_of(result, {self.upstream}, {self.most_outputs})"
        return [
            *(Piece(each, SET_UP) for each in set_up),
            Piece(f"{definitions}result = {call}", FORWARD),
            Piece(f"{described}\n{upstream}", READING),
            Piece("send_back(upstream)", BACKWARD),
            Piece(f"seen.update(gradients_of({self.inputs}))\n{self.afterwards}", READING),
        ]


class Programs:
    """Writes the draws of one subject."""

    def __init__(
        self,
        subject: HuntSubject,
        inputs: Mapping[Form, Inputs],
        parameters: Mapping[str, Sequence[str]],
        device: str,
    ) -> None:
        """`parameters` has those of each spelling that the good build has."""
        self.subject, self.inputs, self.parameters = subject, inputs, parameters
        self.device = device
        self._calls: dict[tuple[Form, tuple[str, ...]], CallText] = {}

    def spelling_of(self, draw: Draw) -> str:
        return dict(draw.choices).get(factors.API) or next(iter(self.parameters))

    def form_of(self, draw: Draw) -> Form:
        forms = self.subject.spellings[self.spelling_of(draw)].forms
        return forms[dict(draw.choices).get(factors.FORM, "")]

    def call(self, spelling: str, form: Form, operands: Sequence[str]) -> CallText:
        key = form, tuple(operands)
        if key not in self._calls:
            code = self.subject.spellings[spelling].code
            parameters = self.parameters[spelling]
            self._calls[key] = call_text(form, code, operands, parameters, self.device)
        return self._calls[key]

    def program(self, draw: Draw) -> Program:
        chosen, form = dict(draw.choices), self.form_of(draw)
        inputs = self.inputs[form]
        values = factors.arguments_in(chosen)
        tensors = [_tensor(chosen, inputs, index) for index in range(len(inputs.names))]
        written = [0] if values.get("inplace") == "True" else inputs.written
        # autograd refuses to let a call write to a leaf.
        operands = [
            f"{each.name}.clone()" if index in written and each.requires_grad else each.name
            for index, each in enumerate(tensors)
        ]
        call = self.call(self.spelling_of(draw), form, operands)
        spelt = {
            "by_keyword": factors.BY_KEYWORD in chosen,
            "then": chosen.get(factors.MODULE_STATE, "{}"),
        }
        arrays = (
            f"numbers({each.name})" if each.is_continuous else f"np.array({each.name})"
            for each in tensors
        )
        keywords = (f"{name}={text}" for name, text in {**form.arguments, **values}.items())
        is_named = all(map(str.isidentifier, values))
        contexts = [chosen[axis] for axis in factors.WRAPPERS if axis in chosen]
        if self.device != "cpu" and not self.subject.spellings[self.spelling_of(draw)].is_api:
            contexts.insert(0, "on_the_device")
        slack = factors.slack_of(((factors.API, self.subject.name), *draw.choices))
        if self.device == ANY_DEVICE:
            slack["ignored"] = ("device", "stride", "storage")
        return Program(
            numbers=_numbers(draw, form, inputs),
            tensors=tuple(tensors),
            expression=call.text(values, **spelt),  # type: ignore[arg-type]
            contexts=tuple(contexts),
            upstream=chosen.get(factors.UPSTREAM, "contiguous"),
            most_outputs=1 if factors.OUTPUTS in chosen else None,
            slack=slack,
            is_slow=factors.is_slow(draw.choices),
            reference=f"({form.reference})({', '.join([*arrays, *keywords])})"
            if form.reference and is_named
            else "",
        )


def _numbers(draw: Draw, form: Form, inputs: Inputs) -> tuple[str, ...]:
    chosen = dict(draw.choices)
    sizes = ", ".join(f"{each}={chosen[each]}" for each in "ncm" if each in chosen)
    lines = [f"np.random.seed({draw.seed})", SIZES.format(sizes)]
    if factors.RANK in chosen:
        lines.append(f"shape = {chosen[factors.RANK]}")
    if inputs.names:
        lines.append(f"[{', '.join(inputs.names)}] = {form.inputs}")
    for index, (name, kind) in enumerate(zip(inputs.names, inputs.kinds, strict=True)):
        text = of_operand(chosen, factors.SHAPE, index, "{}").format(name)
        if kind == "f":
            text = of_operand(chosen, factors.VALUES, index, "{}").format(text)
            text = chosen.get(factors.DIGITS, "{}").format(text)
            text = f"typed({text}, torch.{of_operand(chosen, factors.DTYPE, index, 'float32')})"
            text = of_operand(chosen, factors.LIMITS, index, "{}").format(text)
        else:
            text = chosen.get(factors.INDEX_DTYPE, "{}").format(f"tensor({text})")
        lines.append(f"{name} = {text}")
    if chosen.get(factors.SECOND) == factors.EQUAL and inputs.names[1:]:
        lines.append(f"{inputs.names[1]} = x.clone()")
    return tuple(lines)


def _tensor(chosen: Mapping[str, str], inputs: Inputs, index: int) -> DrawnTensor:
    is_continuous = inputs.kinds[index] in "fc"
    layout = of_operand(chosen, factors.LAYOUT, index, _NO_LAYOUT)
    if not is_continuous and layout in factors.FOR_FLOATS:
        layout = _NO_LAYOUT
    dtype = of_operand(chosen, factors.DTYPE, index, "float32")
    requires_grad = (
        is_continuous
        and ("float" in dtype or "complex" in dtype)
        and index not in inputs.constant
        and chosen.get(factors.GRADIENTS, str(index)) == str(index)
        and layout not in (factors.NUMBER, factors.META)
        and factors.argument("out") not in chosen
        and chosen.get(factors.DERIVATIVE) != factors.FORWARD_MODE
    )
    is_same = index == 1 and chosen.get(factors.SECOND) == factors.SAME
    name = inputs.names[index]
    return DrawnTensor(name, is_continuous, layout, requires_grad, "x" if is_same else "")
