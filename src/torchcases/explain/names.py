"""Which releases have the name or the keyword that an error says is missing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from torchcases.explain.patterns import pattern
from torchcases.explain.reading import ErrorText
from torchcases.explain.verdicts import ReleaseVerdict, first_of_minor, steps_of
from torchcases.surface.table import Name, Releases, surface

_NAME = pattern("missing_name")
_IMPORT = pattern("missing_import")
_KEYWORD = pattern("missing_keyword")
_LOAD_KEYWORD = pattern("missing_load_keyword")


@dataclass(frozen=True)
class MissingName:
    name: str  # such as torch.concatenate or torch.load(weights_only=...)
    verdict: ReleaseVerdict


def missing_name(error: ErrorText) -> MissingName | None:
    if found := _NAME.search(error.message):
        owner, *names = filter(None, found.groups())
        is_tensor = not owner.startswith("torch")
        return _named(".".join(["torch.Tensor" if is_tensor else owner, *names]))
    if found := _IMPORT.search(error.message):
        return _named(f"{found[2]}.{found[1]}")
    if found := _LOAD_KEYWORD.search(error.message):
        return _keyword("", "load", found[1], "torch.load")
    if found := _KEYWORD.search(error.message):
        return _keyword(found[1] or "", found[2], found[3], error.around(found))
    return None


def _named(path: str) -> MissingName | None:
    name = surface().get(path)
    return MissingName(path, name_verdict(name)) if name else None


def _keyword(owner: str, function: str, keyword: str, near: str) -> MissingName | None:
    """Other libraries have functions of the same names, so the paste must name a method's class."""
    words = {owner} if owner else set(re.findall(r"\w+", near, re.ASCII))
    for path, verdict in changed_keywords().get(keyword, {}).items():
        *_, parent, last = path.split(".")
        if function == "__init__":
            is_meant = last in words
        elif parent[0].isupper() and parent != "Tensor":
            is_meant = last == function and parent in words
        else:
            is_meant = last == function and owner in ("", parent)
        if is_meant:
            return MissingName(f"{path}({keyword}=...)", verdict)
    return None


@cache
def changed_keywords() -> dict[str, dict[str, ReleaseVerdict]]:
    """Those that came or went, with the public functions and classes that take each."""
    found: dict[str, dict[str, ReleaseVerdict]] = {}
    for name in sorted(surface(), key=lambda name: (name.path.count("."), name.path)):
        for keyword, releases in name.parameters.items():
            if name.is_public and keyword != "*" and releases != name.releases:
                verdict = _verdict(releases, name.unknown | (name.open - releases))
                found.setdefault(keyword, {})[name.path] = verdict
    return found


def attributes() -> Iterator[Name]:
    """All that `missing_name` may look up: what modules and tensors have."""
    for name in surface():
        owner = surface().get(name.path.rpartition(".")[0])
        if owner is None or owner.kind == "module" or owner.path == "torch.Tensor":
            yield name


def name_verdict(name: Name) -> ReleaseVerdict:
    return _verdict(name.releases, name.unknown, name.instead)


@cache
def _verdict(having: Releases, unknown: Releases, instead: tuple[str, ...] = ()) -> ReleaseVerdict:
    every = surface().releases
    # The table has one release of each minor, and a name comes and goes with the minor.
    listed = re.sub(r"(\d+\.\d+)\.\d+", r"\1", surface().in_words(having))
    if having | unknown >= set(every) and every[0] in having:
        history = (
            f"It is in {listed}. So a file or folder of your own named torch "
            "hides the real one, or the install is broken or was built without that part."
        )
    elif every[-1] in having | unknown:
        history = (
            f"It is in {listed}. Upgrade torch, or use an older version of "
            "the code that asks for it."
        )
    else:
        remedy = f"Use {' or '.join(instead)}" if instead else "Update the code that asks for it"
        history = (
            f"It is in {listed}, and was then removed. {remedy}, or install a torch that has it."
        )
    states = (
        "has" if each in having else "unknown" if each in unknown else "lacks" for each in every
    )
    return ReleaseVerdict(history, steps_of(zip(map(first_of_minor, every), states, strict=True)))
