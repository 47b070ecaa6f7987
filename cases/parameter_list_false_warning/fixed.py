import warnings

import torch
from torch import nn

warnings.simplefilter("error", UserWarning)
warnings.filterwarnings("ignore", "Setting attributes on ParameterList")
scales = nn.ParameterList([nn.Parameter(torch.zeros(3))])
scales.eval()

assert not scales.training, "still in training mode"
