"""From an attribute, a call or an operator on known values to the uses of APIs that it makes."""

import ast
import math
import re
import sys
from dataclasses import replace

from torchcases.scan import version_tests
from torchcases.scan.apis import TENSOR, is_torch, parameters, public_path
from torchcases.scan.inquiries import Presence
from torchcases.scan.results import BOOL, COMPARISONS, result_of
from torchcases.scan.surroundings import Surroundings
from torchcases.scan.values import (
    ARRAY,
    NONE,
    OPAQUE,
    PLAIN,
    UNKNOWN,
    UNSEEN,
    Arguments,
    Class,
    Either,
    Imported,
    Inquiry,
    Instance,
    Items,
    Keywords,
    Literal,
    Method,
    Partial,
    Plain,
    Returned,
    Tensor,
    Unknown,
    Use,
    Value,
    either,
    options,
    treatments,
)

Node = ast.expr | ast.stmt
_FUNCTION = "torch.autograd.Function"
_INFINITIES = {"math.inf", "numpy.inf", "torch.inf", "torch._six.inf"}
_ARRAY_LIBRARIES = {"numpy", "scipy", "pandas", "jax", "cupy", "tensorflow", "paddle", "mlx", "cv2"}
# These may hand back whatever they were given, a tensor included.
_CONTAINERS = {"builtins", "collections", "functools", "itertools", "operator", "pickle", "random"}
_PLAIN_BUILTINS = re.compile(r"builtins\.(len|int|float|str|bool|range|open|list|tuple|set|sorted)")
_TENSOR_ATTRIBUTES = {"T", "mT", "H", "mH", "data", "grad", "real", "imag", "values", "indices"}
_MOVES_A_MODULE = re.compile(r"to|cuda|cpu")
_RETURNS_ITS_MODULE = re.compile(r"to|cuda|cpu|eval|train|float|double|half|bfloat16|\w+_")
# Arrays, strings and data frames have none of these methods.
_ONLY_TORCH_HAS = re.compile(
    r"[a-z]\w*[a-z]_|unsqueeze|permute|contiguous|detach|clamp\w*|masked_\w+|expand_as|view_as"
    r"|index_select|log_softmax|long|float|double|half|bfloat16|cuda|cpu|numpy|zero_grad"
    r"|load_state_dict"
)


def imported(path: str, *, is_sure: bool = True) -> Value:
    return Literal(math.inf) if path in _INFINITIES else Imported(public_path(path), is_sure, path)


class Calls:
    """Gathers the uses in one file."""

    def __init__(self) -> None:
        self._uses: list[Use] = []
        self.names: set[str] = set()  # all that the file imports, mentions or uses
        self.own_methods: set[str] = set()
        self.mentions: list[Use] = []  # each reading of an attribute of torch's, as it is spelt
        self.probed: set[str] = set()  # names of torch's that the file tests for, or sets itself
        self.around = Surroundings()  # of the place that is being read

    def uses(self) -> list[Use]:
        """Without the guesses that the rest of the file makes implausible."""
        has_torch = any(map(is_torch, self.names))

        def is_plausible(use: Use) -> bool:
            name = use.api.rpartition(".")[2]
            is_numpys = "axis" in use.arguments.keywords
            if use.api.startswith(TENSOR) and (is_numpys or name in self.own_methods):
                return False
            return has_torch or bool(_ONLY_TORCH_HAS.fullmatch(name))

        uses = [use for use in self._uses if use.is_sure or is_plausible(use)]
        self.names.update(use.api for use in uses)
        return uses

    def record(
        self,
        api: str,
        arguments: Arguments,
        node: Node,
        receiver: Value = NONE,
        *,
        is_sure: bool = True,
        written: str = "",
    ) -> Use:
        # In a chain of calls that spans lines, each call is on the line of its own name.
        line = node.func.end_lineno if isinstance(node, ast.Call) else node.lineno
        last = node.lineno if isinstance(node, ast.ClassDef) else node.end_lineno
        lines = node.lineno, last or 1
        use = Use(api, arguments, line or 1, lines, receiver, is_sure, written, self.around)
        self._uses.append(use)
        return use

    def mention(self, owner: Value, name: str, node: Node) -> None:
        """The attribute is read there, which fails if torch lacks it."""
        for module in _of_torch(owner):
            # A module that is one of several was chosen by a test that has not been followed.
            is_sure = module.is_sure and len(options(owner)) == 1
            lines = node.lineno, node.end_lineno or node.lineno
            path = f"{module.written or module.path}.{name}"
            use = Use(path, Arguments(), lines[1], lines, NONE, is_sure, path, self.around)
            self.mentions.append(use)

    def probe(self, owner: Value, name: str) -> tuple[str, ...]:
        paths = tuple(f"{each.written or each.path}.{name}" for each in _of_torch(owner))
        self.probed.update(paths)
        return paths

    def attribute(self, owner: Value, name: str) -> Value:
        for treatment in treatments(owner):
            treatment.attributes.add(name)
        match owner:
            case Imported(path):
                value = imported(f"{path}.{name}", is_sure=owner.is_sure)
                if isinstance(value, Imported):
                    self.names.add(value.path)
                    return replace(value, written=f"{owner.written or path}.{name}")
                return value
            case Instance(own_class=Class() as own):
                if name in own.attributes:
                    return own.attributes[name]
                if name in own.members:
                    return UNKNOWN
            case Tensor() if name in _TENSOR_ATTRIBUTES:
                return Tensor()
            case Tensor() if name in ("shape", "ndim"):
                return PLAIN
            case Class():
                if name in owner.members or not owner.base:
                    return owner.members.get(name, UNKNOWN)
                return Imported(f"{owner.base}.{name}")
            case Plain():
                return owner
            case Either():
                return either(*(self.attribute(option, name) for option in owner.options))
        return Method(owner, name)

    def hand_on(self, value: Value, node: Node) -> None:
        """An API that is passed or stored is called elsewhere, with arguments that are unseen."""
        for option in options(value):
            if isinstance(option, Imported) and option.path in parameters():
                self.record(
                    option.path, UNSEEN, node, is_sure=option.is_sure, written=option.written
                )

    def call(self, callee: Value, arguments: Arguments, node: Node) -> Value:
        _note_call(callee, arguments)
        match callee:
            case Method(receiver, name):
                return self._method(receiver, name, arguments, node)
            case Imported(path) if is_torch(path):
                return self._torch(callee, arguments, node)
            case Imported(path):
                return self._foreign(path, arguments, node)
            case Instance(api, own_class=own) if api:
                # A subclass's own forward is not torch's. An old-style Function always has one.
                overrides = {"__call__"} if api == _FUNCTION else {"__call__", "forward"}
                if own and not overrides.isdisjoint(own.members):
                    return UNKNOWN
                return result_of(self.record(f"{api}.forward", arguments, node, callee))
            case Class(base):
                is_inherited = base and "__init__" not in callee.members
                use = self.record(base, arguments, node) if is_inherited else None
                return Instance(base, use, callee)
            case Partial():
                return self.call(callee.callee, arguments.after(callee.arguments), node)
            case Either():
                return either(*(self.call(option, arguments, node) for option in callee.options))
            case Plain(is_array=True):
                return ARRAY
        return UNKNOWN

    def operator(self, name: str, operands: list[Value], node: Node) -> Value:
        """An operator is a use of the tensor's method only if an operand is surely a tensor."""
        if any(isinstance(operand, Tensor) for operand in operands):
            return result_of(self.record(f"{TENSOR}.{name}", Arguments(operands), node))
        if all(isinstance(operand, Plain | Literal | Items) for operand in operands):
            return ARRAY if ARRAY in operands else PLAIN
        return Unknown(dtype=BOOL) if name in COMPARISONS else UNKNOWN

    def _torch(self, callee: Imported, arguments: Arguments, node: Node) -> Value:
        owner, _, name = callee.path.rpartition(".")
        if name in ("__init__", "forward"):  # as in nn.Linear.__init__(self, ...)
            rest = replace(arguments, positional=arguments.positional[1:])
            return self._method(Instance(owner), name, rest, node)
        is_sure, written = callee.is_sure, callee.written
        return result_of(
            self.record(callee.path, arguments, node, is_sure=is_sure, written=written)
        )

    def _method(self, receiver: Value, name: str, arguments: Arguments, node: Node) -> Value:
        match receiver:
            case Keywords():
                _allow_for_changes(receiver, name)
                return UNKNOWN
            case Literal() | Items() | Partial():
                return UNKNOWN
            case Instance(api) if api:
                api = api if name == "__init__" else f"{api}.{name}"
                use = self.record(api, arguments, node, receiver)
                return receiver if _RETURNS_ITS_MODULE.fullmatch(name) else result_of(use)
            case Instance(own_class=Class(has_unseen_base=False)):
                return UNKNOWN
        if isinstance(receiver, Instance) or f"{TENSOR}.{name}" not in parameters():
            use = self.record(f"*.{name}", arguments, node, receiver, is_sure=False)
            return result_of(use) if name == "parameters" else Returned(use=use)
        is_sure = isinstance(receiver, Tensor)
        arguments = arguments.after(Arguments([receiver]))
        use = self.record(f"{TENSOR}.{name}", arguments, node, receiver, is_sure=is_sure)
        if isinstance(receiver, Returned) and _MOVES_A_MODULE.fullmatch(name):
            return receiver
        return result_of(use) if is_sure or _ONLY_TORCH_HAS.fullmatch(name) else UNKNOWN

    def _foreign(self, path: str, arguments: Arguments, node: Node) -> Value:
        first = arguments.at(0)
        if path in version_tests.PARSERS and (parsed := version_tests.parsed(first)):
            return parsed
        match path, first:
            case "functools.partial", _:
                bound = replace(arguments, positional=arguments.positional[1:])
                self.call(first, UNSEEN.after(bound), node)
                return Partial(first, bound)
            case "copy.copy" | "copy.deepcopy" | "builtins.iter", Instance() | Tensor():
                return first
            case "copy.copy" | "copy.deepcopy" | "typing.cast", _:
                return UNKNOWN
            case "builtins.dict", _:
                has_more = first is not NONE or arguments.has_more_keywords
                return Keywords(dict(arguments.keywords), has_more)
            case "builtins.float", Literal("inf" | "-inf" as text):
                return Literal(float(text))
            case "builtins.getattr", Imported() if isinstance(name := arguments.at(1), Literal):
                if len(arguments.positional) > 2:
                    self.probe(first, str(name.value))
                else:
                    self.mention(first, str(name.value), node)
                return self.attribute(first, str(name.value))
            case "builtins.hasattr", Imported() if isinstance(name := arguments.at(1), Literal):
                if not (paths := self.probe(first, str(name.value))):
                    return UNKNOWN
                return Inquiry(if_true=(Presence(paths, True),), if_false=(Presence(paths, False),))
            case "importlib.import_module" | "pytest.importorskip", Literal(str(module)):
                self.names.add(module)
                return imported(module)
        library = path.partition(".")[0]
        if library != "builtins":
            self.record(path, arguments, node)
        if library in _ARRAY_LIBRARIES:
            return ARRAY
        if library in _CONTAINERS:
            return PLAIN if _PLAIN_BUILTINS.fullmatch(path) else UNKNOWN
        if library in sys.stdlib_module_names:
            return OPAQUE
        return Instance() if path.rpartition(".")[2][:1].isupper() else Unknown()


def _of_torch(value: Value) -> list[Imported]:
    return [each for each in options(value) if isinstance(each, Imported) and is_torch(each.path)]


def _note_call(callee: Value, arguments: Arguments) -> None:
    for treatment in treatments(callee):
        treatment.is_called = True
    if isinstance(callee, Imported | Method):
        name = callee.path if isinstance(callee, Imported) else f"*.{callee.name}"
        for treatment in treatments(arguments.at(0)):
            treatment.passed_to.add(name)
            if name == "builtins.hasattr" and isinstance(asked := arguments.at(1), Literal):
                treatment.asked_for.add(str(asked.value))


def _allow_for_changes(mapping: Keywords, method: str) -> None:
    if method not in ("get", "items", "keys", "values", "copy"):
        mapping.values = {key: either(value, UNKNOWN) for key, value in mapping.values.items()}
        mapping.has_more = True
