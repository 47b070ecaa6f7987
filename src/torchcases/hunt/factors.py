"""The axes along which a draw leaves the default, and their values.

A choice is an axis and a value. Most values are source text that calls the catalogue's factors,
with {} for the operand. `AXIS of N` is that axis for operand N alone.
"""

import re
from collections.abc import Mapping
from functools import cache

Choice = tuple[str, str]
Choices = tuple[Choice, ...]

API, FORM, BY_KEYWORD, MODULE_STATE = "api", "form", "by keyword", "module"
RANK, SHAPE, VALUES, LIMITS, DIGITS = "rank", "shape", "values", "limits", "digits"
DTYPE, INDEX_DTYPE, LAYOUT, SECOND = "dtype", "index dtype", "layout", "second operand"
GRADIENTS, UPSTREAM, OUTPUTS = "gradient for", "upstream", "gradient from"
CONTEXT, DERIVATIVE = "context", "derivative"
WRAPPERS = (CONTEXT, DERIVATIVE)  # the outermost first
_ARGUMENT = "="

DTYPES = ("float64", "float16", "bfloat16", "complex64", "int64", "uint8", "bool")
RARE_DTYPES = ("complex128", "int32", "int16", "int8")
ODD_DTYPES = ("float64", "float16", "bfloat16", "complex64", "int64", "bool")
INDEX_DTYPES = ("{}.int()", "{}.short()", "{}.byte()", "{}.float()")

# 37 is past every vector width, and 3,000 rows or 40,001 elements are past the parallel grain.
SIZES = {"n": ("0", "1", "2", "17"), "c": ("0", "1", "2", "16"), "m": ("0", "1", "2", "37")}
LONG: Choices = (("m", "3000"),)
LONG_VECTOR: Choices = (("m", "40001"), (RANK, "(m,)"))
RANKS = ("()", "(m,)", "(n, m)", "(n, c, m, 2)", "(n, c, m, 2, 2)")
SHAPES_OF_ALL = ("{}[0]", "{}[None]")
SHAPES_OF_ONE = ("{}[0]", "{}[:1]", "{}[..., :1]", "{}[..., 0]", "{}.flat[0]")

NOT_FINITE = ("sprinkled({}, [np.nan])", "sprinkled({}, [np.inf, -np.inf])")
TINY = "{} * 1e-6"
VALUES_OF_ALL = ("ties({})", "halves({})", "half_zeros({})", "all_equal({})", TINY, *NOT_FINITE)
LARGE, HUGE = "{} * 1e3", "{} * 1e37"
VALUES_OF_ONE = ("half_zeros({})", "{} * 0", "np.ones_like({})", "-{}", LARGE, "{} * 1e-3")
FAR_APART: Choices = ((f"{VALUES} of 0", HUGE), (f"{VALUES} of 1", "{} * 1e-3"))
AT_LIMITS: Choice = (f"{LIMITS} of 0", "with_limits({})")
EQUAL, SAME = "equal to the first", "the first itself"

STRIDES = ("transposed({})", "sliced({})", "channels_last({})")
RARE_STRIDES = ("ends_transposed({})", "at_an_offset({})")
ONE_NUMBER = "one_number({})"
EXPANDED, NUMBER, META = "expanded({})", "{}.item()", "{}.to('meta')"
CONJUGATED: Choices = ((DTYPE, "complex64"), (LAYOUT, "lazily_conjugated({})"))
FOR_FLOATS = (
    *("lazily_negated({})", "lazily_conjugated({})", "{}.to_sparse()", "{}.to_sparse_csr()"),
    "nn.Parameter({})",
)
RARE_LAYOUTS = (*FOR_FLOATS, "{}.as_subclass(Subclass)", META)
FROM_NUMPY = "torch.from_numpy({}.numpy())"
UPSTREAMS = ("transposed", "one_number", "expanded", "sliced", "channels_last")

FORWARD_MODE = "in_forward_mode"
DERIVATIVES = ("differentiated", FORWARD_MODE)
MAPPED = ("mapped_over_first", "mapped_over_all")
CONTEXTS = ("without_gradients", "in_inference_mode", "under_autocast", *MAPPED)
TWO_THREADS: Choice = (CONTEXT, "on_two_threads")
RARE_CONTEXTS = (
    *("under_half_autocast", "deterministically", "with_double_default", "checkpointed"),
    "under_a_mode",
)
WITHOUT_BACKWARD = {
    *((CONTEXT, "without_gradients"), (CONTEXT, "in_inference_mode"), (GRADIENTS, "none")),
    *((DTYPE, "int64"), (DTYPE, "uint8"), (DTYPE, "bool"), (DERIVATIVE, FORWARD_MODE)),
}
SLOW_CONTEXTS = (
    *("compiled_with_backward", "compiled_for_any_size", "exported_call", "compiled_call"),
    "traced",
)
COPIED_MODULES = ("deep_copied({})", "pickled_by_the_good_build({})")
SLOW_MODULES = ("compiled_itself({})", "compiled_itself({}.eval(), dynamic=True)")
# A function of `subjects/` calls its parameter of this name on what is to be compiled.
COMPILER = "compiled"

# A draw with one of these in a value, or in its subject's name, may be rounded to that precision on
# the way. The coarsest comes first. Each has the tolerance, and the share by which a nudge moves
# the inputs.
_PRECISIONS = {
    "bfloat16": (1e-1, 1.6e-2),
    "autocast": (1e-1, 1.6e-2),
    "quantiz": (1e-1, 1.6e-2),
    "Muon": (1e-1, 1.6e-2),
    "float8": (1e-1, 1.6e-2),
    "complex32": (2e-2, 2e-3),
    "float16": (2e-2, 2e-3),
    "half(": (2e-2, 2e-3),
}
_SINGLE, _DOUBLE = (1e-3, 1e-5), (1e-7, 1e-9)
_FLOOR = 0.02
_EXTREME = re.compile(r"\b(nan|inf)\b|with_limits|1e3|2\*\*63|e\+38|1e-6")
# A matrix with repeated or zero eigenvalues has many factorisations, and rounding picks one.
_FACTORISATIONS = (
    "linalg.svd",
    "torch.svd",
    "linalg.eig",
    "linalg.eigh",
    "linalg.qr",
    "linalg.polar",
)
_DEGENERATE = {
    *("ties({})", "halves({})", "half_zeros({})", "all_equal({})", "{} * 0", "np.ones_like({})"),
    *(EXPANDED, ONE_NUMBER),
}


def argument(name: str) -> str:
    """The axis of a parameter."""
    return name + _ARGUMENT


def is_argument(axis: str) -> bool:
    return axis.endswith(_ARGUMENT)


def arguments_in(chosen: Mapping[str, str]) -> dict[str, str]:
    return {axis[:-1]: text for axis, text in chosen.items() if is_argument(axis)}


def of_operand(chosen: Mapping[str, str], axis: str, index: int, default: str) -> str:
    return chosen.get(f"{axis} of {index}") or chosen.get(axis, default)


def precision_of(choices: Choices) -> tuple[float, float]:
    coarse = [found for _, value in choices if (found := _precision_in(value))]
    if coarse:
        return max(coarse)
    dtypes = {value for axis, value in choices if "dtype" in axis}
    is_double = dict(choices).get(DTYPE) in ("float64", "complex128") and len(dtypes) == 1
    return _DOUBLE if is_double else _SINGLE


@cache
def _precision_in(value: str) -> tuple[float, float] | None:
    return next((pair for word, pair in _PRECISIONS.items() if word in value), None)


def slack_of(choices: Choices) -> dict[str, object]:
    floor = _FLOOR * 1e-6 if (VALUES, TINY) in choices else _FLOOR
    if any(value == LARGE for _, value in choices):  # what cancels there leaves a larger error
        floor *= 1e3
    is_derivative = any(axis == DERIVATIVE for axis, _ in choices)
    return {"tolerance": precision_of(choices)[0], "floor": floor, "only_numbers": is_derivative}


def is_slow(choices: Choices) -> bool:
    slow = (*SLOW_CONTEXTS, *SLOW_MODULES)
    return any(value in slow or axis == argument(COMPILER) for axis, value in choices)


def is_extreme(choices: Choices) -> bool:
    """Whether an infinity or a NaN in the result may be overflow, or a matter of convention."""
    return any(_EXTREME.search(value) for _, value in choices)


def has_many_answers(entry: str, choices: Choices) -> bool:
    return entry in _FACTORISATIONS and any(value in _DEGENERATE for _, value in choices)


def has_an_integer_at_its_limit(choices: Choices) -> bool:
    return any("2**63" in value for _, value in choices)


def in_words(choices: Choices) -> str:
    texts = (
        f"{axis}{value}" if is_argument(axis) else f"{axis}: {value.replace('{}', 'x')}"
        for axis, value in choices
        if axis not in (API, DIGITS)
    )
    return "; ".join(texts) or "an ordinary call"
