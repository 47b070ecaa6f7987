import torch


def interrupted_backend(graph, example_inputs):
    raise KeyboardInterrupt  # What Ctrl-C does in the middle of a slow compilation.


step = torch.compile(lambda x: x * 3, backend=interrupted_backend)
stopped_cleanly = False
try:
    step(torch.ones(2))
except KeyboardInterrupt:
    stopped_cleanly = True
except UnboundLocalError as error:
    if not isinstance(error.__context__, KeyboardInterrupt):
        raise
    stopped_cleanly = True

assert stopped_cleanly, "the interrupt was lost"
