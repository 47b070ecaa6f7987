"""List this build's names and their parameters: `python -m PACKAGE.names KNOWN.json OUT.json`.

A module's `__getattr__` can serve names that `dir` omits, so the known names are asked for too.
"""

from __future__ import annotations

import ast
import contextlib
import dis
import functools
import importlib.util
import inspect
import json
import os
import pkgutil
import re
import sys
import textwrap
import warnings
from typing import TYPE_CHECKING, Any, Iterator

from .signatures import BY_KEYWORD, parameters_of

if TYPE_CHECKING:
    from typing import TypedDict

    class Listed(TypedDict, total=False):
        kind: str  # module, class, routine or value
        rank: str  # public, inner or incidental
        parameters: list[str]  # in order, as far as a signature or a docstring tells
        keywords: list[str]  # those that it surely takes
        is_closed: bool  # it takes no other keyword
        refusal: str  # the words of a routine that only raises

    class BuildNames(TypedDict):
        version: str
        has_cuda: bool
        names: dict[str, Listed]
        unreadable: list[str]  # modules that are there and do not import, as for want of a package


_ABSENT = object()
# Private, and yet much used. Of any other private module, only its presence is listed.
_READ_ANYWAY = re.compile(r"torch\._(C|six|utils|utils_internal|jit_internal|dynamo|inductor)$")
_OF_OPERATORS = {f"torch._C._{name}" for name in ("nn", "linalg", "fft", "special", "sparse")}
_REMOVED = re.compile(r"\bremoved\b|\bdeprecated\b|no longer", re.I)


def is_private(path: str) -> bool:
    return "._" in path


def describe_build(known: list[str]) -> BuildNames:
    torch = importlib.import_module("torch")
    lister = _Lister(torch)
    lister.read_module("torch")
    lister.read_classes()
    for path in known:
        lister.ask_for(path)
    return {
        "version": str(torch.__version__),
        "has_cuda": bool(torch.version.cuda),
        "names": lister.names,
        "unreadable": lister.failed,
    }


class _Lister:
    def __init__(self, torch: Any) -> None:
        self.names: dict[str, Listed] = {}
        self.failed: list[str] = []
        self._torch = torch
        self._has_every_schema = not re.match(r"1\.[0-5]\.", torch.__version__)
        self._owners: dict[str, list[Any]] = {}  # a module and a function may share a path
        self._classes: dict[type, list[str]] = {}
        self._described: dict[int, tuple[Any, Listed]] = {}

    def read_module(self, path: str) -> None:
        self.names.setdefault(path, {"kind": "module"})
        if self.names[path]["kind"] == "module":
            self.names[path]["rank"] = "inner" if is_private(path) else "public"
        if is_private(path) and not _READ_ANYWAY.match(path):
            return
        try:
            module = importlib.import_module(path)
        except (Exception, SystemExit):
            self.failed.append(path)
            return
        self._read_members(path, module)
        for child in pkgutil.iter_modules(vars(module).get("__path__", [])):
            if child.name != "__main__":  # which runs a program when it is imported
                self.read_module(f"{path}.{child.name}")

    def read_classes(self) -> None:
        """A class may have several public paths, and its members go under the shortest."""
        for kind, paths in self._classes.items():
            self._read_class(min(paths, key=lambda path: (path.count("."), len(path))), kind)

    def ask_for(self, path: str) -> None:
        """Known names come in order, so an owner is asked for before its members."""
        parent, _, name = path.rpartition(".")
        if path in self.names:
            return
        for owner in self._owners.get(parent, ()):
            self._add(path, _attribute(owner, name), "incidental")
        if path not in self.names and self.names.get(parent, {}).get("kind") == "module":
            # A package may make a module that has no file, to keep an old path working.
            with contextlib.suppress(Exception):
                self._add(path, importlib.import_module(path), "incidental")

    def _read_members(self, path: str, module: Any) -> None:
        self._owners.setdefault(path, []).append(module)
        for name in dir(module):
            if name.startswith("__") or not name.isidentifier():
                continue
            member, own = _attribute(module, name), f"{path}.{name}"
            rank = _rank(own, member, module)
            self._add(own, member, rank)
            if inspect.isclass(member) and rank == "public":
                self._classes.setdefault(member, []).append(own)

    def _read_class(self, path: str, kind: Any) -> None:
        is_tensor = path == "torch.Tensor"
        if type(kind).__name__ == "tensortype":  # FloatTensor and its like repeat Tensor's methods
            return
        for name in dir(kind) if is_tensor else list(vars(kind)):
            member = _attribute(kind, name)
            if name[0] != "_" and (is_tensor or inspect.isroutine(member)):
                self._add(f"{path}.{name}", member, "public")
        if issubclass(kind, self._torch.nn.Module):
            self._add(f"{path}.forward", _attribute(kind, "forward"), "public")

    def _add(self, path: str, member: Any, rank: str) -> None:
        if member is _ABSENT:
            return
        if inspect.isclass(member) or inspect.ismodule(member):
            self._owners.setdefault(path, []).append(member)
        if id(member) not in self._described:  # the member is kept, so that its id stays its own
            self._described[id(member)] = member, self._describe(member, path.rpartition(".")[2])
        self.names[path] = {**self._described[id(member)][1], "rank": rank}

    def _describe(self, member: Any, name: str) -> Listed:
        if inspect.ismodule(member):
            return {"kind": "module"}
        is_class = inspect.isclass(member)
        if not is_class and not (inspect.isroutine(member) and callable(member)):
            return {"kind": "value"}
        found: Listed = {"kind": "class" if is_class else "routine", "parameters": []}
        with contextlib.suppress(TypeError):  # a class whose `__doc__` is a property
            found["parameters"] = parameters_of(member, name)
        routine = member.__init__ if is_class else member
        if inspect.isfunction(routine) or inspect.ismethod(routine):
            found.update(_signature(routine))
            found["refusal"] = _refusal(inspect.unwrap(routine))
        elif not is_class:
            overloads = self._overloads(member)
            found["keywords"] = sorted({each for own in overloads for each in own} - {BY_KEYWORD})
            found["is_closed"] = bool(overloads)
            if overloads and not set(found["parameters"]) - {BY_KEYWORD}:
                found["parameters"] = overloads[0]
        return found

    def _overloads(self, routine: Any) -> list[list[str]]:
        """From the operator's schemas, since the docstrings' names are often out of date."""
        owner = getattr(routine, "__qualname__", "").partition(".")[0]
        is_method = owner.endswith("TensorBase")
        is_function = owner.startswith("_VariableFunctions") or _home(routine) in _OF_OPERATORS
        if not (self._has_every_schema and (is_method or is_function)):
            return []
        schemas = self._torch._C._jit_get_schemas_for_operator(f"aten::{routine.__name__}")
        left_out = ("input", "out") if is_method else ()
        return [
            [name for name in _schemas_parameters(schema) if name not in left_out]
            for schema in map(str, schemas)
            # The others are TorchScript's own, on numbers, text and lists.
            if "Tensor" in schema and "[](a!) self" not in schema
        ]


def _schemas_parameters(schema: str) -> Iterator[str]:
    """As Python spells them."""
    is_keyword_only = False
    for part in schema.partition("(")[2].rpartition(") ->")[0].split(", "):
        found = re.match(r"(.+) (\w+)$", part.partition("=")[0])
        if part == BY_KEYWORD:
            is_keyword_only = True
            yield part
        elif found and is_keyword_only and "!" in found[1]:
            yield "out"
        elif found:
            yield "input" if found[2] == "self" else found[2]
            if found[2] == "layout":
                yield "requires_grad"


def _attribute(owner: Any, name: str) -> Any:
    try:
        return getattr(owner, name)
    except AttributeError:
        return _ABSENT
    except Exception:  # it is there, and needs what this build or machine lacks
        return None


def _home(member: Any) -> str:
    return str(getattr(member, "__module__", None) or "")


def _rank(path: str, member: Any, module: Any) -> str:
    """Public is what a module exports, or defines if it has no `__all__`, under no underscore."""
    if inspect.ismodule(member):
        return "incidental"
    home = _home(member) if callable(member) else module.__name__
    is_torchs = not home or home.startswith("torch")
    is_package = hasattr(module, "__path__")
    exported = vars(module).get("__all__")
    if path.rpartition(".")[2] in (exported or ()) or (is_package and home in _OF_OPERATORS):
        is_offered = True
    elif home == module.__name__ or (is_package and is_torchs):
        is_offered = callable(member) and (exported is None or module.__name__ == "torch")
    elif module.__name__ == "torch.nn.functional":  # which takes in native functions one by one
        is_offered = is_torchs and inspect.isroutine(member)
    else:
        return "incidental"
    return "public" if is_offered and not is_private(path) else "inner"


def _signature(routine: Any) -> Listed:
    """A wrapper with `**kwargs` may take an old keyword itself, so it leaves the rest open."""
    try:
        own = list(inspect.signature(routine).parameters.values())
        outer = inspect.signature(routine, follow_wrapped=False).parameters.values()
    except (TypeError, ValueError):
        return {}
    own = [each for each in own if each.name not in ("self", "cls")]
    positional = [each.name for each in own if each.kind <= each.POSITIONAL_OR_KEYWORD]
    by_keyword = [each.name for each in own if each.kind == each.KEYWORD_ONLY]
    found: Listed = {
        "keywords": [each.name for each in own if each.kind == each.POSITIONAL_OR_KEYWORD]
        + by_keyword,
        "is_closed": all(each.kind != each.VAR_KEYWORD for each in (*own, *outer)),
    }
    if positional:
        found["parameters"] = [*positional, BY_KEYWORD, *by_keyword]
    return found


@functools.lru_cache(maxsize=None)
def _refusal(routine: Any) -> str:
    """What a routine says if all that it does is to raise, because it was removed."""
    code = getattr(routine, "__code__", None)
    if code is None or len(code.co_code) > 400:
        return ""
    said = " ".join(each for each in code.co_consts if isinstance(each, str))
    if not _REMOVED.search(said) and dis.opmap["IMPORT_FROM"] not in code.co_code[::2]:
        return ""
    try:
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(routine))).body
    except (OSError, SyntaxError, ValueError):
        return ""
    *before, last = getattr(definition, "body", [None])
    if not all(isinstance(each, (ast.Expr, ast.Assign, ast.ImportFrom)) for each in before):
        return ""
    if isinstance(last, ast.Raise):
        text = " ".join(_texts(last))
        return text if _REMOVED.search(text) else ""
    # A tensor's method imports the function of the same job, and hands its arguments on.
    imports = [each for each in before if isinstance(each, ast.ImportFrom)]
    if len(imports) != 1 or not isinstance(last, ast.Return):
        return ""
    source = "." * imports[0].level + (imports[0].module or "")
    module = sys.modules.get(
        importlib.util.resolve_name(source, routine.__globals__["__package__"])
    )
    called = getattr(module, getattr(getattr(last.value, "func", None), "id", ""), None)
    return _refusal(called) if inspect.isfunction(called) and called is not routine else ""


def _texts(statement: ast.AST) -> Iterator[str]:
    for node in ast.walk(statement):
        text = vars(node).get("value", vars(node).get("s"))  # Python 3.7 calls it `s`
        if isinstance(text, str):
            yield text


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with open(sys.argv[1]) as file:
        listing = describe_build(json.load(file))
    with open(sys.argv[2], "w") as file:
        json.dump(listing, file)
    os._exit(0)  # some of the modules leave threads or exit hooks that hang
