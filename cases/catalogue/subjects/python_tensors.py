"""Under compile and export: views, mutation, sizes that depend on data, and autograd."""

import torch
import torch.nn as nn
import torch.nn.functional as F

from catalogue.compilers import COMPILERS, ramp


def input_changed(*, compiled=COMPILERS):
    def f(x):
        x[1:].mul_(2)
        return x + 1

    x = ramp()
    return compiled(f)(x), x


def view_returned(*, compiled=COMPILERS):
    x = ramp(2, 2)
    view = compiled(lambda x: x.t()[0])(x)
    view.add_(1)
    return view, x


def outputs_alias(*, compiled=COMPILERS):
    def f(x):
        y = x + 1
        return y, y[:2], y

    whole, part, again = compiled(f)(ramp())
    part.zero_()
    return whole, again


def shape_changed_in_place(*, compiled=COMPILERS):
    def f(x):
        x.unsqueeze_(0).t_()
        return x * 2

    x = ramp()
    return compiled(f)(x), x


def data_assigned(*, compiled=COMPILERS):
    def f(x):
        x.data = x.data * 2
        x.data.add_(1)
        return x + 1

    x = ramp()
    return compiled(f)(x), x


def out_argument(*, compiled=COMPILERS):
    def f(x, out):
        torch.add(x, 1, out=out)
        return out * 2

    out = torch.zeros(4)
    return compiled(f)(ramp(), out), out


def items_assigned(*, compiled=COMPILERS):
    def f(x):
        y = torch.zeros(3, 4)
        y[0], y[1:, ::2] = x, 2
        y[y < 0] = 9
        y[[0, 2], [1, 1]] += 1
        return y

    return compiled(f)(ramp())


def item_used(*, compiled=COMPILERS):
    f = compiled(lambda x: x * x.max().item() + torch.ones(int(x.argmax()) + 1).sum())
    return f(ramp()), f(-ramp())


def list_of_values(*, compiled=COMPILERS):
    f = compiled(lambda x, sizes: [part.sum() for part in x.split(sizes.tolist())])
    return f(ramp(), torch.tensor([1, 3])), f(ramp(), torch.tensor([4, 0]))


def size_from_data(*, compiled=COMPILERS):
    f = compiled(lambda x: (x[x > 0].sum(), x.nonzero().shape[0], x.round().unique()))
    return f(ramp()), f(ramp() * 0)


def slices_by_size(*, compiled=COMPILERS):
    f = compiled(lambda x: torch.cat([x[: len(x) // 2], x[-3:], x[9:], F.pad(x, (0, -len(x) % 4))]))
    return f(ramp(4)), f(ramp(7)), f(ramp(2))


def tensors_made_inside(*, compiled=COMPILERS):
    f = compiled(
        lambda x: torch.tensor([len(x), 0.5]).sum() + torch.arange(len(x)) + x.new_full((), 2)
    )
    return f(ramp(4)), f(ramp(5))


def constant_changed(*, compiled=COMPILERS):
    def f(x):
        constant = torch.tensor([1.0])
        constant += 1
        return x * constant

    f = compiled(f)
    return f(ramp()), f(ramp())


def gradient(*, compiled=COMPILERS):
    x = ramp().requires_grad_()
    y, detached = compiled(lambda x: (x.sin() * x.detach(), x.detach()))(x)
    y.sum().backward()
    return x.grad, detached


def gradient_of_some(*, compiled=COMPILERS):
    x, y = ramp().requires_grad_(), ramp().requires_grad_()
    compiled(lambda x, y: (x * 2, y * 3))(x, y)[0].sum().backward()
    return x.grad, torch.zeros(4) if y.grad is None else y.grad


def tensor_hook(*, compiled=COMPILERS):
    def f(x):
        y = x * 2
        y.register_hook(lambda gradient: gradient * 3)
        return y.sin()

    x = ramp().requires_grad_()
    compiled(f)(x).sum().backward()
    return x.grad


def own_backward(*, compiled=COMPILERS):
    class Rounded(torch.autograd.Function):
        @staticmethod
        def forward(context, x, scale):
            context.scale = scale
            context.save_for_backward(x)
            return x.round()

        @staticmethod
        def backward(context, gradient):
            return gradient * context.saved_tensors[0] * context.scale, None

    x = ramp().requires_grad_()
    compiled(lambda x: Rounded.apply(x, 2))(x).sum().backward()
    return x.grad


def gradient_inside(*, compiled=COMPILERS):
    def f(x):
        (slope,) = torch.autograd.grad(x.sin().sum(), x)
        return slope

    return compiled(f)(ramp().requires_grad_())


def function_transforms(*, compiled=COMPILERS):
    return compiled(lambda x: torch.vmap(torch.func.grad(lambda v: v.sin().sum()))(x))(ramp(2, 2))


def checkpoint_inside(*, compiled=COMPILERS):
    from torch.utils.checkpoint import checkpoint

    x = ramp().requires_grad_()
    compiled(lambda x: checkpoint(torch.sin, x * 2, use_reentrant=False))(x).sum().backward()
    return x.grad


def condition(*, compiled=COMPILERS):
    f = compiled(lambda x: torch.cond(x.sum() > 0, lambda x: x.sin(), lambda x: x.cos(), (x,)))
    return f(ramp()), f(-ramp())


def optimizer_step(*, compiled=COMPILERS):
    weight = nn.Parameter(ramp())
    optimizer = torch.optim.Adam([weight], lr=0.1, foreach=True)
    step = compiled(lambda: optimizer.step())
    for _ in range(2):
        weight.grad = ramp().cos()
        step()
    return weight.detach()


def foreach_calls(*, compiled=COMPILERS):
    def f(x, y):
        torch._foreach_mul_([x, y], [2, 3])
        return torch._foreach_pow(2, [x, y]), torch._foreach_add([x, y], [y, x], alpha=2)

    return compiled(f)(ramp(), ramp())


def distribution(*, compiled=COMPILERS):
    f = compiled(lambda x: torch.distributions.Normal(x, 2.0, validate_args=False).log_prob(x * 2))
    return f(ramp())


def tensor_subclass(*, compiled=COMPILERS):
    class Tagged(torch.Tensor):
        def doubled(self):
            return self * 2

    return compiled(lambda x: x.doubled().sin())(ramp().as_subclass(Tagged))


def module_containers(*, compiled=COMPILERS):
    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.layers = nn.ModuleList([nn.Linear(4, 4), nn.Tanh(), nn.ReLU()])
            self.named = nn.ParameterDict({"a": nn.Parameter(ramp())})

        def forward(self, x):
            for layer in self.layers[:-1]:
                x = layer(x)
            return x * self.named["a"] + sum(each.sum() for each in self.parameters())

    return compiled(Model())(ramp())


def tied_weights(*, compiled=COMPILERS):
    model = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 4))
    model[1].weight = model[0].weight
    compiled(model)(ramp()).sum().backward()
    return model[0].weight.grad


def parametrized_module(*, compiled=COMPILERS):
    return compiled(nn.utils.parametrizations.weight_norm(nn.Linear(4, 2)))(ramp())


def lazy_module(*, compiled=COMPILERS):
    return compiled(nn.LazyBatchNorm1d())(ramp(3, 2))


def written_through(
    *,
    compiled=COMPILERS,
    alias=(
        lambda x: x.view(x.dtype),
        lambda x: x.detach(),
        lambda x: x.contiguous(),
        lambda x: x.to(x.dtype),
        lambda x: x.split(1)[0],
        lambda x: x.diagonal(),
        lambda x: F.dropout(x + 1, 0.0),
    ),
):
    def f(x):
        y = alias(x)
        y[0] = 5
        return y + 1

    x = ramp(2, 2)
    return compiled(f)(x), x


def out_argument_resized(
    *, compiled=COMPILERS, function=(torch.sin, torch.all, lambda x, out: torch.cat([x], out=out))
):
    out = torch.empty(0, dtype=torch.bool if function is torch.all else torch.float32)
    return compiled(lambda x, out: function(x, out=out))(ramp(), out), out
