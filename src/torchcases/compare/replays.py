"""A kept call as statements, which run on both builds as a hunt's draws do."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from torchcases.compare.recording import RecordedCall
from torchcases.hunt.programs import READING
from torchcases.hunt.scope import DrawScope, shared_scope
from torchcases.model.library import PACKAGE
from torchcases.model.statements import statements_of
from torchcases.util.files import bundled, read_script
from torchcases.variants.template import BACKWARD, FORWARD, SET_UP, Piece

if TYPE_CHECKING:
    from torchcases.worker.watching.log import TensorFacts

# The gap between neighbouring numbers, as a share of them. The coarsest dtype comes first.
PRECISIONS = {
    "torch.bfloat16": 2**-7,
    "torch.float16": 2**-10,
    "torch.float32": 2**-22,
    "torch.complex64": 2**-22,
    "torch.float64": 2**-51,
}
SECONDS_OF_BACKWARD = "_seconds"  # a variable that a note may read
_ASSIGNMENT_TO_A_MODULE = re.compile(r"^(module\S+) = (\w+)$", re.M)
_IGNORED = ("shared", "stride", "storage")  # how a result lies in memory is not its answer
_DIGESTS = "from _torchcases_worker.watching.tensors import digests\nnote = digests(result)"


def scope_of_replays(device: str) -> DrawScope:
    path = bundled("cases") / PACKAGE / "replays.py"
    return shared_scope(statements_of(read_script(path), path)[1:], device)


@dataclass(frozen=True)
class MadeTensor:
    facts: TensorFacts
    source: str  # an expression for its values: contiguous, of its dtype, and on the CPU

    @property
    def name(self) -> str:
        return self.facts["name"]

    @property
    def is_continuous(self) -> bool:
        return "float" in self.facts["dtype"] or "complex" in self.facts["dtype"]

    @property
    def statement(self) -> str:
        facts, text = self.facts, self.source
        if facts["device"] != "cpu":
            text += f".to({facts['device']!r})"
        if facts["stride"] and not is_contiguous(facts):
            text = f"with_strides({text}, {tuple(facts['stride'])})"
        if facts["is_parameter"]:
            text = f"nn.Parameter({text}{'' if facts['requires_grad'] else ', False'})"
        elif facts["requires_grad"]:
            text += ".requires_grad_()"
        return f"{self.name} = {text}"


def contiguous_strides(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[dim + 1 :]) for dim in range(len(shape))]


def is_contiguous(facts: TensorFacts) -> bool:
    """A dimension of size one counts too, since its stride can choose a kernel."""
    return 0 in facts["shape"] or facts["stride"] == contiguous_strides(facts["shape"])


@dataclass(frozen=True)
class Replayed:
    call: RecordedCall
    loading: tuple[str, ...]  # statements that the tensors' sources need
    tensors: tuple[MadeTensor, ...]
    gradients: tuple[tuple[str, MadeTensor], ...]  # each with its output
    steps: tuple[str, ...]
    expression: str
    passed_over: tuple[str, ...] = ()  # the parts of its description that differ by rounding
    is_resized: bool = False

    @staticmethod
    def of(call: RecordedCall, load: Callable[[int], str] | None = None) -> Replayed:
        """`load` gives the expression that reads the call's nth file."""
        loads = [load(n) if load else f"torch.load({str(f)!r})" for n, f in enumerate(call.files)]
        kept = call.kept
        return Replayed(
            call,
            (f"kept = {loads[0]}",),
            tuple(MadeTensor(each, f"kept[{each['name']!r}]") for each in kept["tensors"]),
            tuple(
                (each.output, MadeTensor(each.facts, f"{text}[{each.facts['name']!r}]"))
                for each, text in zip(call.gradients, loads[1:], strict=True)
            ),
            tuple(kept["steps"]),
            kept["expression"],
        )

    def with_tensors(self, change: Callable[[MadeTensor], MadeTensor]) -> Replayed:
        gradients = tuple((output, change(each)) for output, each in self.gradients)
        return replace(self, tensors=tuple(map(change, self.tensors)), gradients=gradients)

    @property
    def coarsest_dtype(self) -> str:
        """Of those that it computes in."""
        texts = [self.call.kept["context"], *(each.facts["dtype"] for each in self.tensors)]
        return next((name for name in PRECISIONS if name in " ".join(texts)), "torch.float32")

    @property
    def set_up(self) -> list[str]:
        made = [*self.tensors, *(each for _, each in self.gradients)]
        kept = self.call.kept
        seeding = ["torch.manual_seed(0)"] if kept["next_draws"] else []
        statements = (each.statement for each in made)
        return [*kept["settings"], *self.loading, *statements, *self.steps, *seeding]

    @property
    def backward(self) -> str:
        outputs = ", ".join(output for output, _ in self.gradients)
        names = ", ".join(each.name for _, each in self.gradients)
        if len(self.gradients) > 1:
            return f"torch.autograd.backward([{outputs}], [{names}])"
        return f"{outputs}.backward({names})" if self.gradients else ""

    def _checked(self, set_up: str) -> str:
        """A module does not check the shapes of its tensors, and may read past their ends."""
        if not self.is_resized:
            return set_up
        check = r"assert not torch.is_tensor(\1) or \1.shape == \2.shape\n\g<0>"
        return _ASSIGNMENT_TO_A_MODULE.sub(check, set_up)

    def pieces(self, note: str = "") -> list[Piece]:
        """`note` is an expression. Without one, the note is the digests of the result."""
        kept = self.call.kept
        forward = f"result = {self.expression}"
        if kept["context"]:
            forward = f"with {kept['context']}:\n    {forward}"
        names = (*(each.name for each in self.tensors), *kept["aliases"], *kept["next_draws"])
        inputs = f"{{{', '.join(f'{each!r}: {each}' for each in names)}}}"
        tolerance = f"TOLERANCES[{self.coarsest_dtype!r}]"
        reading = [
            f"slack = dict(tolerance={tolerance}, floor=1e-30, ignored={_IGNORED})",
            f"_inputs = {inputs}",
            "seen = description(result, _inputs)",
            *([] if note else [_DIGESTS]),
        ]
        afterwards = ["seen.update(gradients_of(_inputs))"] if self.gradients else []
        afterwards += [f"note = {note}"] if note else []
        afterwards += [f"del seen[{each!r}]" for each in self.passed_over]
        return [
            Piece(self._checked("\n".join(self.set_up)), SET_UP),
            Piece(forward, FORWARD),
            Piece("\n".join(reading), READING),
            Piece("from time import thread_time\n_start = thread_time()", READING),
            Piece(f"{self.backward}\n{SECONDS_OF_BACKWARD} = thread_time() - _start", BACKWARD),
            Piece("\n".join(afterwards), READING),
        ]
