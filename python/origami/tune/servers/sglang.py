"""SGLang's file names, fallback rules and kernel constraints, as of release 1.0."""

import dataclasses
import importlib.metadata
import re
import shlex
from pathlib import Path

from ..layers import DenseLayer, Layer, MoeLayer
from ..model_config import Experts, partition
from .device_names import get_device_names
from .fused_moe_server import FusedMoeServer
from .server import ConfigFile, Deployment, Entry, make_entry

# The loader searches the directories of all Triton versions, so any version works.
DEFAULT_TRITON_VERSION = "3.6.0"


class Sglang(FusedMoeServer):
    name = "SGLang"
    block_shape_separator = ", "
    dense_config_directory = "kernels/ops/gemm/configs/"

    def get_device_names(self, deployment: Deployment) -> list[str]:
        return get_device_names(self.gpu, deployment.device_names, is_vllm=False)

    def list_moe_files(self, deployment: Deployment, experts: Experts) -> list[ConfigFile]:
        if deployment.quantization.scheme == "fp8_w8a16":
            raise ValueError("SGLang has no tuned-config files for fp8_w8a16")
        layer = self.make_moe_layer(deployment, experts, partition("--tp", deployment.tp, deployment.ep, "--ep"))
        layers = {"experts": layer}
        if deployment.model.has_fusable_shared_expert:  # Whether it is fused depends on the server's options.
            layers["experts with the shared expert"] = dataclasses.replace(
                layer,
                experts=layer.experts + 1,
                global_experts=experts.expert_count + deployment.ep,
                top_k=layer.top_k + 1,
            )
        files = []
        for description, layer in layers.items():
            down_layer = dataclasses.replace(layer, is_down_only=True)
            files.append(ConfigFile(description, layer, self._list_paths(deployment, layer)))
            files.append(ConfigFile(f"{description}, down", down_layer, self._list_paths(deployment, down_layer)))
        return files

    def _list_paths(self, deployment: Deployment, layer: MoeLayer) -> list[Path]:
        quantization = layer.quantization
        directory = Path("configs", "triton_" + _get_triton_version(deployment.triton_version).replace(".", "_"))
        n = layer.intermediate // 2 if quantization.weight_type == "i4" else layer.intermediate
        label = quantization.scheme or ("float32" if quantization.base_type == "f32" else None)
        suffix = (f",dtype={label}" if label else "") + self.format_block_shape(layer)
        suffix += ",per_channel_quant=True" if quantization.is_per_channel else ""
        suffix += "_down" if layer.is_down_only else ""
        names = self.get_device_names(deployment)
        return [directory / f"E={layer.experts},N={n},device_name={name}{suffix}.json" for name in names]

    def get_moe_instruction(self, output_directory: Path) -> str:
        directory = shlex.quote(str(output_directory))
        return f"  export SGLANG_MOE_CONFIG_DIR={directory}  # Replaces the packaged MoE files."

    def get_optional_keys(self, layer: Layer) -> set[str]:
        dense_keys = {"SPLIT_K", "SWAP_AB"} if self.gpu.isa.target == "sm_90" else set()
        return super().get_optional_keys(layer) | ({"USE_TMA"} if isinstance(layer, MoeLayer) else dense_keys)

    def get_effective_entry(self, layer: Layer, entry: Entry) -> Entry:
        if isinstance(layer, DenseLayer) and self.is_amd:
            return entry | {"BLOCK_SIZE_K": max(entry["BLOCK_SIZE_K"], layer.quantization.block_k)}
        return entry

    def get_fallback(self, layer: Layer, tokens: int) -> Entry:
        block_shape = layer.quantization.block_shape
        if isinstance(layer, DenseLayer):
            return make_entry(64, *(block_shape or ()), 32, 4, 3)
        is_small_batch = tokens <= layer.experts
        if layer.quantization.scheme != "fp8_w8a8":
            return make_entry(16, 32, 64, 1) if is_small_batch else make_entry(64, 64, 32, 8)
        if block_shape:
            return make_entry(64, *block_shape, 32, 4, 2 if self.is_amd else 3)
        if not self.is_amd and self.gpu.lds_capacity < 128 * 1024:
            return make_entry(32, 64, 256, 1, 4, 4) if is_small_batch else make_entry(64, 128, 256, 64, 4, 2)
        stages = 2 if self.is_amd else 4
        return make_entry(64, 128, 128, 1, 4, stages) if is_small_batch else make_entry(128, 256, 128, 32, 8, stages)


def _get_triton_version(requested_version: str | None) -> str:
    installed_versions = (distribution.version for distribution in importlib.metadata.distributions(name="triton"))
    version = requested_version or next(installed_versions, DEFAULT_TRITON_VERSION)
    release = re.match(r"\d+\.\d+\.\d+", version)
    if release is None:
        raise ValueError(f"--triton-version is {version!r}, expected three numbers such as {DEFAULT_TRITON_VERSION}")
    return release[0]
