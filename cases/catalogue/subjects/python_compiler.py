"""The compiler's own controls, and what it does when it cannot go on."""

import contextlib
import dataclasses
import os

import torch
import torch.nn as nn
import torch.nn.functional as F

from catalogue.compilers import COMPILERS, ramp


def marked_function(
    *,
    compiled=COMPILERS,
    mark=(
        "allow_in_graph",
        "assume_constant_result",
        "nonstrict_trace",
        "nested_compile_region",
    ),
):
    inner = getattr(torch.compiler, mark)(lambda x: x.sin() * 2)
    return compiled(lambda x: inner(x) + 1)(ramp())


def asks_whether_compiling(*, compiled=COMPILERS):
    def f(x):
        return x + torch.compiler.is_compiling() + 2 * torch.compiler.is_dynamo_compiling()

    return compiled(f)(ramp())


def in_a_stance(
    *, compiled=COMPILERS, stance=("force_eager", "eager_on_recompile", "eager_then_compile")
):
    f = compiled(lambda x: x.cos() * len(x))
    with torch.compiler.set_stance(stance):
        return f(ramp(2)), f(ramp(3))


def turned_off(*, compiled=COMPILERS, by=("TORCHDYNAMO_DISABLE", "its configuration")):
    with contextlib.ExitStack() as undo:
        if by.isupper():
            os.environ[by] = "1"
            undo.callback(os.environ.pop, by)
        else:
            undo.enter_context(torch._dynamo.config.patch(disable=True))
        return compiled(lambda x: x + 1)(ramp())


def marked_dimension(*, compiled=COMPILERS, mark=("mark_dynamic", "mark_static")):
    f, x = compiled(lambda x: x[1:].sum(0) / x.shape[0]), ramp(3, 2)
    getattr(torch._dynamo, mark)(x, 0)
    return f(x), f(ramp(5, 2))


def compiled_too_often(*, compiled=COMPILERS):
    f = compiled(lambda x, word: x * len(word))
    return [f(ramp(), "a" * size) for size in range(3)]


def own_backend(*, does=("nothing", ValueError, KeyboardInterrupt), fullgraph=(False, True)):
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph)
        if does != "nothing":
            raise does("from the backend")
        return graph.forward

    torch.compiler.reset()
    try:
        result = torch.compile(lambda x: x.sin() + 1, backend=backend, fullgraph=fullgraph)(ramp())
    except BaseException as error:
        return type(error).__name__
    return result, len(graphs)


def cannot_be_captured(
    *,
    compiled=COMPILERS,
    function=(
        lambda x: x if x.sum() > 0 else -x,
        lambda x: x @ x[1:],
        lambda x: x.no_such_method(),
    ),
):
    """What it prints or warns of on the way to its error is compared too."""
    try:
        return compiled(lambda x: function(x.sin()))(ramp())
    except (UnboundLocalError, NameError):
        raise
    except Exception:
        return "refused"


def compiled_in_place(*, how=("a method", "its forward", "the class")):
    class Layer(nn.Linear):
        extra = 3

    torch.compiler.reset()
    layer = (torch.compile(Layer, backend="eager") if how == "the class" else Layer)(4, 2)
    if how == "a method":
        layer.compile(backend="eager")
    if how == "its forward":
        layer.forward = torch.compile(layer.forward, backend="eager")
    return layer(ramp()), layer.extra, list(layer.state_dict())


def wrapped_module(*, then=(len, list, bool, lambda m: m[0], lambda m: m.eval().training)):
    model = torch.compile(nn.Sequential(nn.ReLU(), nn.Tanh()), backend="eager")
    return str(then(model))


def while_loop(*, compiled=COMPILERS):
    def f(x):
        return torch.while_loop(
            lambda step, y: step < 3, lambda step, y: (step + 1, y * 2), (torch.tensor(0), x)
        )

    return compiled(f)(ramp())


def flexible_attention(*, compiled=COMPILERS):
    from torch.nn.attention.flex_attention import flex_attention

    def f(x):
        return flex_attention(x, x, x, lambda score, batch, head, row, column: score + row - column)

    return compiled(f)(ramp(1, 2, 4, 16).sin())


def chosen_attention(*, compiled=COMPILERS):
    from torch.nn.attention import SDPBackend, sdpa_kernel

    def f(x):
        with sdpa_kernel([SDPBackend.MATH]):
            return F.scaled_dot_product_attention(x, x, x, is_causal=True)

    return compiled(f)(ramp(1, 2, 4, 4).sin())


def operator_of_ones_own(*, compiled=COMPILERS):
    @torch.library.custom_op("hunted::add_into", mutates_args=["out"])
    def add_into(x: torch.Tensor, out: torch.Tensor, times: int = 2) -> None:
        out.add_(x, alpha=times)

    def f(x):
        out = x.cos()
        add_into(x, out[:])
        return out

    return compiled(f)(ramp())


def by_keyword(
    *,
    compiled=COMPILERS,
    function=(
        lambda x: torch.add(input=x, other=2, alpha=3),
        lambda x: torch.cat(tensors=[x, x], axis=0),
        lambda x: torch.where(condition=x > 0, input=x, other=0.0),
        lambda x: torch.full(size=x.shape, fill_value=x[0]),
        lambda x: torch.tensor(data=[x[0], x[1]]),
        lambda x: x.size(dim=0) * x.view(size=(2, 2)),
        lambda x: torch._foreach_pow(self=[x], exponent=2),
        lambda x: torch._foreach_pow(self=2.0, exponent=[x]),
    ),
):
    return compiled(lambda x: function(x))(ramp())


def checks_of_sizes(*, compiled=COMPILERS):
    def f(x):
        size = x.shape[0]
        torch._check(size > 1)
        most, least = torch.sym_max(size, 2), torch.sym_min(size, 3)
        return x[:least] * most + torch.sym_float(size) ** 0.5 + torch.sym_int(size / 2)

    return compiled(f)(ramp())


def structured_inputs(*, how=("keywords", "a data class", "a number")):
    @dataclasses.dataclass
    class Batch:
        x: torch.Tensor
        y: torch.Tensor

    class Model(nn.Module):
        def forward(self, given, *, times=1, **more):
            x = given.x + given.y if isinstance(given, Batch) else given
            return x * times + sum(more.values())

    given, keywords = ramp(), {"times": 2}
    if how == "a data class":
        torch.export.register_dataclass(Batch)
        given = Batch(ramp(), ramp().cos())
    if how == "keywords":
        keywords = {"shift": ramp(), "times": ramp()}
    return torch.export.export(Model(), (given,), keywords).module()(given, **keywords)


def compiled_backward_pass(*, backend=("eager", "aot_eager")):
    torch.compiler.reset()
    layer = nn.Linear(4, 2)
    with torch._dynamo.config.patch(compiled_autograd=True):
        torch.compile(lambda x: layer(x).tanh().sum().backward(), backend=backend)(ramp())
    return layer.weight.grad
