"""What each server's loader and kernels require of a tuned-config file."""

from .aiter import Aiter
from .server import Server as Server
from .sglang import Sglang
from .vllm import Vllm

SERVERS: dict[str, type[Server]] = {"vllm": Vllm, "sglang": Sglang, "aiter": Aiter}
