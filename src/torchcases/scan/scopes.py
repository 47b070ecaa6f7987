"""Which value a name has, by Python's rules of scope."""

from __future__ import annotations

import builtins
from dataclasses import dataclass, field

from torchcases.scan.apis import is_torch, parameters, public_path
from torchcases.scan.calls import imported
from torchcases.scan.values import Class, Imported, Unknown, Value, either

Bindings = dict[str, Value]
_BUILTINS = frozenset(dir(builtins))
_CUSTOMARY = {"F": "torch.nn.functional", "nn": "torch.nn", "optim": "torch.optim"}
_NOT_ROUTINES = (
    *_CUSTOMARY.values(),
    *("torch.linalg", "torch.nn.utils", "torch.optim.lr_scheduler"),
    *("torch.float16", "torch.bfloat16", "torch.float32", "torch.float64", "torch.int64"),
)


@dataclass(slots=True, eq=False)
class Scope:
    parent: Scope | None = None
    names: Bindings = field(default_factory=dict)
    own_class: Class | None = None  # whose body or method this is
    is_class_body: bool = False
    outer_names: dict[str, Scope] = field(default_factory=dict)  # `global` and `nonlocal` ones
    has_foreign_star: bool = False

    @property
    def module(self) -> Scope:
        return self.parent.module if self.parent else self

    def inner(self) -> Scope:
        """For a function or a comprehension, neither of which sees a class body's names."""
        if self.is_class_body and self.parent:
            return Scope(self.parent.inner(), own_class=self.own_class)
        return Scope(self, own_class=self.own_class)

    def bind(self, name: str, value: Value) -> None:
        self.names[name] = value
        if outer := self.outer_names.get(name):
            outer.names[name] = either(outer.names.get(name, value), value)

    def look_up(self, name: str) -> Value:
        scope = self
        while name not in scope.names:
            if scope.parent is None:
                return scope._unbound(name)
            scope = scope.parent
        return scope.names[name]

    def import_all(self, module: str) -> None:
        prefix = public_path(f"{module}.A").removesuffix("A")
        if not is_torch(module):
            self.has_foreign_star = True
            return
        for path in (*parameters(), *_NOT_ROUTINES):
            if path.startswith(prefix) and "." not in (name := path.removeprefix(prefix)):
                self.bind(name, imported(path))

    def merge(self, branches: list[Bindings]) -> None:
        """Go on from any one of `branches`."""
        merged = branches[0]
        for branch in branches[1:]:
            for name, value in branch.items():
                if merged.setdefault(name, value) is not value:
                    merged[name] = either(merged[name], value)
        self.names = merged

    def _unbound(self, name: str) -> Value:
        if name in _BUILTINS:
            return Imported(f"builtins.{name}")
        if name == "torch":
            return Imported(name)
        if self.has_foreign_star and name in _CUSTOMARY:
            return Imported(_CUSTOMARY[name], is_sure=False)
        return Unknown(name)
