import torch


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.drop = torch.nn.Dropout(0.1)

    def forward(self, x):
        hidden = self.drop(x + 1)
        hidden[0] = 0
        return hidden


torch.export.export(Net().eval(), (torch.rand(3, 4),))
