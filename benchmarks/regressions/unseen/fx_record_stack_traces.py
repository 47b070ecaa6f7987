import torch
import torch.fx


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.act = torch.nn.ReLU()

    def forward(self, x):
        return self.act(x) + 1


tracer = torch.fx.Tracer()
tracer.record_stack_traces = True
(node,) = [node for node in tracer.trace(Net()).nodes if node.op == "call_module"]
last_frame = [line for line in node.stack_trace.splitlines() if "File " in line][-1]
assert __file__ in last_frame, "the trace ends in " + last_frame.split("site-packages/")[-1]
