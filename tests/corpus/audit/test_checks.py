"""Every check of every script can fail."""

import ast
import copy
import itertools
import re

from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script, Settings
from torchcases.lint.scripts import checks_in
from torchcases.model.timeline import entry_at

SPOIL = """
def spoil(value, change):
    import numpy, torch, warnings
    warnings.warn("a value was spoilt")
    if type(value) in (list, tuple):
        return type(value)(spoil(item, change) for item in value)
    if isinstance(value, torch.nn.Parameter) or getattr(value, "is_sparse", False):
        return value
    if isinstance(value, (torch.Tensor, numpy.ndarray, float, int)):
        return change(value)
    return value
"""
CHANGES = ["lambda x: x * 3 + 1", "lambda x: x[None]"]


class NoteFailures(ast.NodeTransformer):
    """Makes each check print its number when it fails, and go on, so that none hides the next."""

    def __init__(self, tree):
        self.numbers = {id(check): number for number, check in enumerate(checks_in(tree))}

    def visit(self, node):
        number = self.numbers.get(id(node.value if isinstance(node, ast.Expr) else node))
        if number is None or not isinstance(node, ast.stmt):
            return self.generic_visit(node)
        (guard,) = ast.parse(f"try: pass\nexcept AssertionError: print('<failed {number}>')").body
        guard.body = [node]
        return guard


def runnable(tree):
    return f"import torch\n{SPOIL}\n{ast.unparse(NoteFailures(tree).visit(tree))}\n"


def mutants(source):
    """The script, then the script with one fault outside its checks: a value or a call spoilt."""
    yield runnable(ast.parse(source))
    tree = ast.parse(source)
    inside = {id(node) for check in checks_in(tree) for node in ast.walk(check)}
    nodes = list(ast.walk(tree))
    sites = [
        n for n, node in enumerate(nodes) if id(node) not in inside and hasattr(node, "lineno")
    ]
    # Statements first, and the last of them first, since those most often reach a check.
    sites.sort(key=lambda n: (not isinstance(nodes[n], ast.stmt), -nodes[n].lineno, n))
    for number, change in itertools.product(sites, CHANGES):
        if not isinstance(nodes[number], ast.stmt | ast.Constant):
            continue
        mutant = copy.deepcopy(tree)
        node = list(ast.walk(mutant))[number]
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and node.value:
            node.value = ast.Call(ast.Name("spoil"), [node.value, ast.Name(change)], [])
        elif change != CHANGES[0]:
            continue
        elif isinstance(node, ast.Expr) and id(nodes[number].value) not in inside:
            node.value = ast.Constant(None)
        elif isinstance(node, ast.Constant) and type(node.value) in (int, float, bool):
            node.value = not node.value if type(node.value) is bool else node.value * 2 + 1
        else:
            continue
        yield runnable(mutant)


def checks(source):
    return [ast.unparse(check) for check in checks_in(ast.parse(source))]


def unproven_checks(case):
    """A repro with one check has shown that it can fail, if its timeline says `wrong`."""
    in_repro = checks(case.source("repro"))
    found = {*in_repro, *checks(case.source("fixed"))}
    if len(in_repro) == 1 and any("wrong" in entry.outcomes for entry in case.timeline("cpu")):
        found -= set(in_repro)
    return found


def test_every_check_fails_for_some_fault(cases, old_build, new_build, tmp_path):
    left = {case.name: unproven_checks(case) for case in cases}
    assert any(left.values())

    def try_faults(case):
        if not entry_at(case.timeline("cpu") or case.timeline("cuda"), runner.version):
            return
        for which in ("fixed", "repro"):
            own, path = checks(case.source(which)), tmp_path / f"{case.name}_{which}.py"
            for mutant in mutants(case.source(which)):
                if left[case.name].isdisjoint(own):
                    break
                path.write_text(mutant)
                output = runner.observe(Script(path, timeout=20, preload=case.preload)).output
                left[case.name] -= {own[int(n)] for n in re.findall(r"<failed (\d+)>", output)}

    for build in (new_build, old_build):
        with Runner(build, "cpu", Settings()) as runner:
            list(runner.map(try_faults, cases))
    assert {name: found for name, found in left.items() if found} == {}
