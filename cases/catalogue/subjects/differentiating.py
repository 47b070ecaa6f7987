"""torch.func, autograd's own functions, foreach, and the extension points of autograd."""

import torch
import torch.nn as nn
import torch.nn.functional as F

from catalogue.factors import sizes
from catalogue.helpers.inputs import positive, spread

MOST_DRAWS = 300
SAME_ON_EVERY_DEVICE = True
n, c, m, shape, image, volume = sizes()

# Each takes a matrix, and goes through another kind of kernel.
FUNCTIONS = (
    lambda x: x.sin() * x,
    lambda x: x @ x.transpose(-1, -2),
    lambda x: x.softmax(-1)[0],
    lambda x: F.layer_norm(x, x.shape[-1:]),
    lambda x: x.clone().mul_(x)[::2],
    lambda x: torch.where(x > 0, x, x.exp()).cumsum(0),
    lambda x: x[[0, 0]].norm(dim=-1),
    lambda x: torch.ones(2),
)


def by_a_transform(
    x=spread((n, 2)),
    *,
    function=FUNCTIONS,
    transform=(
        lambda f, x: torch.func.grad(lambda x: f(x).sum())(x),
        lambda f, x: torch.func.grad_and_value(lambda x: (f(x).sum(), x), has_aux=True)(x),
        lambda f, x: torch.func.jacrev(f)(x),
        lambda f, x: torch.func.jacrev(f, chunk_size=1)(x),
        lambda f, x: torch.func.jacfwd(f)(x),
        lambda f, x: torch.func.hessian(lambda x: f(x).sum())(x),
        lambda f, x: torch.func.jvp(f, (x,), (x.cos(),)),
        lambda f, x: torch.func.vjp(f, x)[1](f(x)),
        lambda f, x: torch.func.functionalize(f)(x),
        lambda f, x: torch.func.vmap(f, out_dims=-1, chunk_size=1)(torch.stack([x, -x])),
        lambda f, x: torch.func.vmap(torch.func.jacrev(f))(torch.stack([x, -x])),
        lambda f, x: torch.autograd.functional.jacobian(f, x, vectorize=True),
        lambda f, x: torch.autograd.functional.hessian(lambda x: f(x).sum(), x),
        lambda f, x: torch.autograd.functional.hvp(lambda x: f(x).sum(), x, x.cos()),
        lambda f, x: torch.autograd.functional.jvp(f, x, x.cos()),
    ),
):
    return transform(function, x)


def called_with_weights(
    x=spread((n, 2, 2)),
    *,
    make=(
        lambda: nn.Linear(2, 2),
        lambda: nn.Conv1d(2, 2, 1),
        lambda: nn.BatchNorm1d(2).eval(),
        lambda: nn.GroupNorm(1, 2),
        lambda: nn.utils.parametrizations.weight_norm(nn.Linear(2, 2)),
    ),
    how=("call", "gradient", "by sample", "ensemble"),
):
    model = make()
    weights = {name: each.detach() + 1 for name, each in model.named_parameters()}

    def loss(weights, x):
        return torch.func.functional_call(model, weights, (x,)).square().sum()

    if how == "ensemble":
        return torch.vmap(loss, (0, None))(torch.func.stack_module_state([model, make()])[0], x)
    if how == "by sample":
        return torch.vmap(torch.func.grad(loss), (None, 0))(weights, x[:, None])
    return (loss if how == "call" else torch.func.grad(loss))(weights, x)


def gradient_by_options(
    x=spread((n, 2)),
    y=spread((2,)),
    *,
    function=FUNCTIONS,
    options=(
        {"allow_unused": True},
        {"materialize_grads": True},
        {"allow_unused": True, "create_graph": True},
    ),
):
    return torch.autograd.grad(function(x).sum(), [x, y], **options)


def accumulated(
    x=spread((n, 2)), *, function=FUNCTIONS, how=("twice", "inputs", "hook", "retained")
):
    x = x.detach().requires_grad_()
    middle = x * 2
    if how == "hook":
        middle.register_hook(lambda gradient: gradient * 3)
    if how == "retained":
        middle.retain_grad()
        middle.add_(1)
    for _ in range(2):
        function(middle).sum().backward(
            retain_graph=True, **({"inputs": [x]} if how == "inputs" else {})
        )
    return x.grad, middle.grad if how == "retained" else None


def with_checkpoint(
    x=spread((n, 2)), *, function=FUNCTIONS, use_reentrant=(False, True), p=(0.0, 0.5)
):
    from torch.utils.checkpoint import checkpoint

    return checkpoint(lambda x: function(F.dropout(x, p)), x, use_reentrant=use_reentrant)


def with_saved_tensor_hooks(x=spread((n, 2)), *, function=FUNCTIONS):
    with torch.autograd.graph.saved_tensors_hooks(lambda x: x.detach().clone(), lambda x: x):
        return function(x)


def own_function(
    x=spread((n, 2)),
    y=spread((n, 2)),
    *,
    returns=("new", "its input", "a view", "in place", "an index too"),
    materialize=(True, False),
):
    class Product(torch.autograd.Function):
        @staticmethod
        def forward(context, x, y):
            context.save_for_backward(y)
            if not materialize:
                context.set_materialize_grads(False)
            if returns == "in place":
                context.mark_dirty(x)
                return x.mul_(2)
            if returns == "an index too":
                index = x.sign()
                context.mark_non_differentiable(index)
                return x * y, index
            return {"new": x * y, "its input": x, "a view": x.view_as(x)}[returns]

        @staticmethod
        def backward(context, gradient, *rest):
            return gradient * context.saved_tensors[0], None

        @staticmethod
        def jvp(context, tangent, other):
            return tangent

    return Product.apply(x.clone(), y)


def own_function_with_set_up(x=spread((n, 2)), *, power=(2, 3)):
    class Power(torch.autograd.Function):
        generate_vmap_rule = True

        @staticmethod
        def forward(x, power):
            return x**power

        @staticmethod
        def setup_context(context, inputs, output):
            context.save_for_backward(inputs[0])

        @staticmethod
        def backward(context, gradient):
            return gradient * power * context.saved_tensors[0] ** (power - 1), None

    return Power.apply(x, power)


def own_subclass(x=spread((n, 2)), *, function=FUNCTIONS):
    names = []

    class Logged(torch.Tensor):
        @classmethod
        def __torch_function__(cls, func, types, args=(), kwargs=None):
            names.append(func)
            return super().__torch_function__(func, types, args, kwargs or {})

    return function(x.as_subclass(Logged)), bool(names)


def own_dispatch_mode(x=spread((n, 2)), *, function=FUNCTIONS):
    from torch.utils._python_dispatch import TorchDispatchMode

    class Passing(TorchDispatchMode):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            return func(*args, **(kwargs or {}))

    with Passing():
        return function(x)


def own_operator(x=spread((n, 2))):
    @torch.library.custom_op("hunted::triple", mutates_args=())
    def triple(x: torch.Tensor) -> torch.Tensor:
        return x * 3

    triple.register_fake(torch.empty_like)
    triple.register_autograd(lambda context, gradient: gradient * 3)
    return triple(x)


def foreach_of_one(
    x=positive(shape),
    y=positive((m,)),
    *,
    name=("abs", "exp", "sqrt", "neg", "reciprocal", "sigmoid", "round", "sign", "norm", "max"),
    ending=("", "_"),
):
    tensors = [x.clone(), y.clone()]
    return getattr(torch, f"_foreach_{name}{ending}")(tensors), tensors


def foreach_of_two(
    x=positive(shape),
    y=positive((m,)),
    *,
    name=("add", "sub", "mul", "div", "pow", "maximum", "clamp_min", "copy"),
    ending=("", "_"),
    other=(lambda both: both, lambda _: 2, lambda _: [0.5, 3], lambda _: torch.tensor(2.0)),
    order=(1, -1),
):
    tensors = [x.clone(), y.clone()]
    pair = [tensors, other([x + 1, y + 1])]
    return getattr(torch, f"_foreach_{name}{ending}")(*pair[::order]), tensors


def checked_numerically(
    x=spread((2, 2)),
    *,
    function=FUNCTIONS,
    check=(
        lambda f, x: torch.autograd.gradcheck(f, x),
        lambda f, x: torch.autograd.gradcheck(f, x, fast_mode=True, check_forward_ad=True),
        lambda f, x: torch.autograd.gradgradcheck(f, x),
    ),
):
    return check(function, (x.detach().double().clamp(0.5, 2).requires_grad_(),))


def by_another_transform(
    x=spread((n, 2)),
    *,
    function=FUNCTIONS,
    transform=(
        lambda f, x: torch.autograd.functional.vjp(f, x, f(x)),
        lambda f, x: torch.autograd.functional.vhp(lambda x: f(x).sum(), x, x.cos()),
        lambda f, x: torch.autograd.functional.jacobian(
            f, x, vectorize=True, strategy="forward-mode"
        ),
        lambda f, x: torch.autograd.grad(f(x), x, torch.stack([f(x)] * 2), is_grads_batched=True),
        lambda f, x: torch.autograd.grad(f(x).sum(), torch.autograd.graph.get_gradient_edge(x)),
        lambda f, x: torch.func.linearize(f, x)[1](x.cos()),
        lambda f, x: torch.func.vmap(lambda x: f(x) + 0 * torch.rand(()), randomness="same")(
            x[None]
        ),
    ),
):
    return transform(function, x)


def told_of_gradients(
    x=spread((n, 2)),
    *,
    register=(
        lambda x, y, told: x.register_post_accumulate_grad_hook(lambda x: told.append(x.grad)),
        lambda x, y, told: torch.autograd.graph.register_multi_grad_hook([x, y], told.append),
        lambda x, y, told: y.grad_fn.register_hook(lambda into, out: told.append((into, out))),
        lambda x, y, told: y.grad_fn.register_prehook(told.append),
    ),
):
    x, told = x.detach().requires_grad_(), []
    y = x.sin()
    register(x, y, told)
    torch.autograd.backward([y.sum(), (y * x).sum()])
    return told


def checkpointed_in_parts(
    x=spread((n, 2)),
    *,
    how=("in a sequence", "selectively", "to the end", "nested"),
    use_reentrant=(False, True),
):
    from torch.utils import checkpoint as tools

    layers = nn.Sequential(nn.Tanh(), nn.Softmax(-1), nn.SiLU())
    if how == "in a sequence":
        return tools.checkpoint_sequential(layers, 2, x, use_reentrant=use_reentrant)
    if how == "nested":
        inner = lambda x: tools.checkpoint(layers, x, use_reentrant=use_reentrant)  # noqa: E731
        return tools.checkpoint(lambda x: inner(x).sin(), x, use_reentrant=False)
    if how == "to the end":
        with tools.set_checkpoint_early_stop(False):
            return tools.checkpoint(layers, x, use_reentrant=use_reentrant)
    kept = [torch.ops.aten.tanh.default]
    return tools.checkpoint(
        layers,
        x,
        use_reentrant=use_reentrant,
        context_fn=lambda: tools.create_selective_checkpoint_contexts(kept),
    )


def own_function_under_autocast(x=spread((n, 2)), *, cast_inputs=(None, torch.float32)):
    class Square(torch.autograd.Function):
        @staticmethod
        @torch.amp.custom_fwd(device_type=x.device.type, cast_inputs=cast_inputs)
        def forward(context, x):
            context.save_for_backward(x)
            return x @ x.t()

        @staticmethod
        @torch.amp.custom_bwd(device_type=x.device.type)
        def backward(context, gradient):
            return (gradient + gradient.t()) @ context.saved_tensors[0]

    with torch.autocast(x.device.type, torch.bfloat16):
        return Square.apply(x)


def foreach_of_three(
    x=positive(shape),
    y=positive((m,)),
    *,
    name=("addcmul", "addcdiv", "lerp"),
    ending=("", "_"),
    value=(0.5, [0.5, 2], torch.tensor([0.5, 2])),
):
    tensors, others = [x.clone(), y.clone()], [x + 1, y + 1]
    rest = [others, value] if name == "lerp" else [others, others, value]
    return getattr(torch, f"_foreach_{name}{ending}")(tensors, *rest), tensors
