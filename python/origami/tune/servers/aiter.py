"""The file names, default entries and kernel constraints of AITER's Triton GEMMs."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import origami

from ..layers import DenseLayer, Layer
from ..quantization import Quantization
from .server import ConfigFile, Deployment, Entry, Server, format_package_directory, list_dense_layers, make_entry

M_BOUNDS = (1, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192)
ANY_TOKENS = 2 * M_BOUNDS[-1]  # The token count that represents the key "any".
SPLIT_ALIGNMENT = 128
FAMILIES = {
    "GEMM-A16W16": Quantization(),
    "GEMM-A8W8": Quantization(scheme="fp8_w8a8"),
    "GEMM-A8W8_BLOCKSCALE": Quantization(scheme="fp8_w8a8", block_shape=(128, 128)),
}


class Aiter(Server):
    name = "AITER"
    token_counts = (*M_BOUNDS, ANY_TOKENS)

    def __init__(self, gpu: origami.hardware_t) -> None:
        super().__init__(gpu)
        if not self.is_amd:
            raise ValueError(f"AITER runs on AMD GPUs only, but --gpu is {gpu.name}")

    def list_files(self, deployment: Deployment) -> list[ConfigFile]:
        layers = list_dense_layers(deployment)
        return [ConfigFile(names, layer, [self._get_path(deployment, layer)]) for layer, names in layers.items()]

    def _get_path(self, deployment: Deployment, layer: DenseLayer) -> Path:
        """As in the loader, a family's own directory takes precedence if it has a DEFAULT.json."""
        family, target = _get_family(layer.quantization), self.gpu.isa.target
        name = f"{family}-N={layer.n}-K={layer.k}.json"
        directory = Path(target, "triton", "gemm", family.lower().replace("-", "_"))
        has_own_directory = (deployment.output_directory / directory / "DEFAULT.json").exists()
        return directory / name if has_own_directory else Path("gemm", f"{target}-{name}")

    def get_instructions(self, files: Sequence[ConfigFile], output_directory: Path) -> list[str]:
        if output_directory.match("aiter/ops/triton/configs"):
            return ["Restart the server to load the files."]
        destination = f'"{format_package_directory("aiter")}/ops/triton/configs/"'
        return [
            "AITER loads files only from its own package, whose layout depends on its version. Run this command again "
            "in the server's environment with:",
            f"  -o {destination}",
            "If the package keeps its default files in gemm/, a copy is enough:",
            f"  cp -ri {shlex.quote(str(output_directory))}/gemm {destination}",
        ]

    def format_key(self, tokens: int) -> str:
        if tokens not in self.token_counts:
            raise ValueError(f"--tokens has {tokens}, but AITER's keys are {', '.join(map(str, self.token_counts))}")
        return "any" if tokens == ANY_TOKENS else f"M_LEQ_{tokens}"

    def parse_key(self, key: str, layer: Layer) -> int | None:
        bound = re.fullmatch(r"M_[LG]EQ_(\d+)", key)
        if key != "any" and not (bound and int(bound[1]) in M_BOUNDS):
            raise ValueError(f"AITER ignores this key: it must be any, or M_LEQ_ or M_GEQ_ with one of {M_BOUNDS}")
        return int(bound[1]) if bound else ANY_TOKENS

    def get_search_space(self, layer: Layer) -> dict[str, Any]:
        k = layer.k if isinstance(layer, DenseLayer) else 0
        return {"split_k": (1, *(count for count in (2, 4, 7, 8, 14, 16) if k % (count * SPLIT_ALIGNMENT) == 0))}

    def get_optional_keys(self, layer: Layer) -> set[str]:
        return super().get_optional_keys(layer) | {"NUM_KSPLIT", "cache_modifier"}

    def format_entry(self, layer: Layer, config: origami.config_t) -> Entry:
        return super().format_entry(layer, config) | {"cache_modifier": None, "NUM_KSPLIT": max(config.split_k, 1)}

    def find_violation(self, layer: Layer, tokens: int, entry: Entry) -> str | None:
        block_k, tile_k = layer.quantization.block_k, entry["BLOCK_SIZE_K"]
        if block_k and tile_k != block_k:
            return f"BLOCK_SIZE_K {tile_k} differs from the scale block {block_k}, which fails an assertion"
        if block_k and "NUM_KSPLIT" not in entry:
            return "NUM_KSPLIT is missing, which the block-scale kernel requires"
        split_count = entry.get("NUM_KSPLIT", 1)
        requires_even_splits = split_count > 1 and layer.quantization.scheme
        if requires_even_splits and isinstance(layer, DenseLayer) and layer.k % (split_count * tile_k):
            return f"NUM_KSPLIT {split_count} times BLOCK_SIZE_K {tile_k} does not divide k, so the splits overlap"
        return None

    def get_fallback(self, layer: Layer, tokens: int) -> Entry:
        """AITER's default for gfx942, which serves as the baseline on every target."""
        if layer.quantization.scheme:
            entry = make_entry(128, 128, 128, 1 if layer.quantization.block_shape else 4, 4, 2) | {"kpack": 2}
        elif tokens <= 64:
            entry = make_entry(64, 128, 128, 1, 4, 2)
        elif tokens <= 512:
            entry = make_entry(128, 128, 128, 1 if tokens <= 256 else 4, 8, 2)
        else:
            entry = make_entry(256, 256, 64, 1 if tokens <= 2048 else 4, 8, 2)
        return entry | {"waves_per_eu": 2, "matrix_instr_nonkdim": 16, "NUM_KSPLIT": 1}


def _get_family(quantization: Quantization) -> str:
    if quantization.scheme in ("fp8_w8a8", "int8_w8a8"):
        return "GEMM-A8W8_BLOCKSCALE" if quantization.block_shape else "GEMM-A8W8"
    if quantization.weight_type in ("bf16", "f16"):
        return "GEMM-A16W16"
    raise ValueError(f"the type is {quantization.weight_type}, but AITER files need --type bf16, f16, f8 or i8")
