"""For each operation, the launches that run a problem with a config, and their results as PyTorch computes them."""
