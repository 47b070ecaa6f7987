from torch.utils.data import IterDataPipe, graph_settings


class Records(IterDataPipe):
    shards, shard = 1, 0

    def is_shardable(self):
        return True

    def apply_sharding(self, shards, shard):
        self.shards, self.shard = shards, shard

    def __iter__(self):
        return (i for i in range(9) if i % self.shards == self.shard)


pipe = Records()
graph_settings.apply_sharding(pipe, 3, 2)
third_share = list(pipe)

assert third_share == [2, 5, 8], third_share
