from torch.utils.data import IterDataPipe, graph_settings


class Records(IterDataPipe):
    def __iter__(self):
        return iter(range(9))


pipe = Records().sharding_filter()
graph_settings.apply_sharding(pipe, 3, 2)
third_share = list(pipe)

assert third_share == [2, 5, 8], third_share
