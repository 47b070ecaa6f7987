"""Prints src/torchcases/scan/parameters.txt. Run it with the Python of torch 2.13."""

import inspect
import re

import torch
import torch.utils.checkpoint

NAMESPACES = """torch torch.Tensor torch.nn torch.nn.functional torch.nn.init torch.nn.utils
torch.nn.utils.parametrizations torch.nn.utils.rnn torch.nn.utils.stateless torch.linalg torch.fft
torch.special torch.sparse torch.optim torch.optim.lr_scheduler torch.optim.swa_utils torch.func
torch.amp torch.autograd torch.utils.data torch.utils.checkpoint"""


def from_signature(routine):
    names = []
    for parameter in inspect.signature(routine).parameters.values():
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_POSITIONAL):
            names += [] if "*" in names else ["*"]
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            names.append(parameter.name)
    return [name for name in names if name != "self"]


def from_docstring(routine):
    """A built-in routine has no signature, but its documentation starts with one."""
    found = re.match(r"\s*[\w.]+\((.*?)\)\s*(->|\n|$)", str(routine.__doc__), re.S)
    inside = re.sub(r"\([^()]*\)|\[[^\[\]]*\]|\\", "", found[1]) if found else ""
    parts = (re.match(r"\s*(\*(?!\*)|[A-Za-z_]\w*)", part) for part in inside.split(","))
    return list(dict.fromkeys(part[1] for part in parts if part))


def parameters(routine):
    try:
        return from_signature(routine)
    except (TypeError, ValueError):
        return from_docstring(routine)


def of_method(name, method):
    """A method takes the names of its function, so that one condition serves both."""
    function = getattr(torch, name.rstrip("_"), None)
    shared = parameters(function) if inspect.isroutine(function) else []
    if shared[:1] == ["input"]:
        return shared
    return ["input", *(each for each in parameters(method) if each != "input")]


def is_torchs(member):
    if getattr(member, "__module__", "") in ("torch", "torch._C") and inspect.isclass(member):
        return member.__name__.endswith("Tensor")  # the rest are the types of its compiler
    if inspect.isbuiltin(member) or inspect.ismethoddescriptor(member):
        return True
    return callable(member) and (getattr(member, "__module__", "") or "").startswith("torch")


def main():
    print(
        "# The parameters of torch's routines, in order. tests/scan/list_parameters.py prints this."
    )
    for path in NAMESPACES.split():
        namespace = torch
        for part in path.split(".")[1:]:
            namespace = getattr(namespace, part)
        print(f"[{path}]")
        for name in sorted(dir(namespace)):
            if name.startswith("_") or name.endswith("Storage"):
                continue
            member = getattr(namespace, name)
            if not is_torchs(member) or (member is torch.Tensor and namespace is not torch):
                continue
            is_method = namespace is torch.Tensor
            print(name, *(of_method(name, member) if is_method else parameters(member)))
            if inspect.isclass(member) and issubclass(member, torch.nn.Module):
                print(f"{name}.forward", *parameters(member.forward))


if __name__ == "__main__":
    main()
