import os
import tempfile

import torch

x = torch.rand(200, 200)
with torch.profiler.profile(with_stack=True) as profile:
    x @ x
with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "stacks.txt")
    profile.export_stacks(path, "self_cpu_time_total")
    assert os.path.getsize(path) > 0, "the file of stacks is empty"
