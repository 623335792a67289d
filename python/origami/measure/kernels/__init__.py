"""The Triton kernels that Origami times, and their compilation without a GPU."""
