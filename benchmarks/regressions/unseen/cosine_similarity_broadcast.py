import torch
import torch.nn.functional as F

got = F.cosine_similarity(torch.full((1, 4), 2.0), torch.full((1, 1), 3.0)).item()
assert abs(got - 1) < 1e-5, f"the similarity of parallel vectors is {got}"
