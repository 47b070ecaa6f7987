"""Random sampling and distributions. A changed stream of numbers is a finding too."""

import copy
import pickle

import torch
import torch.nn as nn
import torch.nn.functional as F

from catalogue.factors import sizes
from catalogue.helpers.inputs import fractions, positive, positive_definite, spread

MOST_DRAWS = 400
n, c, m, shape, image, volume = sizes()


def random_tensor(
    *,
    make=(torch.rand, torch.randn, lambda size, **options: torch.randint(-3, 9, size, **options)),
    size=((3,), (), (0,), (2, 17)),
    dtype=(None, torch.float64, torch.float16, torch.bfloat16, torch.complex64, torch.int32),
    seed=(None, 1, 2**40),
):
    options = {} if seed is None else {"generator": torch.Generator().manual_seed(seed)}
    return make(size, dtype=dtype, **options)


def permutation(*, size=(5, 0, 1, 300), dtype=(torch.int64, torch.int16, torch.float32)):
    return torch.randperm(size, dtype=dtype)


def like(
    x=spread(shape), *, make=(torch.rand_like, torch.randn_like, lambda x: torch.randint_like(x, 5))
):
    return make(x)


def filled(
    x=spread(shape),
    *,
    fill=(
        lambda x: x.uniform_(-1, 2),
        lambda x: x.normal_(1, 2),
        lambda x: x.bernoulli_(0.3),
        lambda x: x.exponential_(2),
        lambda x: x.geometric_(0.3),
        lambda x: x.log_normal_(),
        lambda x: x.cauchy_(),
        lambda x: x.random_(2, 9),
        lambda x: x.random_(),
    ),
):
    return fill(x.detach())


def by_element(x=fractions(shape), *, draw=(torch.bernoulli, torch.poisson, torch.normal)):
    return draw(x)


def normal(x=spread(shape), y=positive(shape)):
    return torch.normal(x, y)


def multinomial(x=positive((n, m)), *, count=(1, 2, 4, 50), replacement=(False, True)):
    return torch.multinomial(x, count, replacement)


def dropped(
    x=spread(image),
    *,
    drop=(F.dropout, F.dropout2d, F.alpha_dropout, F.feature_alpha_dropout),
    p=(0.3, 0.0, 1.0),
):
    return drop(x, p, training=True)


def gumbel(x=spread(shape), *, hard=(False, True), tau=(1, 0.1), dim=(-1, 0)):
    return F.gumbel_softmax(x, tau=tau, hard=hard, dim=dim)


def generator_state(*, how=("get and set", "fork", "seed again")):
    before = torch.get_rng_state()
    if how == "fork":
        with torch.random.fork_rng(devices=[]):
            torch.rand(3)
    else:
        torch.rand(3)
        torch.set_rng_state(before) if how == "get and set" else torch.manual_seed(0)
    return torch.rand(2), torch.initial_seed()


def sobol(*, scramble=(False, True), skip=(0, 5), dtype=(torch.float32, torch.float64)):
    engine = torch.quasirandom.SobolEngine(3, scramble=scramble, seed=1)
    if skip:
        engine.fast_forward(skip)
    return engine.draw(4, dtype=dtype)


def initialised(
    x=spread((n, c, m)),
    *,
    init=(
        nn.init.uniform_,
        nn.init.normal_,
        nn.init.xavier_uniform_,
        nn.init.xavier_normal_,
        nn.init.kaiming_uniform_,
        lambda x: nn.init.kaiming_normal_(x, a=0.2, mode="fan_out"),
        lambda x: nn.init.trunc_normal_(x, std=0.02),
        lambda x: nn.init.trunc_normal_(x, a=0.5, b=1),
        lambda x: nn.init.orthogonal_(x, gain=2),
        lambda x: nn.init.sparse_(x, 0.5),
        lambda x: nn.init.constant_(x, 3),
        nn.init.dirac_,
        nn.init.eye_,
        nn.init.zeros_,
    ),
):
    return init(x).detach()


def fresh_layer(
    *,
    make=(
        lambda: nn.Linear(3, 2),
        lambda: nn.Bilinear(2, 2, 2),
        lambda: nn.Conv2d(2, 2, 2),
        lambda: nn.ConvTranspose1d(2, 2, 2),
        lambda: nn.Embedding(3, 2, padding_idx=1),
        lambda: nn.LSTM(2, 2),
        lambda: nn.GRUCell(2, 2),
        lambda: nn.BatchNorm1d(2),
        lambda: nn.PReLU(2),
        lambda: nn.MultiheadAttention(4, 2, add_bias_kv=True),
        lambda: nn.TransformerEncoderLayer(4, 2, 4),
    ),
):
    return dict(make().state_dict())


# What can be asked of a distribution `d`.
QUERIES = (
    lambda d: d.log_prob(d.sample()),
    lambda d: d.log_prob(d.sample((2,))),
    lambda d: d.log_prob(torch.ones_like(d.sample())),
    lambda d: d.sample((2,)),
    lambda d: d.rsample(),
    lambda d: (d.mean, d.variance),
    lambda d: d.mode,
    lambda d: d.entropy(),
    lambda d: d.cdf(d.mean),
    lambda d: d.icdf(torch.tensor(0.3)),
    lambda d: d.enumerate_support(),
    lambda d: d.expand((2, *d.batch_shape)).sample(),
    lambda d: d.support.check(d.sample()),
    lambda d: torch.distributions.kl_divergence(d, d),
)


def mixture_of(component):
    weights = torch.distributions.Categorical(logits=torch.zeros(component.batch_shape))
    return torch.distributions.MixtureSameFamily(weights, component)


WRAPPINGS = (lambda d: d, lambda d: torch.distributions.Independent(d, 1), mixture_of)


def with_one_parameter(
    x=fractions((n, c)),
    *,
    kind=(
        "Bernoulli",
        "Categorical",
        "Chi2",
        "ContinuousBernoulli",
        "Dirichlet",
        "Exponential",
        "Geometric",
        "HalfCauchy",
        "HalfNormal",
        "OneHotCategorical",
        "OneHotCategoricalStraightThrough",
        "Poisson",
        "StudentT",
    ),
    wrap=WRAPPINGS,
    ask=QUERIES,
):
    return ask(wrap(getattr(torch.distributions, kind)(x)))


def with_two_parameters(
    x=fractions((n, c)),
    y=positive((n, c)) + 1,
    *,
    kind=(
        "Normal",
        "Beta",
        "Cauchy",
        "FisherSnedecor",
        "Gamma",
        "Gumbel",
        "InverseGamma",
        "Kumaraswamy",
        "Laplace",
        "LogNormal",
        "LogisticNormal",
        "Pareto",
        "Uniform",
        "VonMises",
        "Weibull",
    ),
    wrap=WRAPPINGS,
    ask=QUERIES,
):
    return ask(wrap(getattr(torch.distributions, kind)(x, y)))


def with_a_count(
    x=fractions((n, c)),
    *,
    kind=(
        "Binomial",
        "Multinomial",
        "NegativeBinomial",
        "RelaxedBernoulli",
        "RelaxedOneHotCategorical",
    ),
    count=(5, 0, torch.tensor(2.0), torch.arange(1.0, 5.0)),
    given=("probs", "logits"),
    wrap=WRAPPINGS,
    ask=QUERIES,
):
    return ask(wrap(getattr(torch.distributions, kind)(count, **{given: x})))


def multivariate(
    x=spread((n, c)),
    y=positive_definite((c, c)),
    *,
    make=(
        torch.distributions.MultivariateNormal,
        lambda x, y: torch.distributions.MultivariateNormal(x, precision_matrix=y),
        lambda x, y: torch.distributions.MultivariateNormal(x, scale_tril=y.tril()),
        lambda x, y: torch.distributions.LowRankMultivariateNormal(x, y[:, :2], y.diag()),
        lambda x, y: torch.distributions.Wishart(x.abs().sum() + 9, y),
        lambda x, y: torch.distributions.LKJCholesky(3, x.abs() + 1),
    ),
    ask=QUERIES,
):
    return ask(make(x, y))


def divergence(
    x=fractions((n, c)),
    y=positive((n, c)) + 1,
    *,
    p=("Normal", "Beta", "Gamma", "Gumbel", "Laplace", "Pareto", "Uniform"),
    q=("Normal", "Beta", "Gamma", "Gumbel", "Laplace", "Pareto", "Uniform"),
):
    kinds = torch.distributions
    return kinds.kl_divergence(getattr(kinds, p)(x, y), getattr(kinds, q)(x / 2, y + 1))


def by_a_transform(
    x=fractions((n, 3)),
    *,
    make=(
        lambda kinds: kinds.ExpTransform(),
        lambda kinds: kinds.SigmoidTransform(),
        lambda kinds: kinds.TanhTransform(cache_size=1),
        lambda kinds: kinds.SoftplusTransform(),
        lambda kinds: kinds.AffineTransform(1, -2.0, event_dim=1),
        lambda kinds: kinds.PowerTransform(torch.tensor(-2.0)),
        lambda kinds: kinds.StickBreakingTransform(),
        lambda kinds: kinds.CorrCholeskyTransform(),
        lambda kinds: kinds.ComposeTransform([kinds.ExpTransform(), kinds.SigmoidTransform().inv]),
        lambda kinds: kinds.biject_to(kinds.constraints.interval(-1, 2)),
    ),
    ask=(
        lambda t, x: t(x),
        lambda t, x: t.inv(t(x) * 1),
        lambda t, x: t.log_abs_det_jacobian(x, t(x)),
        lambda t, x: torch.distributions.TransformedDistribution(
            torch.distributions.Normal(x, 1.0), [t]
        ).log_prob(t(x)),
    ),
):
    return ask(make(torch.distributions), x)


def by_a_rarer_transform(
    x=fractions((3, 3)),
    *,
    make=(
        lambda kinds: kinds.AbsTransform(),
        lambda kinds: kinds.SoftmaxTransform(),
        lambda kinds: kinds.LowerCholeskyTransform(),
        lambda kinds: kinds.PositiveDefiniteTransform(),
        lambda kinds: kinds.ReshapeTransform((3, 3), (9,)),
        lambda kinds: kinds.IndependentTransform(kinds.ExpTransform(), 1),
        lambda kinds: kinds.StackTransform([kinds.ExpTransform()] * 3, -1),
        lambda kinds: kinds.CatTransform(
            [kinds.ExpTransform(), kinds.identity_transform], 0, [1, 2]
        ),
        lambda kinds: kinds.CumulativeDistributionTransform(kinds.Normal(0.0, 1.0)),
        lambda kinds: kinds.transform_to(kinds.constraints.simplex),
    ),
    ask=(lambda t, x: t(x), lambda t, x: t.inv(x), lambda t, x: t.log_abs_det_jacobian(x, t(x))),
):
    return ask(make(torch.distributions), x)


def from_numbers(
    *,
    make=(
        lambda kinds: kinds.Normal(0, 1),
        lambda kinds: kinds.Uniform(0, torch.tensor([1.0, 2.0])),
        lambda kinds: kinds.Beta(0.5, 2),
        lambda kinds: kinds.Poisson(0.0),
        lambda kinds: kinds.Bernoulli(logits=float("-inf")),
        lambda kinds: kinds.Categorical(logits=torch.tensor([0.0, float("-inf")])),
        lambda kinds: kinds.Gamma(2.0, 1.0, validate_args=False),
        lambda kinds: kinds.GeneralizedPareto(0.0, 1.0, 0.25),
    ),
    then=(lambda d: d, copy.deepcopy, lambda d: pickle.loads(pickle.dumps(d))),
    ask=QUERIES,
):
    return ask(then(make(torch.distributions)))


def own_distribution(*, ask=QUERIES):
    class Point(torch.distributions.Distribution):
        arg_constraints = {}  # noqa: RUF012
        mean = torch.ones(2)

        def rsample(self, sample_shape=()):
            return self.mean.expand(*sample_shape, 2)

        def log_prob(self, value):
            return -(value - self.mean).abs()

    torch.distributions.register_kl(Point, Point)(lambda p, q: p.mean - q.mean)
    return ask(Point(torch.Size([2])))


def gain(*, after=("relu", "tanh", "leaky_relu", "selu", "conv2d"), slope=(None, 0.2, 1)):
    return nn.init.calculate_gain(after, slope) * nn.init.ones_(torch.empty(1))
