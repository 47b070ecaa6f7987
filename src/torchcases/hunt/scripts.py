"""A finding's script: the draw's own statements, with its tensors written out and one check."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from torchcases.hunt.changes import ACCEPTS, CRASH, FACTS, HANG, NUMBER, PRINTED, VARIES, WARNING
from torchcases.hunt.programs import DrawnTensor
from torchcases.hunt.search import SubjectSearch
from torchcases.hunt.verdicts import Judged
from torchcases.model.messages import choose_fragment
from torchcases.reduce.direct.description import (
    ANY_DEVICE,
    RESULT,
    Equal,
    Expectation,
    Operand,
    Quiet,
    Raises,
    Returns,
    Shown,
    Unwritable,
    WrittenCall,
    noted_operand,
)
from torchcases.reduce.direct.numbers import closeness
from torchcases.reduce.direct.script import script_of
from torchcases.reduce.direct.spelling import with_constants
from torchcases.reduce.direct.tensors import index_text
from torchcases.reduce.layout import formatted, with_sorted_imports
from torchcases.reduce.tree import expression, undefined_names
from torchcases.variants.template import BACKWARD, FORWARD
from torchcases.worker.batch import FILLING, OTHER_FILLING

_MOST_VALUES = 64  # of a tensor that is written out
_MOST_STATED = 10
IMPORTED = frozenset({"torch", "nn", "F", "warnings"})  # by `script_of`
_SPELT_LAYOUTS = {f"{each}({{}})": each for each in ("transposed", "sliced", "channels_last")}
_ON_A_GPU = "It passes as it is, and fails with the argument `cuda`."
_VARIES = f"It differs between runs. Try MALLOC_PERTURB_={FILLING}, and then {OTHER_FILLING}."


def scripts_for(search: SubjectSearch, judged: Judged) -> Iterator[str]:
    """The shortest first. The last has the very statements that the hunt ran."""
    writer = _ScriptWriter(search, judged)
    for tensors_written in (True, False):
        for backward in writer.ways_of_backward():
            with suppress(Unwritable):
                yield writer.script(backward, tensors_written=tensors_written)


class _ScriptWriter:
    def __init__(self, search: SubjectSearch, judged: Judged) -> None:
        self._scope, self._change, self._judged = search.scope, judged.change, judged
        self._program = program = search.programs.program(judged.draw)
        self._device = search.programs.device
        # Notes are taken at each stage, since the next one may fail.
        written = f"written_out(*facts_and_numbers({{}}), {_MOST_VALUES})"
        operands = "".join(f"{written.format(each.name)}, " for each in program.tensors)
        sizes = "dict(n=n, c=c, m=m, shape=shape, image=image, volume=volume)"
        pieces = program.adjusted(f"note = dict(operands=[{operands}], sizes={sizes})").pieces()
        outputs = f"note['outputs'] = [(name, {written.format('g')}) for name, _, g in upstream]"
        pieces.insert(-2, pieces[-1]._replace(text=f"{outputs}\nnote['carried'] = carried_text()"))
        if self._change.fact == NUMBER:
            found = f"note['found'] = {noting_numbers(self._change.difference['of'])}"
            for at in (-2, len(pieces) + 1):
                text = f"if {self._change.difference['of']!r} in seen: {found}"
                pieces.insert(at, pieces[-1]._replace(text=text))
        timeout = search.timeout_for([program])
        ((good, bad),) = search.sides.compare(search.scope, [pieces], timeout=timeout)
        self._on_good, self._on_bad = good.note or {}, bad.note or {}

    def ways_of_backward(self) -> list[str]:
        good, bad = self._change.answers
        is_of_gradient = self._change.difference.get("of", "").endswith(".grad")
        if is_of_gradient:
            return ["literal", "computed"]
        if bad.stage == BACKWARD or (good.stage == BACKWARD and self._change.kind == ACCEPTS):
            return ["sum", "literal", "computed"]
        is_unplaced = self._change.kind == WARNING or bad.outcome in (CRASH, HANG)
        return ["", "sum", "computed"] if is_unplaced else [""]

    def script(self, backward: str, *, tensors_written: bool) -> str:
        program = self._program
        if "operands" not in self._on_good:
            raise Unwritable("it does not run again")
        operands, steps = self._tensors() if tensors_written else self._statements()
        if tensors_written:
            program = replace(program, expression=self._with_sizes(program.expression))
        if self._change.fact == PRINTED:
            program = replace(program, contexts=("printed_by", *program.contexts))
        definitions, call = program.called()
        written = WrittenCall(
            operands=tuple(operands),
            steps=(*steps, *filter(None, [definitions])),
            expression=call,
            expectation=self._expectation(),
            backward=self._gradients(backward) if backward in ("sum", "literal") else (),
            afterwards=self._computed_backward() if backward == "computed" else "",
            device=self._device,
            remark=self._remark(),
        )
        needed = frozenset(undefined_names(script_of(written)))
        definitions = self._scope.definitions(needed, IMPORTED).strip()
        if self._on_good.get("carried"):
            definitions += _CARRIED.format(self._on_good["carried"])
        return formatted(with_sorted_imports(script_of(replace(written, definitions=definitions))))

    def _remark(self) -> str:
        if self._change.kind == VARIES:
            return _VARIES
        if self._device == ANY_DEVICE:
            return _ON_A_GPU
        if self._change.kind == ACCEPTS and self._judged.reason:
            return f"It was refused, and {self._judged.reason}."
        return ""

    def _statements(self) -> tuple[list[Operand], list[str]]:
        laid_out = filter(None, (each.statement for each in self._program.tensors))
        return [], ["torch.manual_seed(0)", *self._program.numbers, *laid_out]

    def _tensors(self) -> tuple[list[Operand], list[str]]:
        operands, steps = [], []
        for tensor, noted in zip(self._program.tensors, self._on_good["operands"], strict=True):
            operand = noted_operand(noted, tensor.name)
            if tensor.same_as:
                steps.append(tensor.statement)
            elif tensor.layout in ("{}", *_SPELT_LAYOUTS):
                operands.append(_laid_out(operand, tensor))
            else:
                operands.append(operand)
                steps.append(tensor.statement)
        is_seeded = not self._program.reference or "rand" in self._program.expression
        return operands, [*steps, *(["torch.manual_seed(0)"] if is_seeded else [])]

    def _with_sizes(self, text: str) -> str:
        sizes = {
            name: repr(tuple(size) if isinstance(size, list) else size)
            for name, size in self._on_good["sizes"].items()
        }
        return ast.unparse(with_constants(expression(text), sizes))

    def _gradients(self, how: str) -> tuple[tuple[str, Operand | None], ...]:
        outputs = self._on_good.get("outputs") or self._on_bad.get("outputs")
        if not outputs:
            raise Unwritable("it has no backward")
        layout = self._program.upstream
        if layout == "one_number":
            how = "sum"
        return tuple(
            (name, None)
            if how == "sum"
            else (name, replace(noted_operand(noted, f"gradient{index or ''}"), layout=layout))
            for index, (name, noted) in enumerate(outputs)
        )

    def _computed_backward(self) -> str:
        program = self._program
        return f"send_back(upstream_of({RESULT}, {program.upstream}, {program.most_outputs}))"

    def _expectation(self) -> Expectation:
        change, found = self._change, self._change.difference
        good = change.answers[0]
        if not self._judged.has_an_answer:
            return Shown(found["of"])
        if change.kind == ACCEPTS or (change.kind in (CRASH, HANG) and good.outcome != "ok"):
            return Raises(with_backward=good.stage != FORWARD)
        if change.fact == PRINTED:
            return Equal(RESULT, "''")
        if change.kind == WARNING:
            return Quiet(choose_fragment([found["text"].partition(": ")[2]]))
        if change.fact == NUMBER:
            return self._closeness()
        if change.fact == "shared":
            operand = min({*(found["good"] or ())} ^ {*(found["bad"] or ())}, default="x")
            asked = FACTS["shared"][1].format(found["of"], operand=operand)
            return Equal(asked, repr(operand in (found["good"] or ())))
        if change.fact:
            return Equal(FACTS[change.fact][1].format(found["of"]), repr(found["good"]))
        return Returns(f"Instead: {change.bad}")

    def _closeness(self) -> Expectation:
        if "found" not in self._on_good or "found" not in self._on_bad:
            raise Unwritable("it does not run again")
        return stated_numbers(
            self._change.difference, self._on_good["found"], self._on_bad["found"]
        )


def noting_numbers(name: str) -> str:
    """An expression for what `stated_numbers` needs of that part of a description."""
    return f"written_out(*seen[{name!r}], 20)"


def stated_numbers(
    found: Mapping[str, Any], noted: Mapping[str, Any], on_bad: Mapping[str, Any]
) -> Expectation:
    """All the good build's numbers if they are few, and else the one that is furthest off."""
    got = found["of"] + (".to_dense()" if noted["is_sparse"] else "")
    expected, observed = noted_operand(noted), noted_operand(on_bad)
    is_complex = "complex" in expected.dtype
    if is_complex or expected.size > _MOST_STATED:
        at, part = divmod(found["at"], 2) if is_complex else (found["at"], 0)
        got += f"[{index_text(at, expected.shape)}]" if expected.shape else ""
        got += (".real", ".imag")[part] if is_complex else ""
        dtype = _REAL.get(expected.dtype, expected.dtype)
        expected, observed = (
            Operand(shape=(), dtype=dtype, values=(found[side],)) for side in ("good", "bad")
        )
    if expected.dtype and "float" not in expected.dtype:
        values = expected.values * (expected.size // len(expected.values))
        return Equal(f"{got}.long().reshape(-1).tolist()", repr(list(values)))
    return closeness(got, expected, observed)[0]


_REAL = {
    "torch.complex32": "torch.float16",
    "torch.complex64": "torch.float32",
    "torch.complex128": "torch.float64",
}
_CARRIED = '''

def carried(_):
    """What the good build saved."""
    import base64, zlib

    return zlib.decompress(base64.b64decode({!r}))
'''


def _laid_out(operand: Operand, tensor: DrawnTensor) -> Operand:
    layout = _SPELT_LAYOUTS.get(tensor.layout, "contiguous")
    return replace(operand, layout=layout, requires_grad=tensor.requires_grad)
