import torch


def halve(x):
    return x / 2


class Net(torch.nn.Module):
    @torch.compiler.disable(recursive=False)
    def forward(self, x):
        return halve(x)


assert torch.jit.script(Net())(torch.tensor(4.0)).item() == 2
