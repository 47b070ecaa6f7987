"""What a hunt draws calls of: the catalogue's entries, and the functions in its `subjects/`."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from torchcases.errors import FileError
from torchcases.hunt.scope import DrawScope, shared_scope
from torchcases.model.statements import Statement, statements_of
from torchcases.reduce.direct.description import ANY_DEVICE
from torchcases.reduce.tree import changed, expression
from torchcases.util.files import read_script
from torchcases.variants.catalogue import Api, Catalogue, Values, code_of

FOLDER = "subjects"
_EACH_API = "API"  # as a first parameter: the function serves each entry of the list of its name
_MOST_DRAWS = "MOST_DRAWS"
_ON_EVERY_DEVICE = "SAME_ON_EVERY_DEVICE"
_NAMED_API = re.compile(r"\b(?:torch\.(?=nn\.|optim\.|linalg\.))?((?:torch|nn|F|optim)(?:\.\w+)+)")


@dataclass(frozen=True, eq=False)
class Form:
    """One way to make the call: an entry as it stands, or one of its modes and edges."""

    function: str
    inputs: str
    arguments: Mapping[str, str]
    constant: str = "[]"
    written: str = "[]"  # the positions of the inputs that it writes to
    reference: str = ""


@dataclass(frozen=True, eq=False)
class Spelling:
    code: str  # how a script names it
    forms: Mapping[str, Form]  # the first is the default
    is_api: bool = True  # if not, it is a function of `subjects/`


@dataclass(frozen=True, eq=False)
class HuntSubject:
    name: str
    entry: str  # subjects with one implementation share it
    spellings: Mapping[str, Spelling]  # the first is the default
    scope: DrawScope
    values: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of its own parameters
    calls: tuple[str, ...] = ()  # the APIs that a function of `subjects/` names
    most_draws: int | None = None


def subjects_of(catalogue: Catalogue, device: str) -> list[HuntSubject]:
    """For ANY_DEVICE, only those that are the same on every device."""
    scope = shared_scope(catalogue.helpers, device)
    functions = [
        subject
        for path in sorted(catalogue.folder.glob(f"{FOLDER}/*.py"))
        for subject in _read_file(path, scope)
    ]
    drivers = {
        each.name.partition(".")[2]: each for each in functions if _EACH_API in each.spellings
    }
    entries = []
    for _, same in groupby(catalogue.apis.values(), lambda api: api.table):
        apis = list(same)
        subject = _of_entry(apis, scope)
        driver = drivers.get(apis[0].lists[0])
        entries.append(_driven(subject, driver) if driver else subject)
    functions = [each for each in functions if _EACH_API not in each.spellings]
    if device == ANY_DEVICE:
        functions = [each for each in functions if each.scope.value_of(_ON_EVERY_DEVICE)]
    return [*entries, *functions]


def _of_entry(apis: Sequence[Api], scope: DrawScope) -> HuntSubject:
    """An edge that only adds one argument is a value of that parameter, so that they combine."""
    first, spellings = apis[0], {}
    values: dict[str, list[str]] = {}
    for api in apis:
        forms = {"": _form(api.values)}
        for label, own in {**api.modes, **api.edges}.items():
            more = _keywords(own.get("with", "{}"))
            if own.keys() != {"with"} or len(more) > 1:
                forms[label] = _form({**api.values, **own})
            for name, text in more.items() if api is first else ():
                values.setdefault(name, []).append(text)
        spellings[api.name] = Spelling(code_of(api.name), forms)
    return HuntSubject(first.name, first.entry, spellings, scope, values)


def _form(values: Values) -> Form:
    written = values.get("written_inputs", "[]")
    return Form(
        values["function"],
        values["inputs"],
        _keywords(values.get("arguments", "{}")) | _keywords(values.get("with", "{}")),
        values.get("constant", "[]"),
        f"[0, *{written}]" if values.get("result_memory") == '"in place"' else written,
        values["reference"],
    )


def _keywords(text: str) -> dict[str, str]:
    match expression(text.strip()):
        case ast.Call(keywords=keywords):
            return {str(each.arg): ast.unparse(each.value) for each in keywords}
        case ast.Dict(keys=keys, values=values):
            names = (ast.literal_eval(key) for key in keys if key)
            return dict(zip(names, map(ast.unparse, values), strict=False))
    return {}


def _driven(subject: HuntSubject, driver: HuntSubject) -> HuntSubject:
    """The entry's class is handed to the driver, with the entry's arguments."""
    (own,) = driver.spellings[_EACH_API].forms.values()

    def driven(form: Form) -> Form:
        function = own.function.replace(_EACH_API, f"({form.function})")
        return replace(own, function=function, arguments={**own.arguments, **form.arguments})

    spellings = {
        name: replace(each, forms={label: driven(form) for label, form in each.forms.items()})
        for name, each in subject.spellings.items()
    }
    return replace(
        subject,
        spellings=spellings,
        scope=driver.scope,
        values={**subject.values, **driver.values},
        most_draws=driver.most_draws,
    )


def _read_file(path: Path, shared: DrawScope) -> Iterator[HuntSubject]:
    """Each function that nothing else in the file uses is a subject."""
    statements = statements_of(read_script(path), path, oldest_python=True)
    used = {name for each in statements for name in each.reads - each.binds}
    functions = {
        each: node
        for each in statements
        if isinstance(node := each.nodes[0], ast.FunctionDef) and node.name not in used
    }
    plain = [
        _without_defaults(functions[each]) if each in functions else each for each in statements
    ]
    scope = shared.with_file(path, plain)
    most = scope.value_of(_MOST_DRAWS)
    for statement, node in functions.items():
        values = _values_of(node, scope, path)
        takes = [each.arg for each in node.args.args]
        tensors = [each for each in takes if each != _EACH_API]
        if len(tensors) != len(node.args.defaults):
            problem = f"an input of {node.name} has no value. Give it one, as in x=spread(shape)."
            raise FileError(path, problem, node.lineno)
        function = f"lambda {', '.join([*tensors, '**arguments'])}: "
        function += f"{node.name}({', '.join([*takes, '**arguments'])})"
        inputs = f"[{', '.join(map(ast.unparse, node.args.defaults))}]"
        form = Form(function, inputs, {name: each[0] for name, each in values.items()})
        name = f"{path.stem}.{node.name}"
        spelling = Spelling(node.name, {"": form}, is_api=False)
        yield HuntSubject(
            name,
            name,
            {_EACH_API if _EACH_API in takes else name: spelling},
            scope,
            {parameter: each[1:] for parameter, each in values.items()},
            tuple(dict.fromkeys(_NAMED_API.findall(statement.text))),
            ast.literal_eval(most) if most else None,
        )


def _values_of(node: ast.FunctionDef, scope: DrawScope, path: Path) -> dict[str, list[str]]:
    found = {}
    for parameter, default in zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True):
        listed = scope.value_of(default.id) if isinstance(default, ast.Name) else default
        if not isinstance(listed, ast.Tuple) or not listed.elts:
            problem = f"{parameter.arg} of {node.name} has no values."
            remedy = f"List them in a tuple, as in {parameter.arg}=(1, 2)."
            raise FileError(path, f"{problem} {remedy}", node.lineno)
        found[parameter.arg] = list(map(ast.unparse, listed.elts))
    return found


def _without_defaults(node: ast.FunctionDef) -> Statement:
    """A draw passes every argument."""
    takes = changed(node.args, defaults=[], kw_defaults=[None] * len(node.args.kwonlyargs))
    plain = changed(node, args=takes)
    return Statement(ast.unparse(plain) + "\n", [plain])
