"""Rewritten code does what the code that was written does."""

import ast
import sys
from pathlib import Path

import pytest

from torchcases.worker.watching.rewriting import CALLEE, INDEXED, OPERATE, rewritten
from torchcases.worker.watching.watcher import HOOKS

PROGRAMS = {
    "super and locals": """
class A:
    def f(self): return 1
class B(A):
    __hidden = 2
    def f(self, a=3): return super().f() + self.__hidden + locals()["a"]
answer = B().f()
""",
    "in place": """
one = other = [1]
one += other
table = {"k": [0, 1]}
table["k"][0:1] += other
table["k"][-1] **= 2
answer = one is other, table
""",
    "a target that calls": """
keys, table = iter("ab"), dict(a=1, b=1)
table[next(keys)] += 1
answer = table, list(keys)
""",
    "annotations": """
from __future__ import annotations
import dataclasses, typing
@dataclasses.dataclass
class C:
    a: int | None = -1
    b: typing.ClassVar[int] = 2
answer = [each.name for each in dataclasses.fields(C)], C.__annotations__
""",
    "patterns": """
match -1 + 2j:
    case -1 + 2j: answer = "matched"
""",
    "order and laziness": """
seen = []
def note(x):
    seen.append(x)
    return x
answer = note(1) < note(0) < note(2), note(3) - note(4), f"{note(6) % 4:>{note(3)}}", seen
""",
    "generators": """
def pairs():
    total = 0
    total += (yield 1)
    yield ~total
each = pairs()
answer = next(each), each.send(4), [x * y for x in (1, 2) for y in (3,) if x != y]
""",
    "errors": """
try:
    answer = None + answer
except NameError as error:
    answer = str(error), error.__traceback__.tb_lineno
""",
}


def answer_of(code, hooks):
    names = {"__name__": __name__, **hooks}
    exec(code, names)
    return names["answer"]


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_gives_what_python_gives(name):
    text = PROGRAMS[name]
    assert answer_of(rewritten(text.encode(), "a.py"), HOOKS) == answer_of(text, {})


def test_each_call_operator_and_subscript_reaches_its_hook():
    reached = []
    hooks = {
        name: lambda *given, name=name: reached.append(name) or HOOKS[name](*given)
        for name in HOOKS
    }
    answer_of(rewritten(b"x = [1]\nanswer = abs(x[0] - 3)", "a.py"), hooks)
    assert reached == [CALLEE, INDEXED, OPERATE]


def test_a_function_for_numba_is_left_as_it_is():
    code = rewritten(b"@numba.njit\ndef f(x): return abs(x)", "a.py")
    assert next(each for each in code.co_consts if hasattr(each, "co_names")).co_names == ("abs",)


@pytest.mark.parametrize("module", ["argparse", "dataclasses", "fractions"])
def test_the_standard_library_can_be_rewritten(module):
    path = Path(ast.__file__).with_name(f"{module}.py")
    names = {"__name__": __name__, **HOOKS}
    exec(rewritten(path.read_bytes(), str(path)), names)
    assert set(names["__all__"]) == set(sys.modules.get(module, __import__(module)).__all__)
