import pickle
import warnings

import torch

data = pickle.dumps(torch.ones(2))
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    pickle.loads(data)
assert not caught, str(caught[0].message).split(" (")[0]
