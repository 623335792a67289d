"""Predicts the time of a GEMM, mixture-of-experts or attention kernel on a GPU, and selects its tile and launch."""

from . import gpus as gpus
from ._triton import read_triton_config as read_triton_config
from .autotune import top_configs as top_configs
from .origami import *  # noqa: F403
from .origami import _version
from .selector import OrigamiAttentionSelector as OrigamiAttentionSelector
from .selector import OrigamiMatmulSelector as OrigamiMatmulSelector

__version__: str = _version
