import numpy as np
import torch

assert torch.asarray(np.array(2.5)).item() == 2.5
