"""Prunes the configs of `@triton.autotune` to those that the model ranks first."""

from .pruner import top_configs as top_configs
