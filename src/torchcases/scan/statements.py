"""Following a module's statements in order, to find the uses of APIs in it."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from torchcases.scan.apis import is_torch, public_path
from torchcases.scan.calls import imported
from torchcases.scan.expressions import OPERATORS, Expressions, item_of
from torchcases.scan.scopes import Bindings, Scope
from torchcases.scan.surroundings import ANY_ERROR, Presence, Surroundings
from torchcases.scan.values import (
    PLAIN,
    UNKNOWN,
    UNSEEN,
    Arguments,
    Class,
    Imported,
    Instance,
    Literal,
    Unknown,
    Use,
    Value,
    either,
    errors_if_missing,
    options,
)

Block = Sequence[ast.stmt]
Function = ast.FunctionDef | ast.AsyncFunctionDef
_OF_A_MISSING_NAME = frozenset({"AttributeError", "ImportError", "ModuleNotFoundError"})
_MOST_ANCESTORS = 16  # whose attributes are looked up


class Usage(NamedTuple):
    uses: list[Use]
    names: set[str]  # all that the file imports, mentions or uses
    mentions: list[Use]  # each reading of an attribute of torch's, as it is spelt
    probed: set[str]  # names of torch's that the file tests for, or sets itself


def find_uses(module: Block) -> Usage:
    reader = _Statements()
    reader.block(module)
    while reader.postponed:
        reader.scope, reader.calls.around, read = reader.postponed.popleft()
        read()
    calls = reader.calls
    return Usage(calls.uses(), calls.names, calls.mentions, calls.probed)


class _Statements(Expressions):
    def block(self, statements: Block) -> None:
        with self.within(self.calls.around):  # which an early exit changes for the rest
            for statement in statements:
                self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, source):
                value = self.inquired(source)
                if self.scope.is_class_body or not isinstance(targets[0], ast.Name):
                    self.calls.hand_on(value, source)
                for target in targets:
                    self.assign(target, value)
            case ast.Expr():
                self.value(node.value)
            case ast.If():
                self._if(node)
            case ast.Assert():
                self._demand(node.test)
                if node.msg:
                    self.value(node.msg)
            case ast.Return(ast.expr() as result):
                self.handed_on(result)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._function(node)
            case ast.ClassDef():
                self._class(node)
            case ast.AnnAssign(target, annotation, ast.expr() as source):
                value = self.handed_on(source) if self.scope.is_class_body else self.value(source)
                is_unknown = isinstance(value, Unknown)
                self.assign(target, self.annotated(annotation) if is_unknown else value)
            case ast.AnnAssign():
                pass
            case ast.AugAssign(target, op, source):
                operands = [self.value(target), self.value(source)]
                self.assign(target, self.calls.operator(f"{OPERATORS[type(op)]}_", operands, node))
            case ast.For() | ast.AsyncFor():
                self.assign(node.target, item_of(self.value(node.iter)))
                self._loop(node)
            case ast.While():
                self.value(node.test)
                self._loop(node)
            case ast.With() | ast.AsyncWith():
                self._with(node)
            case ast.Try() | ast.TryStar():
                self._try(node)
            case ast.Match():
                self._match(node)
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.Global(names):
                self.scope.outer_names |= dict.fromkeys(names, self.scope.module)
            case ast.Nonlocal(names) if self.scope.parent:
                self.scope.outer_names |= dict.fromkeys(names, self.scope.parent)
            case _:
                for child in ast.iter_child_nodes(node):
                    if isinstance(child, ast.expr):
                        self.value(child)

    def _forget(self, names: Sequence[str | None]) -> None:
        for name in filter(None, names):
            self.scope.bind(name, Unknown(name))

    def _doubt(self, names: Iterable[str]) -> None:
        for name in names:
            if isinstance(value := self.scope.look_up(name), Literal):
                self.scope.bind(name, either(value, UNKNOWN))

    def _branch(self, block: Block, around: Surroundings, before: Bindings) -> list[Bindings]:
        """The names with which the code after it is reached, if it is."""
        self.scope.names = dict(before)
        with self.within(around):
            self.block(block)
        return [] if _leaves(block) else [self.scope.names]

    def _branches(self, blocks: Sequence[Block], arounds: Sequence[Surroundings] = ()) -> None:
        before, ends = self.scope.names, []
        unconditional = [self.calls.around.given((), is_of_version=False) for _ in blocks]
        for block, around in zip(blocks, arounds or unconditional, strict=True):
            ends += self._branch(block, around, before)
        self.scope.merge(ends or [before])

    def _if(self, node: ast.If) -> None:
        is_demand = isinstance(node.body[-1], ast.Raise)
        test = self._demand(node.test) if is_demand else self.inquired(node.test)
        if_true, if_false = self.branches_of(test)
        # A branch that tests a constant may never run with the value that it has here.
        self._doubt(_tested_in(node.test))
        self._branches([node.body, node.orelse], [if_true, if_false])
        if isinstance(node.body[-1], ast.Return | ast.Continue):
            self.calls.around = if_false

    def _demand(self, test: ast.expr) -> Value:
        """Code that raises for want of a name is broken by its removal, so that is no guard."""
        probed = set(self.calls.probed)
        self.value(test)
        self.calls.probed = probed
        return UNKNOWN

    def _with(self, node: ast.With | ast.AsyncWith) -> None:
        around = self.calls.around
        for item in node.items:
            self.value(manager := item.context_expr)
            if item.optional_vars:
                self.assign(item.optional_vars, UNKNOWN)
            around = replace(around, managers=around.managers + self._manager(manager))
            if around.managers[-1:] == ("contextlib.suppress",) and isinstance(manager, ast.Call):
                around = replace(around, caught=around.caught + _error_names(manager.args))
        with self.within(around):
            self.block(node.body)

    def _manager(self, node: ast.expr) -> tuple[str, ...]:
        """The API that a `with` or a decorator calls, without reading the expression again."""
        attributes: list[str] = []
        part = node.func if isinstance(node, ast.Call) else node
        while isinstance(part, ast.Attribute):
            attributes.insert(0, part.attr)
            part = part.value
        root = self.scope.look_up(part.id) if isinstance(part, ast.Name) else UNKNOWN
        if not isinstance(root, Imported):
            return ()
        return (public_path(".".join([root.path, *attributes])),)

    def _try(self, node: ast.Try | ast.TryStar) -> None:
        self._forget([handler.name for handler in node.handlers])
        outer, before, mentioned = self.calls.around, self.scope.names, len(self.calls.mentions)
        handled = (each for each in node.handlers if not isinstance(each.body[-1], ast.Raise))
        caught = _error_names([each.type for each in handled])
        ends = self._branch(node.body, replace(outer, caught=outer.caught + caught), before)
        mentions = self.calls.mentions[mentioned:]
        tried = tuple(each.api.removeprefix("import ") for each in mentions)
        for path, mention in zip(tried, mentions, strict=True):
            if not set(caught).isdisjoint(errors_if_missing(mention)):
                self.calls.probed.add(path)
        if ends and node.orelse:
            worked = outer.given((Presence(tried, True),), is_of_version=False)
            ends = self._branch(node.orelse, worked if caught else outer, ends[0])
        for handler in node.handlers:
            is_fallback = tried and _OF_A_MISSING_NAME.issuperset(_error_names([handler.type]))
            presences = (Presence(tried, False),) if is_fallback else ()
            ends += self._branch(handler.body, outer.given(presences, is_of_version=False), before)
        self.scope.merge(ends or [before])
        self.block(node.finalbody)

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        # From the second round on, a constant may hold what the body has assigned to it.
        self._doubt(_assigned_in(node.body))
        self._branches([node.body, []])
        self.block(node.orelse)

    def _match(self, node: ast.Match) -> None:
        self.value(node.subject)
        for case in node.cases:
            parts = list(ast.walk(case.pattern))
            self._forget([getattr(part, key, None) for part in parts for key in ("name", "rest")])
            if case.guard:
                self.value(case.guard)
        self._branches([*(case.body for case in node.cases), []])

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for path in filter(is_torch, _imported_by(node)):
            self.calls.mentions.append(self.calls.record(f"import {path}", Arguments(), node))
        for alias in node.names:
            name, path = alias.asname or alias.name, alias.name
            if isinstance(node, ast.ImportFrom):
                module = _module_of(node)
                if name == "*":
                    self.calls.names.add(module)
                    self.scope.import_all(module)
                    continue
                # A project's module of common imports hands on torch itself.
                is_handed_on = path == "torch" and node.level > 0 and node.module
                path = path if is_handed_on else f"{module}.{path}"
            elif not alias.asname:
                name = path = path.partition(".")[0]
            self.calls.names.add(path)
            self.scope.bind(name, imported(path))

    def _decorator(self, node: ast.expr) -> Value:
        """A decorator without brackets, such as @torch.compile, is a call with one argument."""
        value = self.value(node)
        for option in options(value):
            if isinstance(option, Imported):
                self.calls.call(option, Arguments([UNKNOWN]), node)
        return value

    def _function(self, node: Function) -> None:
        decorators = [self._decorator(decorator) for decorator in node.decorator_list]
        scope, own = self.function_scope(node.args), self.scope.own_class
        if self.scope.is_class_body and own:
            self.calls.own_methods.add(node.name)
            first = [*node.args.posonlyargs, *node.args.args][:1]
            if first and Imported("builtins.classmethod") in decorators:
                scope.bind(first[0].arg, own)
            elif first and Imported("builtins.staticmethod") not in decorators:
                scope.bind(first[0].arg, Instance(own.base, own_class=own))
        self.scope.bind(node.name, PLAIN)
        if "__future__.annotations" not in self.calls.names:
            parameters = (each for each in ast.walk(node.args) if isinstance(each, ast.arg))
            for annotation in filter(None, [*(p.annotation for p in parameters), node.returns]):
                self._mention_all(annotation)
        managers = tuple(path for each in node.decorator_list for path in self._manager(each))
        around = self.calls.around.for_function(managers)
        self.postponed.append((scope, around, lambda: self.block(node.body)))

    def _mention_all(self, annotation: ast.expr) -> None:
        """A type's subscripts and `|` are no operators of tensors, so only its names are read."""
        if isinstance(annotation, ast.Attribute):
            self.value(annotation)
            return
        for child in ast.iter_child_nodes(annotation):
            if isinstance(child, ast.expr):
                self._mention_all(child)

    def _class(self, node: ast.ClassDef) -> None:
        for decorator in node.decorator_list:
            self._decorator(decorator)
        own = _inheriting([option for base in node.bases for option in options(self.value(base))])
        outer = self.scope
        self.scope = Scope(outer, own_class=own, is_class_body=True)
        # The constructor sets the attributes that the other methods use.
        self.block(sorted(node.body, key=_is_ordinary_method))
        own.members |= self.scope.names
        self.scope = outer
        outer.bind(node.name, own)
        if own.base:
            members: dict[str, Value] = dict.fromkeys(own.members, Literal(True))
            self.calls.record(f"class {own.base}", Arguments(keywords=members), node)
            if "__init__" not in own.members:
                self.calls.record(own.base, UNSEEN, node)


def _leaves(block: Block) -> bool:
    return bool(block) and isinstance(block[-1], ast.Return | ast.Raise)


def _error_names(types: Sequence[ast.expr | None]) -> tuple[str, ...]:
    """Of an `except` or a `suppress`, without their modules."""
    parts = (part for each in types for part in getattr(each, "elts", [each]))
    names = (ast.unparse(part).rpartition(".")[2] if part else ANY_ERROR for part in parts)
    return tuple(ANY_ERROR if name == "Exception" else name for name in names)


def _module_of(node: ast.ImportFrom) -> str:
    return "." * node.level + (node.module or "")


def _imported_by(node: ast.Import | ast.ImportFrom) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    module = _module_of(node)
    return [module, *(f"{module}.{alias.name}" for alias in node.names)]


def _inheriting(bases: list[Value]) -> Class:
    own = Class()
    for base in reversed(bases):
        match base:
            case Class():
                own.base = base.base or own.base
                own.has_unseen_base |= base.has_unseen_base
                own.members |= base.members
                own.attributes.maps[1:1] = base.attributes.maps[:_MOST_ANCESTORS]
            case Imported(path) if is_torch(path):
                own.base = path
            case Imported("builtins.object" | "abc.ABC"):
                pass
            case _:
                own.has_unseen_base = True
    own.inherited = Class(own.base, own.has_unseen_base, members=dict(own.members))
    return own


def _is_ordinary_method(node: ast.stmt) -> bool:
    return isinstance(node, Function) and node.name != "__init__"


def _assigned_in(block: Block) -> Iterator[str]:
    for node in block:
        match node:
            case ast.Assign(targets):
                parts = (part for target in targets for part in getattr(target, "elts", [target]))
                yield from (part.id for part in parts if isinstance(part, ast.Name))
            case ast.AugAssign(ast.Name(name)) | ast.AnnAssign(ast.Name(name)):
                yield name
            case ast.If() | ast.For() | ast.While() | ast.With() | ast.Try():
                yield from _assigned_in([*node.body, *getattr(node, "orelse", ())])


def _tested_in(test: ast.expr) -> Iterator[str]:
    match test:
        case ast.Name(name):
            yield name
        case ast.UnaryOp(operand=part) | ast.Compare(left=part):
            yield from _tested_in(part)
        case ast.BoolOp(values=parts):
            yield from (name for part in parts for name in _tested_in(part))
