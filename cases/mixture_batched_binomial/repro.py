import sys

import torch
from torch.distributions import Binomial, Categorical, MixtureSameFamily

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

chances = torch.tensor([[0.5, 0.25, 0.75], [0.1, 0.2, 0.3]], device=device)
evenly = Categorical(torch.ones_like(chances))
mixture = MixtureSameFamily(evenly, Binomial(4, chances))
no_successes = mixture.log_prob(torch.zeros(2, device=device)).exp()

assert torch.allclose(no_successes, ((1 - chances) ** 4).mean(1)), no_successes
