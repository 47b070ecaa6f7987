"""Branches, loops, `with` and `try`: which values and which surroundings each block has."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from torchcases.scan.apis import is_torch, public_path
from torchcases.scan.expressions import Expressions, item_of
from torchcases.scan.inquiries import Presence
from torchcases.scan.scopes import Bindings
from torchcases.scan.surroundings import ANY_ERROR, Surroundings
from torchcases.scan.values import (
    UNKNOWN,
    Imported,
    Literal,
    Unknown,
    Value,
    either,
    errors_if_missing,
)

Block = Sequence[ast.stmt]
_OF_A_MISSING_NAME = frozenset({"AttributeError", "ImportError", "ModuleNotFoundError"})


class Blocks(Expressions):
    def block(self, statements: Block) -> None:
        with self.within(self.calls.around):  # which an early exit changes for the rest
            for statement in statements:
                self.statement(statement)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.If():
                self._if(node)
            case ast.Assert():
                self._demand(node.test)
                if node.msg:
                    self.value(node.msg)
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
            around = replace(around, managers=around.managers + self.path_of(manager))
            if around.managers[-1:] == ("contextlib.suppress",) and isinstance(manager, ast.Call):
                around = replace(around, caught=around.caught + _error_names(manager.args))
        with self.within(around):
            self.block(node.body)

    def path_of(self, node: ast.expr) -> tuple[str, ...]:
        """The imported name that `node` is or calls, if any, without recording a use of it."""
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
            is_of_a_name = _OF_A_MISSING_NAME.issuperset(_error_names([handler.type]))
            is_fallback = is_of_a_name and all(map(self._only_asks_torch, node.body))
            presences = (Presence(tried, False),) if is_fallback and tried else ()
            ends += self._branch(handler.body, outer.given(presences, is_of_version=False), before)
        self.scope.merge(ends or [before])
        self.block(node.finalbody)

    def _only_asks_torch(self, node: ast.stmt) -> bool:
        """It can fail only for want of a name of torch's."""
        match node:
            case ast.Import() | ast.ImportFrom():
                return all(map(is_torch, imported_by(node)))
            case ast.Assign(value=ast.Attribute() as read) | ast.Expr(ast.Attribute() as read):
                return any(map(is_torch, self.path_of(read)))
        return isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)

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


def _leaves(block: Block) -> bool:
    return bool(block) and isinstance(block[-1], ast.Return | ast.Raise)


def _error_names(types: Sequence[ast.expr | None]) -> tuple[str, ...]:
    """Of an `except` or a `suppress`, without their modules."""
    parts = (part for each in types for part in getattr(each, "elts", [each]))
    names = (ast.unparse(part).rpartition(".")[2] if part else ANY_ERROR for part in parts)
    return tuple(ANY_ERROR if name == "Exception" else name for name in names)


def module_of(node: ast.ImportFrom) -> str:
    return "." * node.level + (node.module or "")


def imported_by(node: ast.Import | ast.ImportFrom) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    module = module_of(node)
    return [module, *(f"{module}.{alias.name}" for alias in node.names)]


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
