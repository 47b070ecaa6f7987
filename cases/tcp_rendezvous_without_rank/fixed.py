import socket

import torch.distributed as dist

with socket.socket() as probe:
    probe.bind(("127.0.0.1", 0))
    address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"

dist.init_process_group("gloo", init_method=address, world_size=1, rank=0)
size = dist.get_world_size()
dist.destroy_process_group()

assert size == 1, size
