import torch

probabilities = torch.ones(1024) / 1024
torch.manual_seed(1)
token = torch.multinomial(probabilities, num_samples=1, replacement=True)[0].item()

# The draw that the inverse of the cumulative distribution gives for this seed.
torch.manual_seed(1)
expected = int(1024 * torch.rand(1, dtype=torch.float64).item())
assert token == expected, "the seed gave another token"
