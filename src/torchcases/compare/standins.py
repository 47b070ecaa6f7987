"""The same call without the user's data: made-up values, plain layouts and small sizes."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from torchcases.compare.judging import CallVerdict, Replayer
from torchcases.compare.replays import MadeTensor, Replayed, contiguous_strides, is_contiguous
from torchcases.hunt.changes import FAILURES, GRADIENT, change_between
from torchcases.variants.template import BACKWARD

if TYPE_CHECKING:
    from torchcases.worker.watching.log import TensorFacts

Values = Callable[[int, float, float], str]  # from a count and a range, to float32 numbers
_SMALL_SIZES = (2, 3, 4, 8, 17, 64)
_MOST_SIZES = 8
_WHOLE_NUMBER = re.compile(r"(?<![\w.'])\d+(?![\w.'])")


def _evenly(count: int, low: float, high: float) -> str:
    return f"torch.linspace({low:g}, {high:g}, {count})"


def _whole(count: int, low: float, high: float) -> str:
    """These have ties and zeros, and lie on the usual bounds."""
    if low < 0:
        return f"(torch.arange({count}) % 7 - 3.0)"
    return f"(torch.arange({count}) % 3 + {1.0 if low else 0.0})"


def _wavy(count: int, low: float, high: float) -> str:
    return f"(torch.arange({count}).sin() * {(high - low) / 2:g} + {(high + low) / 2:g})"


_VALUES: tuple[Values, ...] = (_evenly, _whole, _wavy)


def without_data(replayer: Replayer, found: CallVerdict) -> CallVerdict | None:
    """The smallest made-up call that differs in the same way, or None."""
    assert found.change
    kind, gist = found.change.kind, found.change.gist
    real = replace(found.replayed, loading=())
    if kind != GRADIENT and found.change.answers[1].stage != BACKWARD and kind not in FAILURES[1:]:
        real = replace(real, gradients=(), passed_over=())

    def first_alike(tries: Sequence[Replayed]) -> tuple[int, CallVerdict] | None:
        for at, answers in enumerate(replayer.answers(tries)):
            change = change_between(*answers)
            if change and change.kind == kind and (kind not in FAILURES or change.gist == gist):
                verdict = replayer.verdict(tries[at], *answers)
                if (
                    verdict.change
                    and verdict.change.kind == kind
                    and verdict.remark == found.remark
                ):
                    return at, verdict
        return None

    ways = [(values, is_plain) for is_plain in (True, False) for values in _VALUES]
    if not (first := first_alike([_made_up(real, *way, {}) for way in ways])):
        return None
    way, best = ways[first[0]], first[1]
    alone = list(_each_parameter_alone(real))
    if alone[1:] and (one := first_alike([_made_up(each, *way, {}) for each in alone])):
        real, best = alone[one[0]], one[1]
    sizes: dict[int, int] = {}
    for size in _sizes_of(real):
        # An LSTM's weights are four times its size, so multiples may have to shrink with it.
        multiples = [each for each in _sizes_of(real) if each % size == 0 and each not in sizes]
        choices = [
            {**sizes, **{each: each // size * small for each in together}}
            for small in _SMALL_SIZES
            for together in dict.fromkeys([(size,), tuple(multiples)])
            if small < size
        ]
        if smaller := first_alike([_made_up(real, *way, each) for each in choices]):
            sizes, best = choices[smaller[0]], smaller[1]
    return best


def _each_parameter_alone(real: Replayed) -> Iterator[Replayed]:
    """Of an optimizer's step. Its parameters are p0, p1 and so on, and p0_grad belongs to p0."""
    for name in (each.name for each in real.tensors if re.fullmatch(r"p\d+", each.name)):
        others = re.compile(rf"\b(?!{name}(?!\d))p\d+\w*(?:, )?")
        steps = (others.sub("", e) if e.startswith("groups") else e for e in real.steps)
        yield replace(
            real,
            tensors=tuple(each for each in real.tensors if not others.match(each.name)),
            steps=tuple(each for each in steps if not others.search(each)),
            passed_over=(),
        )


def _sizes_of(real: Replayed) -> list[int]:
    """The largest first. A module that is made has its sizes in its text alone."""
    sizes = {size for each in real.tensors for size in each.facts["shape"]}
    sizes = sizes or set(map(int, _WHOLE_NUMBER.findall(real.expression)))
    return sorted((each for each in sizes if each > _SMALL_SIZES[0]), reverse=True)[:_MOST_SIZES]


def _made_up(real: Replayed, values: Values, is_plain: bool, sizes: Mapping[int, int]) -> Replayed:
    resized = partial(_WHOLE_NUMBER.sub, lambda found: str(sizes.get(int(found[0]), found[0])))
    made = real.with_tensors(partial(_stand_in, values, is_plain, sizes))
    steps = tuple(map(resized, real.steps))
    return replace(made, steps=steps, expression=resized(real.expression), is_resized=bool(sizes))


def _stand_in(
    values: Values, is_plain: bool, sizes: Mapping[int, int], real: MadeTensor
) -> MadeTensor:
    facts = real.facts.copy()
    facts["shape"] = [sizes.get(size, size) for size in facts["shape"]]
    if facts["stride"] and (is_plain or is_contiguous(real.facts)):
        facts["stride"] = contiguous_strides(facts["shape"])
    elif facts["shape"] != real.facts["shape"]:
        facts["stride"] = list(_strides_like(real.facts, facts["shape"]))
    if not real.is_continuous and sizes:  # it may index a dimension that has shrunk
        facts["high"] = min(facts["high"], max(facts["low"], 0) + 1)
    source = _source(facts, values if real.is_continuous else None)
    if facts["layout"] != "strided":
        source += ".to_sparse()" if facts["layout"] == "sparse_coo" else f".to_{facts['layout']}()"
    return MadeTensor(facts, source)


def _source(facts: TensorFacts, values: Values | None) -> str:
    shape, low, high = tuple(facts["shape"]), facts["low"], facts["high"]
    count, dtype = math.prod(shape), facts["dtype"]
    if low == high or not count:
        return f"torch.full({shape}, {low}, dtype={dtype})"
    if values:
        text, implied = values(count, low, high), "torch.float32"
    else:
        text, implied = f"(torch.arange({count}) % {high - low + 1} + {low})", "torch.int64"
        text = text.replace(" + 0)", ")")
    if "complex" in dtype:
        text = f"({text} * (1 + 0.5j))"
    if len(shape) != 1:
        text += f".reshape({', '.join(map(str, shape)) or '()'})"
    return text if dtype == implied else f"{text}.to({dtype})"


def _strides_like(real: TensorFacts, shape: Sequence[int]) -> Iterator[int]:
    """In the same order, and with gaps and zeros where it has them."""
    strides, step, real_step = dict.fromkeys(range(len(shape)), 0), 1, 1
    for dim in sorted(strides, key=lambda dim: (real["stride"][dim], -dim)):
        if real["stride"][dim]:
            step *= 2 if real["stride"][dim] > real_step else 1
            strides[dim] = step
            step, real_step = step * shape[dim], real["stride"][dim] * real["shape"][dim]
    yield from list(strides.values())[: len(real["stride"])]
