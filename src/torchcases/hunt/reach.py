"""What a hunt reaches of a build: which public names its subjects use, and which parameters."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from torchcases.hunt.programs import Programs
from torchcases.hunt.subjects import FOLDER
from torchcases.util.files import read_script
from torchcases.variants.catalogue import Catalogue
from torchcases.worker.signatures import BY_KEYWORD

_SHORT = {"F": "torch.nn.functional", "torch": "torch", "Tensor": "Tensor"}


def full_name(name: str) -> str:
    """Of one as the catalogue spells it."""
    head, dot, rest = name.partition(".")
    return f"{_SHORT.get(head, f'torch.{head}')}{dot}{rest}"


def names_used(catalogue: Catalogue) -> set[str]:
    """In full. Any attribute may be a tensor's method, so each is also listed as one."""
    paths = [*catalogue.folder.glob(f"{FOLDER}/*.py"), *catalogue.folder.glob("contexts.py")]
    return {name for path in paths for name in _names_in(path)}


def _names_in(path: Path) -> Iterator[str]:
    nodes = list(ast.walk(ast.parse(read_script(path))))
    modules: dict[str, str] = {}
    for node in nodes:
        match node:
            case ast.Import(names=names):
                modules |= {each.asname: each.name for each in names if each.asname}
            case ast.ImportFrom(module=module, names=names):
                modules |= {each.asname or each.name: f"{module}.{each.name}" for each in names}
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Attribute() as value):
                modules.setdefault(name, ast.unparse(value))

    def in_full(node: ast.expr) -> str:
        head, dot, rest = ast.unparse(node).partition(".")
        return modules.get(head, head) + dot + rest

    texts = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    yield from modules.values()
    for node in nodes:
        match node:
            case ast.Attribute(attr=attribute):
                yield from (in_full(node), f"Tensor.{attribute}")
            case ast.Call(func=ast.Name(id="getattr"), args=[owner, _, *_]):
                yield from (f"{in_full(owner)}.{text}" for text in texts)


def parameters_drawn(programs: Programs, listed: Mapping[str, Sequence[str]]) -> dict[str, bool]:
    """For each `API(parameter)` of a subject, whether any draw gives it a value."""
    drawn: dict[str, bool] = {}
    for name, parameters in programs.parameters.items():
        given = {*listed, *programs.subject.values}
        for form in programs.subject.spellings[name].forms.values():
            given |= programs.call(name, form, programs.inputs[form].names).arguments.keys()
        drawn |= {f"{name}({each})": each in given for each in parameters if each != BY_KEYWORD}
    return drawn
