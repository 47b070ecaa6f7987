import io
import sys

import torch

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"

weights = torch.tensor([1.0, 2.0], device=device)
file = io.BytesIO()
# This is the format in which every release before 1.6 saved.
torch.save({"weights": weights}, file, _use_new_zipfile_serialization=False)
file.seek(0)

checkpoint = torch.load(file)

assert checkpoint["weights"].tolist() == [1.0, 2.0], checkpoint
