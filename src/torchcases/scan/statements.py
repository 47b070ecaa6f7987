"""Following a module's statements in order, to find the uses of APIs in it."""

import ast
from typing import NamedTuple

from torchcases.scan.apis import is_torch
from torchcases.scan.blocks import Block, Blocks, imported_by, module_of
from torchcases.scan.calls import imported
from torchcases.scan.expressions import OPERATORS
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
    options,
)

Function = ast.FunctionDef | ast.AsyncFunctionDef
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


class _Statements(Blocks):
    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, source):
                value = self.inquired(source)
                if self.scope.is_class_body or not isinstance(targets[0], ast.Name):
                    self.calls.hand_on(value, source)
                for target in targets:
                    self.assign(target, value)
            case ast.Expr():
                self.value(node.value)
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
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.Global(names):
                self.scope.outer_names |= dict.fromkeys(names, self.scope.module)
            case ast.Nonlocal(names) if self.scope.parent:
                self.scope.outer_names |= dict.fromkeys(names, self.scope.parent)
            case _:
                super().statement(node)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for path in filter(is_torch, imported_by(node)):
            self.calls.mentions.append(self.calls.record(f"import {path}", Arguments(), node))
        for alias in node.names:
            name, path = alias.asname or alias.name, alias.name
            if isinstance(node, ast.ImportFrom):
                module = module_of(node)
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
        managers = tuple(path for each in node.decorator_list for path in self.path_of(each))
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
