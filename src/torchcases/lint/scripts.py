"""What `lint` finds in repro.py and fixed.py."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator

from torchcases.draft.paste import parse
from torchcases.errors import FileError
from torchcases.model.case import Case
from torchcases.model.library import PACKAGE
from torchcases.model.suite import suite_of_cases
from torchcases.util.files import read_script

_LineProblems = Iterator[tuple[int, str]]


def lint_scripts(case: Case) -> Iterator[FileError]:
    trees = {}
    suite = suite_of_cases(case.path)
    for which in case.scripts:
        path = case.script(which)
        text = read_script(path)
        problems = list(_syntax(text, case))
        if tree := parse(text):
            trees[which] = ast.dump(tree)
            problems += [
                *_checks(tree, which, case),
                *_device(parse(case.source(which)) or tree, case),
            ]
            # Which modules a suite's packages bring is known only once they are installed.
            if not (suite and suite.packages):
                problems += _imports(tree, case)
        yield from (FileError(path, problem, line) for line, problem in sorted(problems))
    if len(trees) == 2 and trees["repro"] == trees["fixed"] and not has_nothing_to_fix(case):
        yield FileError(case.script("fixed"), "is identical to repro.py. Apply the fix.", 1)


def has_nothing_to_fix(case: Case) -> bool:
    """Whether it is in a team's suite, and has passed on every release so far."""
    entries = (entry for timeline in case.timelines.values() for entry in timeline)
    passes = all(entry.outcomes == ("ok",) and not entry.warns for entry in entries)
    return passes and suite_of_cases(case.path) is not None


def checks_in(tree: ast.AST) -> list[ast.Assert | ast.Call | ast.Raise]:
    """Assert statements, calls such as torch.testing.assert_close, and `raise AssertionError`."""
    return [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Assert)
        or (isinstance(node, ast.Call) and re.search(r"(^|\.)assert\w+$", ast.unparse(node.func)))
        or (isinstance(node, ast.Raise) and "AssertionError" in ast.unparse(node))
    ]


def _syntax(text: str, case: Case) -> _LineProblems:
    matrix = case.matrix
    starts = [entries[0].since for entries in case.timelines.values()]
    first = min(starts, default=case.earliest or min(matrix.releases))
    major, minor = map(int, matrix.nearest(first).python.split(".")[:2])
    remedy = f"torch {first} runs on Python {major}.{minor}. Rewrite it, or set `earliest`."
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, feature_version=min((major, minor), sys.version_info[:2]))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line, cause = getattr(error, "lineno", 1) or 1, getattr(error, "msg", error)
        if parse(text):
            yield line, f"syntax too new: {cause}; {remedy}"
        else:
            yield line, f"is not valid Python: {cause}. Mend it."
        return
    # The parser's own version check lets these through.
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr) and minor < 8:
            source = ast.get_source_segment(text, node) or ""
            if re.search(r"\{[^{}]*[^=!<>{}]=\s*(![rsa])?(:[^{}]*)?\}", source):
                yield node.lineno, f"syntax too new: f'{{x=}}' needs Python 3.8; {remedy}"
        elif isinstance(node, ast.Subscript) and minor < 9 and _is_builtin(node.value):
            yield node.lineno, f"syntax too new: list[...] needs Python 3.9; {remedy}"


def _is_builtin(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id in ("list", "dict", "tuple", "set")


def _imports(tree: ast.Module, case: Case) -> _LineProblems:
    known = {"torch", "numpy", *sys.stdlib_module_names, *([PACKAGE] if case.uses_library else [])}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = (
                [node.module or "."]
                if isinstance(node, ast.ImportFrom)
                else [a.name for a in node.names]
            )
            for package in (name.partition(".")[0] for name in names):
                if package not in known:
                    yield (
                        node.lineno,
                        f"imports {package}, but builds have only torch and numpy. Drop it.",
                    )


def _checks(tree: ast.Module, which: str, case: Case) -> _LineProblems:
    checks = checks_in(tree)
    hollow = [c for c in checks if isinstance(c, ast.Assert) and _always_holds(c.test)]
    for check in hollow:
        yield (
            check.lineno,
            "this assert cannot fail. Compare the result with an independent oracle.",
        )
    wrong = any("wrong" in e.outcomes for entries in case.timelines.values() for e in entries)
    if not checks and (which == "fixed" or wrong or case.is_guard):
        last = tree.body[-1].lineno if tree.body else 1
        yield last, "asserts nothing. End it with an assert of the correct result."


def _always_holds(test: ast.expr) -> bool:
    if isinstance(test, ast.Constant):
        return bool(test.value)
    if isinstance(test, ast.Tuple):  # assert (condition, "message")
        return bool(test.elts)
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or):
        return any(map(_always_holds, test.values))
    sides: list[ast.expr] = []
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq):
        sides = [test.left, *test.comparators]
    elif isinstance(test, ast.Call) and ast.unparse(test.func).endswith(("allclose", "equal")):
        sides = test.args[:2]
    # Two calls that read the same may still differ, as with dropout.
    plain = not any(isinstance(node, ast.Call) for side in sides for node in ast.walk(side))
    return plain and len(sides) == 2 and ast.dump(sides[0]) == ast.dump(sides[1])


def _device(tree: ast.Module, case: Case) -> _LineProblems:
    if "cuda" not in case.devices:
        return
    remedy = 'Put its tensors on the device in sys.argv[1], or set devices = ["cpu"].'
    nodes = list(ast.walk(tree))
    if not any(
        getattr(node, "attr", getattr(node, "id", "")) in ("argv", "parse_args") for node in nodes
    ):
        yield 1, f"ignores the device. {remedy}"
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    for node in nodes:
        if isinstance(node, ast.Assign) and "argv" in ast.unparse(node.value):
            if isinstance(name := node.targets[0], ast.Name) and name.id not in read:
                yield node.lineno, f"ignores the device: {name.id} is never used. {remedy}"
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(".cuda"):
            yield node.lineno, "ignores the device: .cuda() cannot run on the CPU. Use .to(device)."
