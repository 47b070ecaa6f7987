"""Which of a post's pieces of code make the repro, and which the fix."""

import ast
import builtins
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from torchcases.draft.paste import Paste, Snippet, parse

# What a post takes for granted, in the order in which a script imports it.
STANDARD = {name: f"import {name}" for name in ("copy", "io", "math", "os", "pickle", "sys")}
IMPORTS = STANDARD | {
    "np": "import numpy as np",
    "numpy": "import numpy",
    "torch": "import torch",
    "F": "import torch.nn.functional as F",
    "nn": "from torch import nn",
    "optim": "from torch import optim",
    "autograd": "from torch import autograd",
    "Tensor": "from torch import Tensor",
    "Function": "from torch.autograd import Function",
    "Variable": "from torch.autograd import Variable",
    "DataLoader": "from torch.utils.data import DataLoader",
    "Dataset": "from torch.utils.data import Dataset",
    "TensorDataset": "from torch.utils.data import TensorDataset",
}
_REMEDIES = ("fix", "advice")


@dataclass(frozen=True)
class ChosenCode:
    repro: list[Snippet]
    remedy: Snippet | None
    others: list[Snippet]


def choose(paste: Paste) -> ChosenCode:
    programs = [snippet for snippet in paste.snippets if _does_something(snippet)]
    # Code that works elsewhere is the problem too, if it alone leads to the error.
    advised = [s for s in programs if s.role == "advice" and s.start < paste.error_line]
    main = _main(paste, [s for s in programs if _may_fail(paste, s)] or advised)
    repro = _completed(paste, main) if main and not main.damage else []
    taken = {snippet.start for snippet in repro}
    rest = [snippet for snippet in programs if snippet.start not in taken]
    remedies = [s for s in rest if s.role in _REMEDIES and not s.damage]
    remedy = next((s for s in remedies if not undefined([s])), next(iter(remedies), None))
    shown = {line.strip() for snippet in repro for line in snippet.lines}
    others = [s for s in rest if s is not remedy and not {*map(str.strip, s.lines)} <= shown]
    return ChosenCode(repro, remedy, others)


def undefined(snippets: Sequence[Snippet]) -> set[str]:
    """The names that they read, and that neither they nor a draft's opening lines define."""
    read = {name for snippet in snippets for name in names(snippet.text)[1]}
    bound = {name for snippet in snippets for name in names(snippet.text)[0]}
    return read - bound - IMPORTS.keys() - {"device"}


@cache
def names(code: str) -> tuple[frozenset[str], frozenset[str]]:
    """The names that `code` binds, and those that it reads, in any scope."""
    bound: set[str] = set()
    read: set[str] = set()
    nodes = list(ast.walk(parse(code) or ast.Module([], [])))
    updates = {target for node in nodes for target in _updated(node)}
    for node in nodes:
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) or node in updates else bound).add(node.id)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler) and node.name:
            bound.add(node.name)
    return frozenset(bound), frozenset(read - {*vars(builtins), "__file__"})


def _updated(node: ast.AST) -> list[ast.expr]:
    """The target of `x += 1` or of `x = x.to(device)`, neither of which defines `x`."""
    if isinstance(node, ast.AugAssign):
        return [node.target]
    if not isinstance(node, ast.Assign):
        return []
    read = {each.id for each in ast.walk(node.value) if isinstance(each, ast.Name)}
    return [each for each in node.targets if isinstance(each, ast.Name) and each.id in read]


def _may_fail(paste: Paste, snippet: Snippet) -> bool:
    """A reply's code is an answer, unless it is said to fail or the error follows it."""
    if snippet.start < max(paste.reply_line, paste.error_line):
        return snippet.role not in _REMEDIES
    return snippet.role == "problem" or snippet.is_excerpt


def _main(paste: Paste, pool: list[Snippet]) -> Snippet | None:
    """The longest piece, once each preference has narrowed the choice as far as it can."""
    pool = [s for s in pool if s.start < paste.reply_line] or pool
    pool = [s for s in pool if _is_whole(s) and not s.is_excerpt] or pool
    pool = [s for s in pool if s.start < paste.error_line] or pool
    pool = [s for s in pool if not s.is_excerpt] or pool
    return max(pool, key=lambda snippet: len(snippet.text), default=None)


def _completed(paste: Paste, main: Snippet) -> list[Snippet]:
    """With what it depends on, and with what leads from it to the error."""
    sound = [s for s in paste.snippets if not (s.damage or s.role in _REMEDIES or s is main)]
    used, bound = [main], set(names(main.text)[0])
    for snippet in sound:
        is_asked = snippet.start < paste.reply_line
        if snippet.start < main.start or snippet.is_excerpt or not _does_something(snippet):
            continue
        if snippet.start < paste.error_line or (is_asked and undefined([snippet]) & bound):
            used.append(snippet)
            bound |= names(snippet.text)[0]
    taken, missing = {snippet.start for snippet in used}, undefined(used)
    # The nearest definition above counts first. One below may answer "how is that made?".
    for snippet in sorted(sound, key=lambda s: (s.start > main.start, abs(s.start - main.start))):
        if snippet.start not in taken and names(snippet.text)[0] & missing:
            used.insert(0, snippet)
            bound |= names(snippet.text)[0]
            missing = (missing | undefined([snippet])) - bound
    return used


def _does_something(snippet: Snippet) -> bool:
    """Settings and environment dumps parse too, but only as assignments of constants."""
    tree = parse(snippet.text)
    active = ast.Call | ast.FunctionDef | ast.ClassDef | ast.Subscript | ast.AugAssign
    return (
        tree is None or _uses_torch(snippet) or any(isinstance(n, active) for n in ast.walk(tree))
    )


def _uses_torch(snippet: Snippet) -> bool:
    return bool(names(snippet.text)[1] & {"torch", "nn", "F"})


def _is_whole(snippet: Snippet) -> bool:
    """Whether it is a program of its own, which runs torch and needs no other piece."""
    if snippet.damage or undefined([snippet]) or not _uses_torch(snippet):
        return False
    tree = parse(snippet.text) or ast.Module([], [])
    kinds = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
    return len(tree.body) > 1 and not all(isinstance(node, kinds) for node in tree.body)
