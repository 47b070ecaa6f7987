"""The names of torch's APIs, and of their parameters."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache

from torchcases.surface.table import surface
from torchcases.variants.catalogue import NAMESPACES

TENSOR = "torch.Tensor"
_SHORT = {"F": "torch.nn.functional", "nn": "torch.nn"}
_FULL = NAMESPACES | _SHORT
# The namespaces whose routines and classes a model's code calls, or passes on to be called.
_CALLED = """torch torch.Tensor torch.nn torch.nn.functional torch.nn.init torch.nn.utils
torch.nn.utils.parametrizations torch.nn.utils.rnn torch.nn.utils.stateless torch.linalg torch.fft
torch.special torch.sparse torch.optim torch.optim.lr_scheduler torch.optim.swa_utils torch.func
torch.amp torch.autograd torch.utils.data torch.utils.checkpoint""".split()  # noqa: SIM905
# torch defines a name in one module and publishes it in another, and code imports it from either.
_MOVES = [
    (re.compile(pattern), public)
    for pattern, public in {
        r"torch\.(functional\.F|_C\._nn)\b": "torch.nn.functional",
        r"torch\.(functional|serialization|_tensor|_VF|ops\.aten)\.": "torch.",
        r"torch\.nn\.(modules\.([a-z]\w*\.)?|parameter\.)(?=[A-Z])": "torch.nn.",
        r"torch\.nn\.utils\.(clip_grad|weight_norm|spectral_norm)\.": "torch.nn.utils.",
        r"torch\.optim\.(?!lr_scheduler|swa_utils)[a-z]\w*\.(?=[A-Z])": "torch.optim.",
        r"torch\.utils\.data\.(dataloader|dataset|sampler|_utils\.collate)\.": "torch.utils.data.",
        r"torch\.autograd\.function\.": "torch.autograd.",
        r"torch\.autograd\.grad_mode\.": "torch.",
        r"torch\.(cpu\.|cuda\.)?amp\.(autocast_mode\.)?autocast$": "torch.autocast",
        r"torch\.((cpu\.|cuda\.)?amp\.(grad_scaler\.)?)?GradScaler$": "torch.amp.GradScaler",
        r"functorch\.(?=\w+$)": "torch.func.",
        r"torch\.vmap$": "torch.func.vmap",
        r"torch\.half$": "torch.float16",
        r"torch\.float$": "torch.float32",
        r"torch\.double$": "torch.float64",
        r"torch\.short$": "torch.int16",
        r"torch\.int$": "torch.int32",
        r"torch\.long$": "torch.int64",
        r"torch\.cfloat$": "torch.complex64",
        r"torch\.cdouble$": "torch.complex128",
    }.items()
]


@lru_cache(maxsize=4096)
def public_path(path: str) -> str:
    """One spelling for each API, such as torch.nn.MSELoss for torch.nn.modules.loss.MSELoss."""
    if path.startswith(("torch.", "functorch.")):
        for pattern, public in _MOVES:
            if found := pattern.match(path):
                return public + path[found.end() :]
    return path


def is_torch(path: str) -> bool:
    return path == "torch" or path.startswith("torch.")


@cache
def full_name(name: str) -> str:
    """From the catalogue's spelling, such as F.gelu. A first word, such as `class`, is kept."""
    word, space, path = name.rpartition(" ")
    namespace, dot, rest = path.partition(".")
    if dot and namespace in _FULL:
        path = f"{_FULL[namespace]}.{rest}"
    return word + space + public_path(path)


@cache
def short_name(name: str) -> str:
    word, space, path = name.rpartition(" ")
    for short, full in sorted(_FULL.items(), key=lambda pair: -len(pair[1])):
        if path.startswith(f"{full}."):
            return word + space + short + path.removeprefix(full)
    return name


@cache
def parameters() -> Mapping[str, tuple[str, ...]]:
    """By full name, for every release. Those after `*` are passed only by keyword."""
    table = surface()
    found: dict[str, tuple[str, ...]] = {}
    for name in (name for namespace in _CALLED for name in table.members(namespace)):
        if name.is_public and name.kind in ("class", "routine") and name.releases:
            found[name.path] = tuple(name.parameters)
            if forward := table.get(f"{name.path}.forward"):
                found[forward.path] = tuple(forward.parameters)
    for method in (path for path in found if path.startswith(f"{TENSOR}.")):
        # A method takes the names of its function, so that one condition serves both.
        shared = found.get(method.replace(".Tensor", "", 1).rstrip("_"), ())
        own = (each for each in found[method] if each != "input")
        found[method] = shared if shared[:1] == ("input",) else ("input", *own)
    return found


def position_of(api: str, parameter: str) -> int | None:
    names = parameters().get(api, ())
    if parameter not in names or "*" in names[: names.index(parameter)]:
        return None
    return names.index(parameter)


def with_methods(api: str) -> list[str]:
    """`api`, and for a function such as torch.clamp also Tensor.clamp and the in-place forms."""
    namespace, _, name = api.rpartition(".")
    if namespace != "torch":
        return [api]
    others = (f"{api}_", f"{TENSOR}.{name}", f"{TENSOR}.{name}_")
    return [api, *(other for other in others if other in parameters())]
