import pickle

# A reference to the class that releases 1.6 to 1.8 stored for MultiheadAttention.out_proj.
pickle.loads(b"ctorch.nn.modules.linear\n_LinearWithBias\n.")
