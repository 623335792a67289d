"""vLLM's file names, fallback rules and kernel constraints, as of release 0.36."""

import shlex
from pathlib import Path
from typing import Any

import origami

from ..layers import DenseLayer, Layer, MoeLayer, is_down_projection
from ..model_config import Experts
from .device_names import get_device_names
from .fused_moe_server import FusedMoeServer
from .server import ConfigFile, Deployment, Entry, make_entry


class Vllm(FusedMoeServer):
    name = "vLLM"
    block_shape_separator = ","
    dense_config_directory = "model_executor/layers/quantization/utils/configs/"

    def get_device_names(self, deployment: Deployment) -> list[str]:
        return get_device_names(self.gpu, deployment.device_names, is_vllm=True)

    def list_moe_files(self, deployment: Deployment, experts: Experts) -> list[ConfigFile]:
        if deployment.ep > 1 and deployment.ep % deployment.tp:
            raise ValueError(
                f"--ep {deployment.ep} is not a multiple of --tp {deployment.tp}: "
                "vLLM's expert parallelism spans all tensor-parallel and data-parallel ranks"
            )
        layer = self.make_moe_layer(deployment, experts, deployment.tp if deployment.ep == 1 else 1)
        quantization = layer.quantization
        # vLLM has no label for int8_w8a8, and looks up the name of the unquantized type.
        label = None if quantization.scheme == "int8_w8a8" else quantization.scheme
        label = label or ("float32" if quantization.base_type == "f32" else None)
        suffix = (f",dtype={label}" if label else "") + self.format_block_shape(layer)
        names = {"NVIDIA_H200" if "H200" in name.split("_") else name for name in self.get_device_names(deployment)}
        paths = [Path(f"E={layer.experts},N={layer.intermediate},device_name={name}{suffix}.json") for name in names]
        return [ConfigFile("experts", layer, sorted(paths))]

    def get_moe_instruction(self, output_directory: Path) -> str:
        return f"  export VLLM_TUNED_CONFIG_FOLDER={shlex.quote(str(output_directory))}"

    def parse_key(self, key: str, layer: Layer) -> int | None:
        return None if key == "triton_version" and isinstance(layer, MoeLayer) else super().parse_key(key, layer)

    def get_optional_keys(self, layer: Layer) -> set[str]:
        return super().get_optional_keys(layer) | ({"SPLIT_K", "USE_TMA"} if isinstance(layer, MoeLayer) else set())

    def ignores_entry(self, layer: Layer, entry: Any) -> bool:
        """An entry of a `_down` file applies only if it enables TMA."""
        return is_down_projection(layer) and isinstance(entry, dict) and not entry.get("USE_TMA")

    def get_effective_entry(self, layer: Layer, entry: Entry) -> Entry:
        if isinstance(layer, DenseLayer):  # With a single scale block, the rest of a deeper tile is masked.
            block_k = layer.quantization.block_k
            return entry | {"BLOCK_SIZE_K": min(entry["BLOCK_SIZE_K"], block_k)} if layer.k <= block_k else entry
        tile_k = min((entry["BLOCK_SIZE_K"], *(layer.quantization.block_shape or ())))
        return entry | {"BLOCK_SIZE_K": tile_k, "SPLIT_K": 1}

    def format_entry(self, layer: Layer, config: origami.config_t) -> Entry:
        # The grouped weight-only kernel requires SPLIT_K, which the launcher sets only for the other kernel.
        return super().format_entry(layer, config) | ({"SPLIT_K": 1} if layer.quantization.group_size else {})

    def find_violation(self, layer: Layer, tokens: int, entry: Entry) -> str | None:
        group_size = layer.quantization.group_size
        # This applies at any token count, since the loader may pick the entry for a smaller batch.
        if self._has_cuda_kernel(layer) and entry["BLOCK_SIZE_K"] / group_size not in (1, 2, 4, 8):
            return f"BLOCK_SIZE_K {entry['BLOCK_SIZE_K']} is not 1, 2, 4 or 8 times the weight group {group_size}"
        if self._uses_cuda_kernel(layer, tokens // 2) and entry["BLOCK_SIZE_M"] > 64:
            return f"BLOCK_SIZE_M {entry['BLOCK_SIZE_M']} exceeds 64, the limit of vLLM's 4-bit CUDA kernel"
        return super().find_violation(layer, tokens, entry)

    def get_fallback(self, layer: Layer, tokens: int) -> Entry:
        quantization = layer.quantization
        if isinstance(layer, DenseLayer):
            return make_entry(64, *(quantization.block_shape or ()), 32, 4, 2)
        if quantization.scheme == "fp8_w8a8" and quantization.block_shape:
            block_n, block_k = quantization.block_shape
            is_decode = not self.is_amd and tokens <= 8 and block_n % 64 == 0
            stages = 2 if self.is_amd else 4 if is_decode and tokens <= 4 else 3
            group_m = 1 if tokens <= 16 else 32
            return make_entry(16 if tokens <= 64 else 64, 64 if is_decode else block_n, block_k, group_m, 4, stages)
        if quantization.group_size:
            tile_n, tile_k = (32, 64) if tokens == 1 else (64, 32)
            return make_entry(16 if tokens <= 20 else 32 if tokens <= 40 else 64, tile_n, tile_k, 1)
        return make_entry(
            16 if tokens <= 32 else 32 if tokens <= 96 else 64 if tokens <= 512 else 128,
            64 if tokens <= 64 else 128,
            128 if tokens <= 64 or quantization.scheme == "fp8_w8a8" else 64,
            16 if tokens // layer.experts > 128 else 1,
            4 if tokens <= 128 else 8,
            2 if self.is_amd else 4 if tokens <= 32 else 3,
        )

    def _has_cuda_kernel(self, layer: Layer) -> bool:
        """Whether small batches run a CUDA kernel, which takes its tile from the same entry."""
        quantization = layer.quantization
        return not self.is_amd and quantization.weight_type == "i4" and quantization.group_size in (32, 64, 128)

    def _uses_cuda_kernel(self, layer: Layer, tokens: int) -> bool:
        return (
            self._has_cuda_kernel(layer) and isinstance(layer, MoeLayer) and tokens * layer.top_k <= 6 * layer.experts
        )
