"""The value of an expression, and the uses within it."""

import ast
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest

from torchcases.scan import version_tests
from torchcases.scan.apis import TENSOR, is_torch
from torchcases.scan.calls import Calls
from torchcases.scan.inquiries import NEVER, AnyOf
from torchcases.scan.results import result_of
from torchcases.scan.scopes import Scope
from torchcases.scan.surroundings import Surroundings, is_of_version
from torchcases.scan.values import (
    ARRAY,
    NONE,
    PLAIN,
    UNKNOWN,
    Arguments,
    Class,
    Imported,
    Inquiry,
    Instance,
    Items,
    Keywords,
    Literal,
    Method,
    Plain,
    Returned,
    Tensor,
    Unknown,
    Value,
    either,
    named,
    options,
    treatments,
)

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.BitAnd: "bitwise_and",
    ast.BitOr: "bitwise_or",
    ast.BitXor: "bitwise_xor",
    ast.LShift: "bitwise_left_shift",
    ast.RShift: "bitwise_right_shift",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}
_NEVER_CALL_THEIR_ARGUMENTS = [
    Imported(path)
    for path in (
        *("builtins.isinstance", "builtins.issubclass", "builtins.hasattr", "builtins.print"),
        *("builtins.super", "builtins.help", "typing.cast", "inspect.signature"),
        "functools.partial",  # whose own arguments say more
    )
]
_PLAIN_TYPES = {f"builtins.{name}" for name in ("int", "float", "str", "bool", "bytes")}


class Expressions:
    def __init__(self) -> None:
        self.calls = Calls()
        self.scope = Scope()
        # A function's body is read after the code around it, whose names it may use.
        self.postponed: deque[tuple[Scope, Surroundings, Callable[[], object]]] = deque()
        self._readings_of_version = 0

    @contextmanager
    def within(self, around: Surroundings) -> Iterator[None]:
        outer, self.calls.around = self.calls.around, around
        yield
        self.calls.around = outer

    def inquired(self, node: ast.expr) -> Value:
        """As `value`, but an Inquiry if that comes from torch's version."""
        before = self._readings_of_version
        value = self.value(node)
        if value == Imported("typing.TYPE_CHECKING"):
            return Inquiry(if_true=(NEVER,))
        if self._readings_of_version == before:
            return value
        match value:
            case Inquiry():
                return replace(value, is_of_version=True)
            case version_tests.ATTRIBUTE:
                return version_tests.INSTALLED
            case Imported(path) if not is_of_version(path):
                return value
            case Imported() | Unknown() | Plain() | Method() | Instance(api=""):
                return Inquiry(is_of_version=True)
        return value

    def branches_of(self, test: Value) -> tuple[Surroundings, Surroundings]:
        """Where `test` is true, and where it is false."""
        asked = test if isinstance(test, Inquiry) else Inquiry()
        around, is_of_version = self.calls.around, asked.is_of_version
        return (
            around.given(asked.if_true, is_of_version=is_of_version),
            around.given(asked.if_false, is_of_version=is_of_version),
        )

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Name():
                value = self.scope.look_up(node.id)
                if not isinstance(value, Inquiry):
                    self._readings_of_version += is_of_version(node.id)
                return self._read(value)
            case ast.Constant():
                return NONE if node.value is None else Literal(node.value)
            case ast.Attribute():
                owner = self.value(node.value)
                self.calls.mention(owner, node.attr, node)
                return self._read(self.calls.attribute(owner, node.attr))
            case ast.Call():
                return self._call(node)
            case ast.Subscript():
                return self._subscript(node)
            case ast.Tuple() | ast.List():
                values = [self.value(item) for item in node.elts]
                is_whole = not any(isinstance(item, ast.Starred) for item in node.elts)
                return Items(values) if values and is_whole else PLAIN
            case ast.BinOp():
                operands = [self.value(node.left), self.value(node.right)]
                return self.calls.operator(OPERATORS[type(node.op)], operands, node)
            case ast.Compare(ops=[op], comparators=[right]) if type(op) in OPERATORS:
                return self._comparison(node, type(op), right)
            case ast.UnaryOp():
                return _unary(node.op, self.value(node.operand))
            case ast.Slice(lower=None, upper=None, step=None):
                return Literal(":")
            case ast.IfExp():
                return self._choice(node)
            case ast.BoolOp():
                return self._chain(node)
            case ast.Dict():
                return self._dict(node)
            case ast.NamedExpr():
                self.assign(node.target, value := self.value(node.value))
                return value
            case ast.Lambda():
                scope, around = self.function_scope(node.args), self.calls.around.for_function()
                self.postponed.append((scope, around, lambda: self.value(node.body)))
                return PLAIN
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return self._comprehension(node.generators, [node.elt])
            case ast.DictComp():
                return self._comprehension(node.generators, [node.key, node.value])
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.value(child)
        return PLAIN if isinstance(node, ast.JoinedStr | ast.Slice) else UNKNOWN

    def handed_on(self, node: ast.expr) -> Value:
        """The value of an expression that other code receives, and may call."""
        value = self.value(node)
        self.calls.hand_on(value, node)
        return value

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name():
                self.scope.bind(target.id, named(value, target.id))
            case ast.Tuple(parts) | ast.List(parts):
                if isinstance(value, Items) and len(value.values) == len(parts):
                    values = value.values
                elif isinstance(value, Inquiry):
                    values = [value for _ in parts]
                else:
                    values = [Tensor() if isinstance(value, Tensor) else UNKNOWN for _ in parts]
                for part, item in zip(parts, values, strict=True):
                    self.assign(part, item)
            case ast.Starred():
                self.assign(target.value, PLAIN)
            case ast.Attribute():
                self._set_attribute(target, value)
            case ast.Subscript():
                self._set_item(target, value)

    def function_scope(self, signature: ast.arguments) -> Scope:
        scope = self.scope.inner()
        parameters = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs]
        defaults = [*signature.defaults, *signature.kw_defaults]
        for each, default in zip_longest(reversed(parameters), reversed(defaults)):
            value = named(self.annotated(each.annotation), each.arg)
            # `mask: Tensor = None` is common, though the annotation leaves None out.
            is_optional = default and self.handed_on(default) is NONE and each.annotation
            scope.bind(each.arg, either(value, NONE) if is_optional else value)
        if signature.vararg:
            scope.bind(signature.vararg.arg, UNKNOWN)
        if signature.kwarg:
            scope.bind(signature.kwarg.arg, Keywords({}, has_more=True))
        return scope

    def annotated(self, annotation: ast.expr | None) -> Value:
        """A value of that type."""
        match annotation:
            case ast.Constant(None):
                return NONE
            case ast.BinOp(left, ast.BitOr(), right):
                return either(self.annotated(left), self.annotated(right))
            case ast.Subscript(ast.Name("Optional") | ast.Attribute(attr="Optional"), inner):
                return either(self.annotated(inner), NONE)
            case ast.Name() | ast.Attribute():
                # Python may never evaluate it. Where it does, `_function` reads it again.
                with self.within(self.calls.around.given((NEVER,), is_of_version=False)):
                    return _instance_of(self.value(annotation))
        return UNKNOWN

    def _read(self, value: Value) -> Value:
        if isinstance(value, Imported):
            self._readings_of_version += is_of_version(value.path)
        elif isinstance(value, Inquiry):
            self._readings_of_version += value.is_of_version
        return value

    def _comparison(self, node: ast.Compare, op: type[ast.cmpop], right: ast.expr) -> Value:
        readings = self._readings_of_version
        operands = [self.value(node.left), self.value(right)]
        if compared := version_tests.compared(op, *operands):
            self._readings_of_version = readings  # its premises say all that was read
            return compared
        return self.calls.operator(OPERATORS[op], operands, node)

    def _choice(self, node: ast.IfExp) -> Value:
        if_true, if_false = self.branches_of(self.inquired(node.test))
        with self.within(if_true):
            first = self.value(node.body)
        with self.within(if_false):
            return either(first, self.value(node.orelse))

    def _chain(self, node: ast.BoolOp) -> Value:
        """Each operand is read only if those before it leave the answer open."""
        is_and, values = isinstance(node.op, ast.And), []
        with self.within(self.calls.around):
            for operand in node.values:
                values.append(self.inquired(operand))
                if_true, if_false = self.branches_of(values[-1])
                self.calls.around = if_true if is_and else if_false
        if not any(isinstance(each, Inquiry) for each in values):
            return either(*values)
        asked = [each if isinstance(each, Inquiry) else Inquiry() for each in values]
        when_true = tuple(each.if_true for each in asked)
        when_false = tuple(each.if_false for each in asked)
        if is_and:
            return Inquiry(if_true=sum(when_true, ()), if_false=(AnyOf(when_false),))
        return Inquiry(if_true=(AnyOf(when_true),), if_false=sum(when_false, ()))

    def _call(self, node: ast.Call) -> Value:
        callee = self.value(node.func)
        if callee == Imported("builtins.super") and (own := self.scope.own_class):
            return Instance(own.base, own_class=own.inherited)
        read = self.value if callee in _NEVER_CALL_THEIR_ARGUMENTS else self.handed_on
        arguments = Arguments()
        for argument in node.args:
            value = read(argument)
            arguments.has_more_positional |= isinstance(argument, ast.Starred)
            if not arguments.has_more_positional:
                arguments.positional.append(value)
        for keyword in node.keywords:
            if keyword.arg:
                arguments.keywords[keyword.arg] = read(keyword.value)
            else:
                unpacked = _unpacked(self.value(keyword.value))
                arguments.keywords |= unpacked.values
                arguments.has_more_keywords |= unpacked.has_more
        # Code asks for a signature to learn which release it runs on.
        if callee == Imported("inspect.signature") and isinstance(api := arguments.at(0), Imported):
            self._readings_of_version += is_torch(api.path)
        return self.calls.call(callee, arguments, node)

    def _subscript(self, node: ast.Subscript) -> Value:
        owner, index = self.value(node.value), self.value(node.slice)
        for treatment in treatments(owner):
            treatment.is_indexed = True
        match owner, index:
            case Tensor(), _:
                arguments = Arguments([owner, index])
                return result_of(self.calls.record(f"{TENSOR}.__getitem__", arguments, node))
            case Unknown() | Method(), Items():
                arguments = Arguments([owner, index])
                self.calls.record(f"{TENSOR}.__getitem__", arguments, node, is_sure=False)
            case Plain(is_array=True), _:
                return ARRAY
            case Keywords(values), Literal(str(key)) if key in values:
                return values[key]
        returned = [each for each in options(owner) if isinstance(each, Returned)]
        return Returned(use=returned[0].use, is_item=True) if returned else UNKNOWN

    def _dict(self, node: ast.Dict) -> Value:
        found = Keywords({})
        for key, item in zip(node.keys, node.values, strict=True):
            name, value = key and self.value(key), self.handed_on(item)
            if isinstance(name, Literal):
                found.values[str(name.value)] = value
            else:
                more = _unpacked(UNKNOWN if key else value)
                found.values |= more.values
                found.has_more |= more.has_more
        return found

    def _comprehension(self, loops: list[ast.comprehension], results: list[ast.expr]) -> Value:
        outer, self.scope = self.scope, self.scope.inner()
        for loop in loops:
            self.assign(loop.target, item_of(self.value(loop.iter)))
            for test in loop.ifs:
                self.value(test)
        for result in results:
            self.value(result)
        self.scope = outer
        return PLAIN

    def _set_attribute(self, target: ast.Attribute, value: Value) -> None:
        owner, name = self.value(target.value), target.attr
        self.calls.probe(owner, name)
        if isinstance(owner, Instance) and (own := owner.own_class):
            # Code that is not seen may change a constant.
            held = either(value, UNKNOWN) if isinstance(value, Literal) else named(value, name)
            own.attributes[name] = either(own.attributes.maps[0].get(name, held), held)
            if not own.base and not own.has_unseen_base:
                return
        arguments = Arguments(keywords={"value": value})
        is_sure = isinstance(owner, Tensor) or (isinstance(owner, Instance) and bool(owner.api))
        self.calls.record(f"set {name}", arguments, target, owner, is_sure=is_sure)

    def _set_item(self, target: ast.Subscript, value: Value) -> None:
        owner, index = self.value(target.value), self.value(target.slice)
        for each in options(owner):
            match each, index:
                case Keywords(values), Literal(str(key)):
                    values[key] = either(values.get(key, NONE), value)
                case Keywords(), _:
                    each.has_more = True
                case (Tensor(), _) | (Unknown() | Method(), Items()):
                    arguments, is_sure = Arguments([each, index, value]), isinstance(each, Tensor)
                    self.calls.record(f"{TENSOR}.__setitem__", arguments, target, is_sure=is_sure)


def item_of(sequence: Value) -> Value:
    if isinstance(sequence, Items):
        return either(*sequence.values)
    return Tensor(sequence.dtype) if isinstance(sequence, Tensor) else UNKNOWN


def _unary(op: ast.unaryop, operand: Value) -> Value:
    match op, operand:
        case ast.USub(), Literal(int(number) | float(number)):
            return Literal(-number)
        case ast.Not(), Inquiry():
            return replace(operand, if_true=operand.if_false, if_false=operand.if_true)
        case ast.Not(), _:
            return PLAIN
        case _, Tensor(dtype):
            return Tensor(dtype)
    return UNKNOWN


def _unpacked(value: Value) -> Keywords:
    """What `**value` passes."""
    each = [o if isinstance(o, Keywords) else Keywords({}, has_more=True) for o in options(value)]
    keys = dict.fromkeys(key for one in each for key in one.values)
    values = {key: either(*(one.values.get(key, NONE) for one in each)) for key in keys}
    return Keywords(values, any(one.has_more for one in each))


def _instance_of(kind: Value) -> Value:
    match kind:
        case Class():
            return Instance(kind.base, own_class=kind)
        case Imported(path) if is_torch(path):
            if path.endswith(("Tensor", "Parameter")):
                return Tensor()
            # An annotation with a base class leaves open which of its subclasses is passed.
            is_base = path.endswith(("Module", "Optimizer", "LRScheduler", "dtype"))
            return UNKNOWN if is_base else Instance(path)
        case Imported(path) if path.startswith(("numpy.", "pandas.", "jax.")):
            return ARRAY
        case Imported(path) if path in _PLAIN_TYPES:
            return PLAIN
    return UNKNOWN
