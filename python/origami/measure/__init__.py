"""Times Triton kernels on a GPU, for calibration and tuning. Only the modules that launch kernels import PyTorch."""
