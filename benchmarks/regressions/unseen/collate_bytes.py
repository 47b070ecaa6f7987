from torch.utils.data import default_collate

got = default_collate([b"ab", b"cd"])
assert got == [b"ab", b"cd"], got
