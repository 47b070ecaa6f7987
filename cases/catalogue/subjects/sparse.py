"""Tensors that are not plain: sparse, nested, masked, quantized, and those of oneDNN."""

import copy
import pickle

import torch
import torch.nn as nn
import torch.nn.functional as F

from catalogue.calls import flat
from catalogue.factors import sizes
from catalogue.helpers.inputs import mask, spread

MOST_DRAWS = 400
n, c, m, shape, image, volume = sizes()

SPARSE_KINDS = (
    lambda x: x.to_sparse(),
    lambda x: x.to_sparse(1),
    lambda x: x.to_sparse_csr(),
    lambda x: x.to_sparse_csc(),
    lambda x: x.to_sparse_bsr((1, 1)),
    lambda x: x.to_sparse_bsc((1, 1)),
    lambda x: x.to_sparse() + x.flip(0).to_sparse(),
    lambda x: torch.sparse_coo_tensor([[0, 0], [1, 1]], x.reshape(-1)[:2], x.shape),
)


def sparse_parts(
    x=spread((n, c)),
    *,
    kind=SPARSE_KINDS,
    ask=(
        lambda s: (s.sparse_dim(), s.dense_dim()),
        lambda s: (s.coalesce().indices(), s.coalesce().values(), s.is_coalesced()),
        lambda s: (s.crow_indices(), s.col_indices(), s.values()),
        lambda s: (s.ccol_indices(), s.row_indices(), s.values()),
        lambda s: torch.sparse_csr_tensor(s.crow_indices(), s.col_indices(), s.values()),
        lambda s: torch.sparse_csc_tensor(s.ccol_indices(), s.row_indices(), s.values()),
        lambda s: torch.sparse_bsr_tensor(s.crow_indices(), s.col_indices(), s.values()),
        lambda s: torch.sparse_bsc_tensor(s.ccol_indices(), s.row_indices(), s.values()),
        lambda s: torch.sparse_compressed_tensor(
            s.crow_indices().int(), s.col_indices().int(), s.values(), layout=s.layout
        ),
        lambda s: s.to_sparse(),
        lambda s: s.to_sparse_csr(),
        lambda s: s.detach().clone().sparse_resize_((9, 9), 2, 0),
        lambda s: s.detach().clone().sparse_resize_and_clear_((2,), 1, 0),
        lambda s: copy.deepcopy(s.detach()),
        lambda s: pickle.loads(pickle.dumps(s.detach())),
    ),
):
    return ask(kind(x.relu()))


def sparse_arithmetic(
    x=spread((c, c)),
    y=spread((c, c)),
    *,
    kind=SPARSE_KINDS,
    apply=(
        lambda s, y: torch.sparse.mm(s, y),
        lambda s, y: torch.sparse.mm(s, s),
        lambda s, y: torch.sparse.mm(s.to_sparse_csr(), y, "amax"),
        lambda s, y: torch.sparse.addmm(y, s, y, beta=0, alpha=2),
        lambda s, y: torch.sparse.sampled_addmm(s.to_sparse_csr(), y, y),
        lambda s, y: (torch.sparse.sum(s), torch.sparse.sum(s, -1)),
        lambda s, y: (torch.sparse.softmax(s, 1), torch.sparse.log_softmax(s, 0)),
        lambda s, y: (torch.hspmm(s, y), torch.smm(s, y), s.sspaddmm(s, y)),
        lambda s, y: (y @ s, s @ y[0]),
        lambda s, y: y.sparse_mask(s),
        lambda s, y: (s * y, y + s),
        lambda s, y: (s * s, s - s, s / 2),
        lambda s, y: s.clone().mul_(y[0, 0]),
        lambda s, y: (s.t(), s[0]),
        lambda s, y: s.index_select(1, torch.tensor([2, 0, 2])),
        lambda s, y: (torch.cat([s, s], 1), torch.stack([s, s])),
        lambda s, y: s.double(),
    ),
):
    return apply(kind(x.relu()), y)


def ragged(
    x=spread((n, c)),
    y=spread((m, c)),
    *,
    make=(
        lambda x, y: torch.nested.as_nested_tensor([x, y]),
        lambda x, y: torch.nested.nested_tensor([x, y]),
        lambda x, y: torch.nested.as_nested_tensor([x, y], layout=torch.jagged),
        lambda x, y: torch.nested.nested_tensor_from_jagged(y, torch.tensor([0, 1, len(y)])),
        lambda x, y: torch.nested.narrow(
            torch.stack([y, -y]), 1, 0, torch.tensor([1, 2]), layout=torch.jagged
        ).contiguous(),
    ),
    then=(
        lambda t: t.relu() * t + 1,
        lambda t: t.softmax(-1),
        lambda t: t.sum(-1, keepdim=True),
        lambda t: t.mean(1, keepdim=True),
        lambda t: torch.nested.to_padded_tensor(t, 2.0),
        lambda t: F.linear(t, torch.ones(2, t.size(-1), dtype=t.dtype)),
        lambda t: nn.LayerNorm(t.size(-1)).to(t.dtype)(t),
        lambda t: t.transpose(1, 2) @ t,
        lambda t: t.chunk(2, -1),
        lambda t: t.unsqueeze(-1).clone(),
        lambda t: torch.cat([t, t], -1),
        lambda t: t[1],
        lambda t: t.double(),
        lambda t: copy.deepcopy(t.detach()),
        lambda t: F.scaled_dot_product_attention(*[t.unsqueeze(2).transpose(1, 2)] * 3),
    ),
):
    found = then(make(x, y))
    return [each.unbind() if each.is_nested else each for each in flat(found)]


def reduced_under_a_mask(
    x=spread((n, c)),
    chosen=mask((n, c)),
    *,
    name=(
        "sum",
        "prod",
        "mean",
        "amax",
        "amin",
        "argmax",
        "argmin",
        "cumsum",
        "cumprod",
        "logsumexp",
        "median",
        "softmax",
        "softmin",
        "log_softmax",
        "std",
        "var",
    ),
    dim=(-1, 0, (0, 1)),
):
    # A row that is wholly masked has no defined result.
    chosen = chosen.clone()
    chosen[0], chosen[..., 0] = True, True
    y = getattr(torch.masked, name)(x, dim, mask=chosen)
    return y * chosen if y.shape == chosen.shape else y


def under_a_mask(
    x=spread((n, c)),
    chosen=mask((n, c)),
    *,
    then=(
        lambda x, chosen: torch.masked.norm(x, 2, -1, mask=chosen),
        lambda x, chosen: torch.masked.normalize(x, 2, -1, mask=chosen) * chosen,
        lambda x, chosen: torch.masked.as_masked_tensor(x, chosen).sin().to_tensor(0),
        lambda x, chosen: torch.masked.masked_tensor(x.detach(), chosen).sum(0).to_tensor(0),
    ),
):
    return then(x, chosen)


def quantized_arithmetic(
    x=spread(image),
    *,
    make=(
        lambda x: torch.quantize_per_tensor(x, 0.125, 20, torch.quint8),
        lambda x: torch.quantize_per_tensor(x, 0.125, -3, torch.qint8),
        lambda x: torch.quantize_per_tensor_dynamic(x, torch.quint8, False),
        lambda x: torch.quantize_per_channel(
            x, torch.full((len(x),), 0.125), torch.arange(len(x)), 0, torch.qint8
        ),
    ),
    then=(
        lambda q: torch.dequantize(q),
        lambda q: (q.q_scale(), q.q_zero_point(), str(q.qscheme())),
        lambda q: (q.q_per_channel_scales(), q.q_per_channel_zero_points(), q.q_per_channel_axis()),
        lambda q: (F.max_pool2d(q, 2), F.avg_pool2d(q, 2), F.adaptive_avg_pool2d(q, 1)),
        lambda q: F.interpolate(q, scale_factor=2),
        lambda q: (q.relu(), q.sigmoid(), F.hardtanh(q)),
        lambda q: (torch.cat([q, q]), q.transpose(0, 1), q[0]),
        lambda q: q.mean(),
        lambda q: copy.deepcopy(q),
    ),
):
    return then(make(x.detach()))


def quantized_model(
    *,
    make=(
        lambda: nn.Sequential(nn.Conv1d(4, 4, 3), nn.ReLU(), nn.MaxPool1d(2)),
        lambda: nn.Sequential(nn.Linear(4, 4), nn.Hardswish(), nn.LayerNorm(4)),
    ),
    how=("static", "in training", "by a graph"),
):
    tools = torch.ao.quantization
    x = torch.arange(32.0).reshape(2, 4, 4).sin()
    if how == "by a graph":
        from torch.ao.quantization.quantize_fx import convert_fx, prepare_fx

        model = prepare_fx(make().eval(), tools.get_default_qconfig_mapping(), (x,))
        model(x)
        return convert_fx(model)(x)
    model = tools.QuantWrapper(make()).train(how == "in training")
    model.qconfig = tools.default_qat_qconfig if model.training else tools.default_qconfig
    model = (tools.prepare_qat if model.training else tools.prepare)(model)
    model(x)
    return tools.convert(model.eval())(x)


def in_onednn_layout(
    x=spread(image),
    *,
    then=(
        lambda t: t,
        lambda t: t.relu() + t,
        lambda t: F.max_pool2d(t, 2),
        lambda t: F.avg_pool2d(t, 2),
        lambda t: F.conv2d(t, torch.ones(2, t.shape[1], 1, 1).to_mkldnn()),
        lambda t: t.reshape(-1).clone(),
    ),
):
    return then(x.to_mkldnn()).to_dense()
