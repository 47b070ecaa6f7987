"""What can be told about an expression without running it."""

from __future__ import annotations

from collections import ChainMap
from dataclasses import dataclass, field, replace

from torchcases.scan.apis import is_torch, position_of
from torchcases.scan.inquiries import Premise
from torchcases.scan.surroundings import Surroundings

_MOST_OPTIONS = 8


class Value:
    __slots__ = ()


@dataclass(slots=True, eq=False)
class Unknown(Value):
    name: str = ""  # of the variable that holds it
    dtype: str = ""  # which it has if it is a tensor


@dataclass(slots=True, eq=False, kw_only=True)
class Returned(Unknown):
    """What a call gave, or an item of that."""

    use: Use
    is_item: bool = False


@dataclass(slots=True, eq=False, kw_only=True)
class Inquiry(Unknown):
    """The answer to a question about the installed torch."""

    if_true: tuple[Premise, ...] = ()
    if_false: tuple[Premise, ...] = ()
    is_of_version: bool = False  # it depends on the version in a way that the premises do not say
    is_the_version: bool = False


@dataclass(slots=True, eq=False)
class Plain(Value):
    """Something that is not torch's, such as a number, a function or a numpy array."""

    is_array: bool = False


@dataclass(slots=True, frozen=True)
class Literal(Value):
    value: object


@dataclass(slots=True, eq=False)
class Items(Value):
    """A tuple or a list."""

    values: list[Value]


@dataclass(slots=True, eq=False)
class Keywords(Value):
    """A dict, which may be unpacked into a call."""

    values: dict[str, Value]
    has_more: bool = False


@dataclass(slots=True, frozen=True)
class Imported(Value):
    path: str
    is_sure: bool = True  # False for a customary name, such as F, that was never seen imported
    written: str = field(default="", compare=False)  # the path before it was made the public one


@dataclass(slots=True, eq=False)
class Tensor(Value):
    dtype: str = ""  # such as torch.float32
    made_by: Use | None = None
    name: str = ""


@dataclass(slots=True, eq=False)
class Class(Value):
    """One that the scanned file defines."""

    base: str = ""  # the nearest base that is torch's
    has_unseen_base: bool = False
    inherited: Class | None = None  # what super() finds
    members: dict[str, Value] = field(default_factory=dict)  # with those inherited in this file
    attributes: ChainMap[str, Value] = field(default_factory=ChainMap)  # what methods set on self


@dataclass(slots=True, eq=False)
class Instance(Value):
    """An object that is no tensor. `api` is its class in torch, if it is known to have one."""

    api: str = ""
    made_by: Use | None = None
    own_class: Class | None = None
    name: str = ""


@dataclass(slots=True, eq=False)
class Method(Value):
    """An attribute of which nothing is known, until it is called."""

    receiver: Value
    name: str


@dataclass(slots=True, eq=False)
class Partial(Value):
    callee: Value
    arguments: Arguments


@dataclass(slots=True, eq=False)
class Either(Value):
    """One of several, according to the branch that was taken."""

    options: tuple[Value, ...]


UNKNOWN, PLAIN, ARRAY, NONE = Unknown(), Plain(), Plain(is_array=True), Literal(None)
OPAQUE = Plain()  # from the standard library: it has no method of torch's, but may hold any value


@dataclass(slots=True, eq=False)
class Arguments:
    positional: list[Value] = field(default_factory=list)
    keywords: dict[str, Value] = field(default_factory=dict)
    has_more_positional: bool = False
    has_more_keywords: bool = False

    def after(self, first: Arguments) -> Arguments:
        return Arguments(
            first.positional + ([] if first.has_more_positional else self.positional),
            first.keywords | self.keywords,
            first.has_more_positional or self.has_more_positional,
            first.has_more_keywords or self.has_more_keywords,
        )

    def at(self, position: int) -> Value:
        if position < len(self.positional):
            return self.positional[position]
        return UNKNOWN if self.has_more_positional else NONE


UNSEEN = Arguments(has_more_positional=True, has_more_keywords=True)


@dataclass(slots=True, eq=False)
class Treatment:
    """What the code does with a value."""

    names: set[str] = field(default_factory=set)  # of the variables that hold it
    attributes: set[str] = field(default_factory=set)
    passed_to: set[str] = field(default_factory=set)  # each a full name, or `*.method`
    asked_for: set[str] = field(default_factory=set)  # with hasattr
    is_called: bool = False
    is_indexed: bool = False


@dataclass(slots=True, eq=False)
class Use:
    """One place where the code calls an API, or hands it on to be called."""

    api: str
    arguments: Arguments
    line: int
    lines: tuple[int, int]  # the first and the last of the whole expression
    receiver: Value = NONE
    is_sure: bool = True  # False where the API is a guess from a name
    written: str = ""  # the API as the code spells it, where it does
    around: Surroundings = field(default_factory=Surroundings)
    whole: Treatment = field(default_factory=Treatment)  # of its result
    items: Treatment = field(default_factory=Treatment)  # of its result's items, at any depth

    def argument(self, name: str) -> Value:
        """None where it is left at its default."""
        given = self.arguments
        if name in given.keywords:
            return given.keywords[name]
        position = position_of(self.api, name)
        value = NONE if position is None else given.at(position)
        return UNKNOWN if value is NONE and given.has_more_keywords else value


def errors_if_missing(mention: Use) -> tuple[str, ...]:
    if mention.api.startswith("import "):
        return "ImportError", "ModuleNotFoundError"
    return ("AttributeError",)


def options(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Either) else (value,)


def either(*values: Value) -> Value:
    found: list[Value] = []
    for value in values:
        found += (option for option in options(value) if option not in found)
    if len(found) == 1:
        return found[0]
    if all(isinstance(option, Tensor) for option in found):
        dtypes = {dtype_of(option) for option in found}
        return Tensor(dtypes.pop() if len(dtypes) == 1 else "")
    if len(found) > _MOST_OPTIONS:
        found.sort(key=lambda option: not _is_torchs(option))
        found[_MOST_OPTIONS - 1 :] = [UNKNOWN]
    return Either(tuple(found))


def treatments(value: Value) -> list[Treatment]:
    """Where to note what is done with `value`, for each call whose result it may be."""
    found = []
    for option in options(value):
        if isinstance(option, Returned):
            found.append(option.use.items if option.is_item else option.use.whole)
        elif isinstance(option, Tensor) and option.made_by:
            found.append(option.made_by.whole)
    return found


def named(value: Value, name: str) -> Value:
    """`value`, as held by a variable. Two reads of that variable give the same object."""
    for treatment in treatments(value):
        treatment.names.add(name)
    match value:
        case Unknown():
            return replace(value, name=name)
        case Tensor(name="") | Instance(name=""):
            value.name = name
    return value


def dtype_of(value: Value) -> str:
    """Empty if it is not known. A Python number has the dtype that torch would give it."""
    match value:
        case Tensor() | Unknown():
            return value.dtype
        case Literal(bool()):
            return "torch.bool"
        case Literal(int()):
            return "torch.int64"
        case Literal(float()):
            return "torch.float32"
        case Items():
            dtypes = set(map(dtype_of, value.values))
            return dtypes.pop() if len(dtypes) == 1 else ""
    return ""


def _is_torchs(value: Value) -> bool:
    if isinstance(value, Imported):
        return is_torch(value.path)
    return isinstance(value, Instance) and bool(value.api)
