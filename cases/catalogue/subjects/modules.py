"""nn.Module itself, its containers, nn.utils, and the layers that take several masks."""

import copy
import io
import pickle

import torch
import torch.nn as nn
import torch.nn.functional as F

from catalogue.compilers import ramp
from catalogue.factors import sizes
from catalogue.helpers.inputs import spread

MOST_DRAWS = 300
n, c, m, shape, image, volume = sizes()

# Each takes a batch of shape (2, 4, 4).
LAYERS = (
    lambda: nn.Linear(4, 4),
    lambda: nn.Conv1d(4, 4, 3, padding=1),
    lambda: nn.ConvTranspose1d(4, 2, 2),
    lambda: nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4), nn.ReLU(), nn.Dropout(0.0)),
    lambda: nn.InstanceNorm1d(4, affine=True, track_running_stats=True),
    lambda: nn.LayerNorm(4),
    lambda: nn.GRU(4, 2),
    lambda: nn.LSTM(4, 2, 2, bidirectional=True),
    lambda: nn.TransformerEncoderLayer(4, 2, 4, dropout=0.0),
    lambda: nn.Sequential(nn.GELU(), nn.SiLU(), nn.Hardswish(), nn.PReLU(), nn.Softmax(1)),
    lambda: nn.Sequential(nn.Upsample(scale_factor=2), nn.AvgPool1d(2), nn.Flatten()),
    lambda: nn.utils.weight_norm(nn.Linear(4, 4)),
    lambda: nn.utils.spectral_norm(nn.Linear(4, 4)),
    lambda: nn.LazyLinear(4),
)


def bytes_of(thing):
    file = io.BytesIO()
    torch.save(thing, file)
    return file.getvalue()


def from_bytes(saved, is_whole=True):
    options = {"weights_only": False} if is_whole and hasattr(torch, "compile") else {}
    return torch.load(io.BytesIO(saved), **options)


def saved_by_the_good_build(*, make=LAYERS, what=("state", "module", "script", "optimizer")):
    model, x = make().eval(), ramp(2, 4, 4).sin()
    model(x)
    if what == "state":
        model.load_state_dict(from_bytes(carried(bytes_of(model.state_dict())), False))  # noqa: F821
    elif what == "module":
        model = from_bytes(carried(bytes_of(model)))  # noqa: F821
        model.load_state_dict(model.state_dict())
    elif what == "script":
        file = io.BytesIO()
        torch.jit.save(torch.jit.trace(model, x), file)
        model = torch.jit.load(io.BytesIO(carried(file.getvalue())))  # noqa: F821
    else:
        optimizer = torch.optim.AdamW(model.parameters(), lr=0.1)
        for weight in model.parameters():
            weight.grad = torch.ones_like(weight)
        optimizer.step()
        optimizer.load_state_dict(from_bytes(carried(bytes_of(optimizer.state_dict())), False))  # noqa: F821
        optimizer.step()
    return model(x)


def handled(
    *,
    make=LAYERS,
    how=(
        lambda model: model,
        copy.deepcopy,
        lambda model: pickle.loads(pickle.dumps(model)),
        lambda model: model.double().float(),
        lambda model: model.requires_grad_(False),
        lambda model: model.share_memory(),
        lambda model: model.to(memory_format=torch.contiguous_format),
        lambda model: model.load_state_dict(model.state_dict(), assign=True) and model,
        lambda model: model.load_state_dict({}, strict=False) and model,
        lambda model: nn.DataParallel(model),
        lambda model: torch.jit.script(model),
        lambda model: torch.fx.symbolic_trace(model),
        lambda model: torch.quantization.quantize_dynamic(model),
    ),
    training=(True, False),
):
    model = how(make()).train(training)
    return model(ramp(2, 4, 4).sin()), list(model.state_dict())


def hooked(
    x=spread((n, 4)),
    *,
    register=(
        lambda layer: layer.register_forward_hook(lambda _, given, y: y * 2),
        lambda layer: layer.register_forward_pre_hook(lambda _, given: given[0] + 1),
        lambda layer: layer.register_forward_hook(lambda _, a, k, y: y + 1, with_kwargs=True),
        lambda layer: layer.register_full_backward_hook(lambda _, into, out: None),
        lambda layer: layer.register_full_backward_pre_hook(lambda _, out: (out[0] * 2,)),
        lambda layer: layer.weight.register_hook(lambda gradient: gradient * 2),
    ),
    removed=(False, True),
):
    layer = nn.Linear(4, 2)
    handle = register(layer)
    if removed:
        handle.remove()
    return layer(x)


def containers(
    *,
    make=(
        lambda: nn.Sequential(nn.Linear(1, 1), nn.ReLU(), nn.Linear(1, 2)),
        lambda: nn.ModuleList([nn.Linear(1, 1), nn.ReLU(), nn.Linear(1, 2)]),
        lambda: nn.ParameterList([nn.Parameter(ramp(size)) for size in (1, 2, 3)]),
        lambda: nn.ModuleDict({"b": nn.Linear(1, 1), "a": nn.ReLU()}),
        lambda: nn.ParameterDict({"b": nn.Parameter(ramp(1)), "a": nn.Parameter(ramp(2))}),
    ),
    change=(
        lambda held: held,
        lambda held: held.eval().train(),
        lambda held: held.double(),
        lambda held: held[1:],
        lambda held: held + held,
        lambda held: held.append(held[-1]),
        lambda held: held.insert(-1, held[0]) or held,
        lambda held: (held.__delitem__(0), held)[1],
        lambda held: (held.pop("a"), held)[1],
        lambda held: held.update(held) or held,
        copy.deepcopy,
        lambda held: pickle.loads(pickle.dumps(held)),
    ),
):
    held = change(make())
    return len(held), dict(held.state_dict()), [name for name, _ in held.named_parameters()]


def reparametrized(
    x=spread((n, 4)),
    *,
    apply=(
        nn.utils.weight_norm,
        lambda layer: nn.utils.remove_weight_norm(nn.utils.weight_norm(layer, dim=None)),
        nn.utils.spectral_norm,
        lambda layer: nn.utils.remove_spectral_norm(nn.utils.spectral_norm(layer)),
        lambda layer: nn.utils.parametrizations.weight_norm(layer, dim=1),
        lambda layer: nn.utils.parametrizations.spectral_norm(layer),
        lambda layer: nn.utils.parametrizations.orthogonal(layer),
        lambda layer: nn.utils.parametrize.register_parametrization(layer, "weight", nn.Tanh()),
    ),
    then=(lambda layer: layer, copy.deepcopy, nn.Module.eval),
):
    return then(apply(nn.Linear(4, 3).to(x.dtype)))(x)


def pruned(
    *,
    how=("l1_unstructured", "random_unstructured", "ln_structured"),
    amount=(0.5, 0, 1, 1.0),
    removed=(False, True),
):
    from torch.nn.utils import prune

    options = {"n": 2, "dim": 0} if how == "ln_structured" else {}
    layer = getattr(prune, how)(nn.Linear(4, 3), "weight", amount, **options)
    return dict((prune.remove(layer, "weight") if removed else layer).state_dict())


def clipped(
    x=spread(shape),
    y=spread((m,)),
    *,
    clip=(nn.utils.clip_grad_norm_, nn.utils.clip_grad_value_),
    limit=(0.5, 100, torch.tensor(0.5)),
    options=({}, {"norm_type": "inf"}, {"norm_type": 1}, {"foreach": True}, {"foreach": False}),
    with_gradient=(2, 1, 0),
    given=(list, iter, lambda weights: weights[0], lambda _: []),
):
    weights = [nn.Parameter(each.detach().clone()) for each in (x, y)]
    for weight, gradient in zip(weights[:with_gradient], (x, y)):
        weight.grad = gradient.detach().clone()
    return clip(given(weights), limit, **options), [weight.grad for weight in weights]


def padded(
    x=spread((n, c)),
    y=spread((m, c)),
    *,
    options=({}, {"batch_first": True}, {"padding_value": -1}, {"padding_side": "left"}),
    given=(list, tuple, lambda both: both[:1], lambda both: both[0]),
):
    return nn.utils.rnn.pad_sequence(given([x, y]), **options)


def packed_through(
    x=spread((5, 3, 4)),
    *,
    make=(lambda: lambda x: [x], lambda: nn.GRU(4, 2), lambda: nn.LSTM(4, 2, bidirectional=True)),
    lengths=([5, 3, 1], [2, 5, 2], torch.tensor([3, 3, 3]), torch.tensor([1, 2, 3]).int()),
    options=({}, {"batch_first": True}, {"total_length": 7}, {"padding_value": 2.0}),
):
    sequences = nn.utils.rnn.pack_padded_sequence(x, lengths, enforce_sorted=False)
    return nn.utils.rnn.pad_packed_sequence(make()(sequences)[0], **options)


def recurrent(
    x=spread((3, n, 4)),
    *,
    kind=(nn.LSTM, nn.GRU, nn.RNN),
    options=({}, {"bidirectional": True}, {"num_layers": 2}, {"bias": False}, {"proj_size": 1}),
    batch_first=(False, True),
    training=(True, False),
):
    return kind(4, 2, batch_first=batch_first, **options).to(x.dtype).train(training)(x)


def mask_of(kind, rows, columns):
    """Its last column is hidden, or all above the diagonal."""
    if kind is None:
        return None
    hidden = torch.ones(rows, columns).triu(1) > 0
    if "causal" not in kind:
        hidden = (torch.arange(columns) == columns - 1).repeat(rows, 1)
    if "row" in kind:
        hidden[0] = True
    return (
        hidden
        if "bool" in kind
        else torch.zeros(rows, columns).masked_fill(
            hidden, -1e9 if "finite" in kind else -float("inf")
        )
    )


MASKS = (None, "bool causal", "float causal", "finite causal", "bool row")
PADDINGS = (None, "bool", "float", "bool row")


def attention(
    x=spread((n, m, 4)),
    *,
    hiding=MASKS,
    padding=PADDINGS,
    heads=(2, 1),
    options=({}, {"bias": False}, {"add_bias_kv": True}, {"add_zero_attn": True}),
    asked=({}, {"need_weights": False}, {"average_attn_weights": False}, {"is_causal": True}),
    state=("training", "eval", "inference"),
):
    layer = nn.MultiheadAttention(4, heads, batch_first=True, **options).to(x.dtype)
    layer.train(state == "training")
    masks = mask_of(padding, len(x), x.shape[-2]), mask_of(hiding, x.shape[-2], x.shape[-2])
    with torch.set_grad_enabled(state != "inference"):
        return layer(x, x, x, key_padding_mask=masks[0], attn_mask=masks[1], **asked)


def encoder(
    x=spread((n, m, 4)),
    *,
    hiding=MASKS,
    padding=PADDINGS,
    options=({}, {"norm_first": True}, {"activation": "gelu"}, {"bias": False}),
    layers=(2, 0),
    state=("training", "eval", "inference"),
):
    model = nn.TransformerEncoderLayer(4, 2, 8, dropout=0.0, batch_first=True, **options)
    model = nn.TransformerEncoder(model, layers) if layers else model
    model.to(x.dtype).train(state == "training")
    masks = mask_of(hiding, x.shape[-2], x.shape[-2]), mask_of(padding, len(x), x.shape[-2])
    with torch.set_grad_enabled(state != "inference"):
        return model(x, *masks)


def decoder(
    x=spread((n, m, 4)),
    y=spread((n, c, 4)),
    *,
    hiding=MASKS,
    padding=PADDINGS,
    state=("training", "eval", "inference"),
    pads_memory=(True, False),
):
    model = nn.Transformer(4, 2, 1, 1, 8, dropout=0.0, batch_first=True).to(x.dtype)
    model.train(state == "training")
    padding = mask_of(padding, len(y), y.shape[-2])
    masks = {"tgt_mask": mask_of(hiding, x.shape[-2], x.shape[-2]), "src_key_padding_mask": padding}
    with torch.set_grad_enabled(state != "inference"):
        return model(y, x, memory_key_padding_mask=padding if pads_memory else None, **masks)


def dot_product_attention(
    x=spread((n, 2, m, 4)),
    key=spread((n, 2, c, 4)),
    value=spread((n, 2, c, 4)),
    *,
    hiding=MASKS,
    options=({}, {"is_causal": True}, {"scale": 0.1}, {"enable_gqa": True}),
):
    allowed = mask_of(hiding, x.shape[-2], key.shape[-2])
    if hiding and "bool" in hiding:
        allowed = ~allowed
    return F.scaled_dot_product_attention(x, key, value, allowed, **options)


def lazy(
    *,
    kind=(
        "LazyConv1d",
        "LazyConv2d",
        "LazyConv3d",
        "LazyConvTranspose1d",
        "LazyConvTranspose2d",
        "LazyConvTranspose3d",
        "LazyBatchNorm1d",
        "LazyBatchNorm2d",
        "LazyBatchNorm3d",
        "LazyInstanceNorm1d",
        "LazyInstanceNorm2d",
        "LazyInstanceNorm3d",
    ),
    first=(
        lambda layer: layer,
        copy.deepcopy,
        lambda layer: layer.double().float(),
        lambda layer: layer.load_state_dict(layer.state_dict()) and layer,
    ),
):
    layer = first(getattr(nn, kind)(*([2, 1] if "Conv" in kind else [])))
    return layer(ramp(2, 3, *[2] * int(kind[-2])).sin()), type(layer).__name__


def made_without_numbers(
    *,
    make=LAYERS,
    fill=(
        lambda model, state: model.load_state_dict(state, assign=True),
        lambda model, state: model.to_empty(device="cpu").load_state_dict(state),
    ),
):
    state = make().state_dict()
    with torch.device("meta"):
        model = make()
    fill(model, state)
    return model(ramp(2, 4, 4).sin())


def rebuilt(
    *,
    change=(
        lambda model: nn.utils.convert_conv2d_weight_memory_format(model, torch.channels_last),
        lambda model: nn.utils.convert_conv3d_weight_memory_format(model, torch.channels_last_3d),
        lambda model: nn.SyncBatchNorm.convert_sync_batchnorm(model),
        lambda model: torch.func.replace_all_batch_norm_modules_(model),
        lambda model: nn.utils.fuse_conv_bn_eval(*model.eval()),
        lambda model: model.apply(lambda each: each.zero_grad()).bfloat16().float(),
        lambda model: model.set_submodule("1", nn.Tanh()) or model,
        lambda model: model.append(nn.utils.skip_init(nn.LayerNorm, 2, elementwise_affine=False)),
        lambda model: setattr(model, "kept", nn.Buffer(ramp())) or model,
    ),
    training=(False, True),
):
    model = change(nn.Sequential(nn.Conv2d(2, 2, 1), nn.BatchNorm2d(2))).train(training)
    return model(ramp(2, 2, 2, 2).sin()), list(model.state_dict())


def state_handled(
    *,
    how=("by hooks", "with extra state", "with tied weights", "as variables", "in part"),
    swap=(False, True),
):
    class Counted(nn.Linear):
        def get_extra_state(self):
            return {"count": 3}

        def set_extra_state(self, state):
            self.bias.data.fill_(state["count"])

    model = nn.Sequential(nn.Linear(2, 2), (Counted if "extra" in how else nn.Linear)(2, 2))
    if how == "by hooks":
        model[0].register_state_dict_pre_hook(lambda layer, *_: layer.bias.data.zero_())
        model.register_load_state_dict_post_hook(lambda _, keys: keys.missing_keys.clear())
    if how == "with tied weights":
        model[1].weight = model[0].weight
    state = model.state_dict(keep_vars=how == "as variables")
    if how == "in part":
        state["other"] = state.pop("0.bias")
    if swap:
        torch.__future__.set_swap_module_params_on_conversion(True)
    try:
        keys = copy.deepcopy(model).load_state_dict(state, strict=how != "in part")
        return tuple(keys), dict(copy.deepcopy(model).double().named_parameters())
    finally:
        if swap:
            torch.__future__.set_swap_module_params_on_conversion(False)


def parametrization_handled(*, then=("cached", "removed", "assigned", "transferred", "saved")):
    from torch.nn.utils import parametrize

    layer, other = nn.utils.parametrizations.weight_norm(nn.Linear(4, 4)), nn.Linear(4, 4)
    if then == "removed":
        parametrize.remove_parametrizations(layer, "weight")
    if then == "assigned":
        layer.weight = ramp(4, 4)
    if then == "transferred":
        layer = parametrize.transfer_parametrizations_and_params(layer, other)
    if then == "saved":
        layer.load_state_dict(nn.utils.weight_norm(other).state_dict())
    with parametrize.cached():
        kind = parametrize.type_before_parametrizations(layer).__name__
        return layer(ramp()), parametrize.is_parametrized(layer), kind


def pruned_otherwise(*, how=("globally", "by a mask", "twice", "at random")):
    from torch.nn.utils import prune

    layer = prune.identity(nn.Linear(4, 3), "weight") if how == "twice" else nn.Linear(4, 3)
    if how == "by a mask":
        prune.custom_from_mask(layer, "weight", ramp(3, 4) > 0)
    elif how == "at random":
        prune.random_structured(layer, "weight", 1, dim=1)
    else:
        both = [(layer, "weight"), (layer, "bias")]
        prune.global_unstructured(both, prune.L1Unstructured, amount=0.5)
    return layer(ramp()), prune.is_pruned(layer)


def packed_and_unpacked(
    x=spread((n, c)),
    y=spread((m, c)),
    *,
    then=(
        lambda packed: tuple(packed),
        lambda packed: nn.utils.rnn.unpack_sequence(packed),
        lambda packed: nn.utils.rnn.unpad_sequence(*nn.utils.rnn.pad_packed_sequence(packed)),
        lambda packed: packed.double().to("cpu").data,
        lambda packed: pickle.loads(pickle.dumps(packed._replace(data=packed.data.detach()))).data,
    ),
):
    return then(nn.utils.rnn.pack_sequence([x, y], enforce_sorted=False))
