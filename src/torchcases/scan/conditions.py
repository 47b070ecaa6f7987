"""A trigger's `when`: an expression on a call's arguments, which is true, false or undecided.

It has Python's syntax, but is never run. Only the forms in this module mean anything.
"""

import ast
import itertools
import math
import operator
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from torchcases.scan.apis import full_name, is_torch, public_path
from torchcases.scan.evidence import result_is_object, result_is_state
from torchcases.scan.values import (
    ARRAY,
    NONE,
    OPAQUE,
    PLAIN,
    UNKNOWN,
    Imported,
    Instance,
    Items,
    Literal,
    Method,
    Plain,
    Returned,
    Tensor,
    Unknown,
    Use,
    Value,
    dtype_of,
    either,
    options,
)
from torchcases.util.text import squeeze

Truth = bool | None  # None where it depends on run-time values
_ORDERS: dict[type[ast.cmpop], Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FORMS = (
    *(ast.BoolOp, ast.boolop, ast.UnaryOp, ast.Not, ast.USub, ast.Compare, ast.cmpop, ast.Call),
    *(ast.Name, ast.Attribute, ast.Subscript, ast.Constant, ast.Tuple, ast.Load),
)
_NOT_ARGUMENTS = ("self", "args", "inf", "torch")


class Predicate:
    def __init__(self, text: str) -> None:
        """Raises ValueError, whose message has the remedy."""
        self.text = squeeze(text)
        try:
            self._tree = ast.parse(f"({text}\n)", mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise ValueError(f"is no expression: {getattr(error, 'msg', error)}") from None
        for node in ast.walk(self._tree):
            if problem := _problem(node):
                raise ValueError(problem)

    @property
    def arguments(self) -> set[str]:
        names = {node.id for node in ast.walk(self._tree) if isinstance(node, ast.Name)}
        return names - {*_NOT_ARGUMENTS, *_FUNCTIONS}

    def holds(self, use: Use, names: Collection[str], device: str) -> Truth:
        """`names` are all those that the file mentions."""
        return _Context(use, names, device).truth(self._tree)

    def undecided(self, use: Use, names: Collection[str], device: str) -> list[ast.expr]:
        """The parts, of those that `and` joins, that depend on run-time values."""
        tree, context = self._tree, _Context(use, names, device)
        parts = [tree]
        if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And):
            parts = tree.values
        return [part for part in parts if context.truth(part) is None]


@dataclass(frozen=True)
class _Context:
    use: Use
    names: Collection[str]
    device: str

    def truth(self, node: ast.expr) -> Truth:
        match node:
            case ast.BoolOp(ast.And(), parts):
                return all_of(map(self.truth, parts))
            case ast.BoolOp(ast.Or(), parts):
                return _any_of(map(self.truth, parts))
            case ast.UnaryOp(ast.Not(), operand):
                return _not(self.truth(operand))
            case ast.Compare(left, ops, others):
                sides = itertools.pairwise(map(self.value, [left, *others]))
                return all_of(_compare(op, *pair) for op, pair in zip(ops, sides, strict=True))
            case ast.Call(ast.Name(name), arguments) if name != "len":
                return self._function(name, arguments)
        return _for_each(self.value(node), _is_true)

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant():
                return Literal(node.value)
            case ast.Name("self"):
                return self.use.receiver
            case ast.Name("args"):
                return Items(self.use.arguments.positional)
            case ast.Name("inf"):
                return Literal(math.inf)
            case ast.Name(name):
                return self.use.argument(name)
            case ast.Tuple(items):
                return Items([self.value(item) for item in items])
            case ast.UnaryOp(ast.USub(), operand):
                return _each(self.value(operand), _negative)
            case ast.Attribute(ast.Name("torch"), name):
                return Imported(public_path(f"torch.{name}"))
            case ast.Attribute(owner, name):
                return _each(self.value(owner), lambda value: _attribute(value, name))
            case ast.Subscript(ast.Name("args"), ast.Constant(int(position))):
                return self.use.arguments.at(position)
            case ast.Subscript(owner, ast.Constant(int(position))):
                return _each(self.value(owner), lambda value: _item(value, position))
            case ast.Call(ast.Name("len"), [argument]):
                return _each(self.value(argument), _length)
        truth = self.truth(node)
        return UNKNOWN if truth is None else Literal(truth)

    def _function(self, name: str, arguments: list[ast.expr]) -> Truth:
        texts = [str(each.value) for each in arguments if isinstance(each, ast.Constant)]
        match name:
            case "known":
                return self.truth(arguments[0]) is True
            case "on":
                return self.device in texts
            case "uses":
                return any(_matches(each, map(full_name, texts)) for each in self.names)
            case "within":
                return any(_matches(each, texts) for each in self.use.around.managers)
            case "spelt":
                return _matches(self.use.written or self.use.api, texts)
            case "result_is":
                return any(_RESULTS[text](self.use) for text in texts)
            case "given":
                name = ast.unparse(arguments[0])
                return self.use.arguments.keywords.get(name, NONE) != NONE
            case "repeats":
                return _repeats([self.value(argument) for argument in arguments])
            case "made_by":
                return _for_each(self.value(arguments[0]), lambda value: _made_by(value, texts))
            case "named":
                names = (getattr(each, "name", "") for each in options(self.value(arguments[0])))
                return any(_matches(each.lower(), texts) for each in names)
        return _for_each(self.value(arguments[0]), _TESTS[name])


def all_of(truths: Iterable[Truth]) -> Truth:
    result: Truth = True
    for truth in truths:
        if truth is False:
            return False
        if truth is None:
            result = None
    return result


def _any_of(truths: Iterable[Truth]) -> Truth:
    return _not(all_of(map(_not, truths)))


def _not(truth: Truth) -> Truth:
    return None if truth is None else not truth


def _for_each(value: Value, test: Callable[[Value], Truth]) -> Truth:
    """Decided only if every option of `value` gives the same answer."""
    answers = set(map(test, options(value)))
    return answers.pop() if len(answers) == 1 else None


def _each(value: Value, change: Callable[[Value], Value]) -> Value:
    return either(*map(change, options(value)))


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _could_be_anything(value: Value) -> bool:
    if isinstance(value, Imported):
        return not is_torch(value.path)
    return isinstance(value, Unknown | Method) or value is OPAQUE


def _is_true(value: Value) -> Truth:
    if isinstance(value, Literal):
        return bool(value.value)
    return None if _could_be_anything(value) or isinstance(value, Plain | Tensor) else True


def _compare(op: ast.cmpop, left: Value, right: Value) -> Truth:
    def compare(a: Value, b: Value) -> Truth:
        match op:
            case ast.Eq() | ast.Is():
                return _equals(a, b)
            case ast.NotEq() | ast.IsNot():
                return _not(_equals(a, b))
            case ast.In() | ast.NotIn():
                found = _contains(b, a)
                return found if isinstance(op, ast.In) else _not(found)
        match a, b:
            case Literal(int(x) | float(x)), Literal(int(y) | float(y)):
                return _ORDERS[type(op)](x, y)
        return False if NONE in (a, b) else None

    return _for_each(left, lambda a: _for_each(right, lambda b: compare(a, b)))


def _contains(sequence: Value, item: Value) -> Truth:
    if isinstance(sequence, Items):
        return _any_of(_compare(ast.Eq(), item, each) for each in sequence.values)
    return False if isinstance(sequence, Literal) else None


def _equals(a: Value, b: Value) -> Truth:
    if _could_be_anything(a) or _could_be_anything(b):
        return None
    if isinstance(a, Items) and isinstance(b, Items) and len(a.values) == len(b.values):
        return all_of(_compare(ast.Eq(), *pair) for pair in zip(a.values, b.values, strict=True))
    if isinstance(a, Plain) or isinstance(b, Plain):
        return False if NONE in (a, b) or Imported in (type(a), type(b)) else None
    return a == b


def _attribute(value: Value, name: str) -> Value:
    """A tensor's dtype, or an argument of the call that made `value`."""
    if name == "dtype":
        if dtype := dtype_of(value):
            return Imported(dtype)
        return NONE if isinstance(value, Literal | Plain) else UNKNOWN
    if isinstance(value, Tensor | Instance) and value.made_by:
        return value.made_by.argument(name)
    return NONE if isinstance(value, Literal) else UNKNOWN


def _item(value: Value, position: int) -> Value:
    if isinstance(value, Items):
        return value.values[position] if position < len(value.values) else NONE
    return NONE if isinstance(value, Literal) else UNKNOWN


def _length(value: Value) -> Value:
    return Literal(len(value.values)) if isinstance(value, Items) else UNKNOWN


def _negative(value: Value) -> Value:
    match value:
        case Literal(int(number) | float(number)):
            return Literal(-number)
    return UNKNOWN


def _repeats(values: list[Value]) -> bool:
    if len(values) == 1 and isinstance(values[0], Items):
        values = values[0].values
    held = [id(v) for v in values if v is not UNKNOWN and not isinstance(v, Literal | Plain)]
    return len(set(held)) < len(held)


def _made_by(value: Value, patterns: list[str]) -> Truth:
    match value:
        case Instance(api) | Tensor(made_by=Use(api)) if api:
            return _matches(api, map(full_name, patterns))
        case Returned(use=Use(api), is_item=False) if _matches(api, map(full_name, patterns)):
            return True
        case Instance() | Tensor():
            return None
    return None if _could_be_anything(value) else False


def _is_tensor(value: Value) -> Truth:
    return None if _could_be_anything(value) else isinstance(value, Tensor)


def _is_number(value: Value) -> Truth:
    if isinstance(value, Literal):
        return isinstance(value.value, int | float)
    return None if _could_be_anything(value) or value is PLAIN else False


def _is_integer(value: Value) -> Truth:
    if dtype := dtype_of(value):
        return "int" in dtype or dtype == "torch.bool"
    return False if isinstance(value, Literal) else None


def _is_fraction(value: Value) -> Truth:
    if isinstance(value, Literal):
        return isinstance(value.value, float) and value.value % 1 > 0
    return _is_number(value)


_TESTS: dict[str, Callable[[Value], Truth]] = {
    "is_tensor": _is_tensor,
    "is_number": _is_number,
    "is_integer": _is_integer,
    "is_fraction": _is_fraction,
    "is_array": lambda value: value is ARRAY,
}
_RESULTS = {"object": result_is_object, "state": result_is_state}
_OF_TEXTS = ("on", "result_is", "spelt", "uses", "within")
_FUNCTIONS = sorted(("given", "known", "len", "made_by", "named", "repeats", *_OF_TEXTS, *_TESTS))


def _problem(node: ast.AST) -> str:
    match node:
        case ast.Call(ast.Name("made_by" | "named" as name), arguments):
            if len(arguments) < 2 or not all(map(_is_text, arguments[1:])):
                return f"must give {name} an argument's name, and then text in quotes"
        case ast.Call(ast.Name(name), arguments) if name in _OF_TEXTS:
            if not arguments or not all(map(_is_text, arguments)):
                return f"must give {name} text in quotes"
            if name == "result_is" and not set(map(ast.literal_eval, arguments)) <= set(_RESULTS):
                return f"must give result_is one of: {', '.join(map(repr, _RESULTS))}"
        case ast.Call(ast.Name(name), arguments) if name in _FUNCTIONS:
            if len(arguments) != 1 and name != "repeats":
                return f"must give {name} one argument"
        case ast.Call():
            return f"calls {ast.unparse(node.func)}. The functions are: {', '.join(_FUNCTIONS)}"
        case ast.Subscript(slice=ast.Constant(int())):
            pass
        case ast.Subscript():
            return "may index only with a whole number from 0, as in args[1]"
    return "" if isinstance(node, _FORMS) else f"cannot hold {type(node).__name__}"


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)
