import numpy as np
import torch

lower = np.zeros((4, 4))
lower[1, 0], lower[2, 1], lower[3, 1] = 3.0, 0.5, 2.0
matrix = torch.from_numpy(lower).to_sparse_csr()
ones = torch.ones(4, 2, dtype=torch.float64)

solution = torch.triangular_solve(ones, matrix, upper=False, transpose=True, unitriangular=True)[0]

assert np.allclose((lower + np.eye(4)).T @ solution.numpy(), 1), solution
