"""Compiling a program's code so that each call, operator and subscript passes through a hook.

torch itself stays as it is. It takes other paths under a mode or a patch, and the same ones here.
"""

from __future__ import annotations

import ast
import copy
import inspect
import re
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any, Callable, Mapping

# f(x) becomes __callee__(f)(x), a + b __operate__("add", a, b), and x[i] __indexed__(x)[i].
CALLEE, OPERATE, INDEXED = "__callee__", "__operate__", "__indexed__"
# By the class of a node: its function in the module `operator`, and its symbol.
OPERATORS = {
    "Add": ("add", "+"),
    "Sub": ("sub", "-"),
    "Mult": ("mul", "*"),
    "MatMult": ("matmul", "@"),
    "Div": ("truediv", "/"),
    "FloorDiv": ("floordiv", "//"),
    "Mod": ("mod", "%"),
    "Pow": ("pow", "**"),
    "LShift": ("lshift", "<<"),
    "RShift": ("rshift", ">>"),
    "BitAnd": ("and_", "&"),
    "BitOr": ("or_", "|"),
    "BitXor": ("xor", "^"),
    "Eq": ("eq", "=="),
    "NotEq": ("ne", "!="),
    "Lt": ("lt", "<"),
    "LtE": ("le", "<="),
    "Gt": ("gt", ">"),
    "GtE": ("ge", ">="),
    "USub": ("neg", "-"),
    "Invert": ("invert", "~"),
}
# These hold types and patterns, which Python and libraries read as they are written.
_NOT_EVALUATED = ("annotation", "returns", "pattern", "type_params")
_READS_BYTECODE = re.compile(r"'(numba|njit|vectorize|guvectorize)'|id='jit'")
_NEVER_A_TENSOR = (ast.JoinedStr, ast.List, ast.ListComp, ast.Tuple, ast.Dict, ast.Set)


def rewritten(source: bytes, path: str) -> Any:
    tree = ast.parse(source, path)
    _rewrite_within(tree)
    return compile(tree, path, "exec", dont_inherit=True)


def rewrite_function(function: Any, hooks: Mapping[str, Any]) -> None:
    """A method whose module is imported already."""
    old = function.__code__
    with open(old.co_filename, encoding="utf-8") as file:
        lines = inspect.getblock(file.readlines()[old.co_firstlineno - 1 :])
    # It keeps its indentation and its line numbers.
    source = "\n" * (old.co_firstlineno - 2) + "if True:\n" + "".join(lines)
    constants = rewritten(source.encode(), old.co_filename).co_consts
    function.__globals__.update(hooks)
    function.__code__ = next(each for each in constants if isinstance(each, CodeType))


def hook_imports(is_wanted: Callable[[str, str], bool], hooks: Mapping[str, Any]) -> None:
    """`is_wanted` takes a module's name and path. Nothing rewritten reaches `__pycache__`."""
    loader: Any = SourceFileLoader
    get_code, exec_module = loader.get_code, loader.exec_module

    def rewritten_code(self: Any, name: str) -> Any:
        if is_wanted(self.name, self.path):
            return rewritten(self.get_data(self.path), self.path)
        return get_code(self, name)

    def execute(self: Any, module: Any) -> None:
        if is_wanted(self.name, self.path):
            vars(module).update(hooks)  # torch.compile finds globals, and not added builtins
        exec_module(self, module)

    loader.get_code, loader.exec_module = rewritten_code, execute


def _rewrite_within(node: Any) -> None:
    for field in node._fields:
        value = getattr(node, field, None)
        if field in _NOT_EVALUATED:
            continue
        if isinstance(value, list):
            value[:] = [_rewrite(each) if isinstance(each, ast.AST) else each for each in value]
        elif isinstance(value, ast.AST):
            setattr(node, field, _rewrite(value))


def _rewrite(node: Any) -> Any:
    kind = type(node)
    if kind is ast.Name or not node._fields:
        return node
    if kind is ast.FunctionDef and any(map(_reads_bytecode, node.decorator_list)):
        return node
    if kind is ast.AugAssign and not any(type(each) is ast.Call for each in ast.walk(node.target)):
        return _assigned_in_place(node)
    _rewrite_within(node)
    if kind is ast.Call:
        node.func = _hook(CALLEE, node, node.func)
    elif kind is ast.Subscript:
        node.value = _hook(INDEXED, node, node.value)
    elif kind is ast.BinOp:
        return _operation(node, node.op, node.left, node.right)
    elif kind is ast.UnaryOp:
        return _operation(node, node.op, node.operand)
    elif kind is ast.Compare and len(node.ops) == 1:
        return _operation(node, node.ops[0], node.left, node.comparators[0])
    return node


def _reads_bytecode(decorator: ast.expr) -> bool:
    return bool(_READS_BYTECODE.search(ast.dump(decorator)))


def _operation(node: ast.expr, operator: ast.AST, *operands: ast.expr) -> ast.expr:
    if type(operator).__name__ not in OPERATORS or not _may_be_of_tensors(*operands):
        return node
    name = ast.copy_location(ast.Constant(OPERATORS[type(operator).__name__][0]), node)
    return _hook(OPERATE, node, name, *operands)


def _may_be_of_tensors(*operands: ast.expr) -> bool:
    constants = [each.value for each in operands if isinstance(each, ast.Constant)]
    has_text = any(isinstance(each, (str, bytes)) for each in constants)
    has_container = any(isinstance(each, _NEVER_A_TENSOR) for each in operands)
    return len(constants) < len(operands) and not has_text and not has_container


def _assigned_in_place(node: ast.AugAssign) -> ast.stmt:
    """`x += y` as `x = iadd(x, y)`. The target has no call, so it may be evaluated twice."""
    if not _may_be_of_tensors(node.target, node.value):
        _rewrite_within(node)
        return node
    read = copy.deepcopy(node.target)
    read.ctx = ast.Load()
    function = "i" + OPERATORS[type(node.op).__name__][0].rstrip("_")
    name = ast.copy_location(ast.Constant(function), node)
    value = _hook(OPERATE, node, name, _rewrite(read), _rewrite(node.value))
    return ast.copy_location(ast.Assign([_rewrite(node.target)], value), node)


def _hook(name: str, at: ast.AST, *arguments: ast.expr) -> ast.expr:
    function = ast.copy_location(ast.Name(name, ast.Load()), at)
    return ast.copy_location(ast.Call(function, list(arguments), []), at)
