import pickle

from torch import nn

norm = nn.BatchNorm2d(3)
vars(norm).pop("_non_persistent_buffers_set", None)  # 1.5 had no such attribute.
loaded = pickle.loads(pickle.dumps(norm))
for module in loaded.modules():
    vars(module).setdefault("_non_persistent_buffers_set", set())
state = loaded.state_dict()

assert state["running_var"].tolist() == [1, 1, 1], state
