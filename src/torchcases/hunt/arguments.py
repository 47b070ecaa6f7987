"""The values that a parameter gets, and the other ways in which people spell a value."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from torchcases.model.table import Table
from torchcases.util.files import bundled, read_text
from torchcases.variants.catalogue import FOLDER, Catalogue

FILE = "parameters.toml"
RESPELT = re.compile(
    r"(?P<spelling>torch\.tensor|torch\.Size|np\.\w+)\((?P<usual>[^()]+|\([^()]*\))\)"
)


def values_of(catalogue: Catalogue) -> dict[str, tuple[str, ...]]:
    """Those of its own file, or else the built-in ones."""
    own = catalogue.folder / FILE
    return read_values(own if own.is_file() else bundled("cases") / FOLDER / FILE)


def read_values(path: Path) -> dict[str, tuple[str, ...]]:
    """By the parameter's name."""
    top = Table.parse(read_text(path), path)
    top.allow(["flags", "values"])
    top.require("values", '{ dim = ["0", "-1"] }')
    listed = top.table("values", '{ dim = ["0", "-1"] }')
    values = dict.fromkeys(top.strings("flags"), ("True", "False"))
    return values | {name: listed.strings(name) for name in listed.data}


def spellings_of(text: str) -> Iterator[str]:
    """Of a number or a sequence of them, or of a list of tensors. Also its type's limits."""
    value = None
    with suppress(ValueError, SyntaxError):
        value = ast.literal_eval(text)
    if type(value) is int:
        yield from (f"np.int64({text})", f"torch.tensor({text})", f"({text},)", f"[{text}]")
        yield from (f"{text}.0", "2**63 - 1", "-(2**63)")
    elif type(value) is float:
        yield from (f"np.float32({text})", f"np.float64({text})", f"torch.tensor({text})")
        yield from (str(round(value)), "3.4e+38")
    elif type(value) is bool:
        yield from (str(int(value)), f"np.bool_({text})")
    elif isinstance(value, tuple | list) and value:
        yield repr(list(value) if isinstance(value, tuple) else tuple(value))
        yield from (f"np.array({text})", f"tuple(np.array({text}))", f"torch.Size({text})")
        yield from (f"torch.tensor({text})", f"tuple(torch.tensor({text}))")
    elif value is None and text.startswith("["):
        yield from (f"tuple({text})", f"torch.stack({text})")
