import pickle

import torch
from torch import nn

activation = nn.Hardswish()
vars(activation).pop("inplace", None)  # 1.6 had no such attribute.
loaded = pickle.loads(pickle.dumps(activation))
loaded.inplace = False
output = loaded(torch.tensor([-5.0, 6.0]))

assert output.tolist() == [0, 6], output
