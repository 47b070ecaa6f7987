"""Following a module's statements in order, to find the uses of APIs in it."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from torchcases.scan.apis import is_torch
from torchcases.scan.calls import imported
from torchcases.scan.expressions import OPERATORS, Expressions, item_of
from torchcases.scan.scopes import Scope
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
    options,
)

Block = Sequence[ast.stmt]
Function = ast.FunctionDef | ast.AsyncFunctionDef
_MOST_ANCESTORS = 16  # whose attributes are looked up


class Usage(NamedTuple):
    uses: list[Use]
    names: set[str]  # all that the file imports, mentions or uses


def find_uses(module: Block) -> Usage:
    reader = _Statements()
    reader.block(module)
    while reader.postponed:
        reader.scope, read = reader.postponed.popleft()
        read()
    return Usage(reader.calls.uses(), reader.calls.names)


class _Statements(Expressions):
    def block(self, statements: Block) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, source):
                is_local = isinstance(targets[0], ast.Name) and not self.scope.is_class_body
                value = self.value(source) if is_local else self.handed_on(source)
                for target in targets:
                    self.assign(target, value)
            case ast.Expr():
                self.value(node.value)
            case ast.If():
                self.value(node.test)
                # A branch that tests a constant may never run with the value that it has here.
                self._doubt(_tested_in(node.test))
                self._branches([node.body, node.orelse])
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
                for item in node.items:
                    self.value(item.context_expr)
                    if item.optional_vars:
                        self.assign(item.optional_vars, UNKNOWN)
                self.block(node.body)
            case ast.Try() | ast.TryStar():
                self._forget([handler.name for handler in node.handlers])
                self._branches([node.body + node.orelse, *(each.body for each in node.handlers)])
                self.block(node.finalbody)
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

    def _branches(self, blocks: Sequence[Block]) -> None:
        before, ends = self.scope.names, []
        for block in blocks:
            self.scope.names = dict(before)
            self.block(block)
            if not (block and isinstance(block[-1], ast.Return | ast.Raise)):
                ends.append(self.scope.names)
        self.scope.merge(ends or [before])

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
            self.calls.record(f"import {path}", Arguments(), node)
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
        self.postponed.append((scope, lambda: self.block(node.body)))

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
