"""What vLLM and SGLang share: files keyed by token count, for the fused MoE kernel and the block-FP8 GEMM."""

import abc
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import origami

from ..layers import DenseLayer, Layer, MoeLayer
from ..model_config import Experts, partition
from .server import ConfigFile, Deployment, Entry, Server, format_package_directory, list_dense_layers

# On an H200, vLLM's MoE kernel is up to 4% faster with this GROUP_SIZE_M than with 1, and at most 1.5% slower.
NVIDIA_GROUP_SIZE = 16


class FusedMoeServer(Server):
    # The loader takes the nearest key. These are the tuning scripts' keys, and one for long prefill batches.
    token_counts = (1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 128, 256, 512, 1024, 1536, 2048, 3072, 4096, 8192)
    block_shape_separator: ClassVar[str]
    dense_config_directory: ClassVar[str]  # Relative to the server's package.

    @abc.abstractmethod
    def list_moe_files(self, deployment: Deployment, experts: Experts) -> list[ConfigFile]: ...

    @abc.abstractmethod
    def get_device_names(self, deployment: Deployment) -> list[str]: ...

    @abc.abstractmethod
    def get_moe_instruction(self, output_directory: Path) -> str: ...

    def list_files(self, deployment: Deployment) -> list[ConfigFile]:
        quantization, experts = deployment.quantization, deployment.model.experts
        if quantization.scheme == "mxfp4":
            raise ValueError(
                f"{self.name} runs MXFP4 weights with kernels that load no tuned-config file; "
                "for a dequantized checkpoint pass --type bf16"
            )
        files = self.list_moe_files(deployment, experts) if experts else []
        for layer, description in list_dense_layers(deployment).items():
            if layer.quantization.scheme == "fp8_w8a8" and layer.quantization.block_shape:
                suffix = f",dtype=fp8_w8a8{self.format_block_shape(layer)}.json"
                names = (f"N={layer.n},K={layer.k},device_name={name}" for name in self.get_device_names(deployment))
                files.append(ConfigFile(description, layer, [Path(name + suffix) for name in names]))
        return files

    def make_moe_layer(self, deployment: Deployment, experts: Experts, moe_tp: int) -> MoeLayer:
        """`moe_tp` ranks share each expert."""
        quantization = deployment.quantization
        local_count = partition("the expert count", experts.expert_count, deployment.ep, "--ep")
        intermediate = partition("the expert intermediate size", experts.intermediate, moe_tp)
        if moe_tp > 1 and any(intermediate % size for size in quantization.block_shape or ()):
            raise ValueError(
                f"the expert intermediate size of one rank, {intermediate}, is not a multiple of the scale block "
                f"{list(quantization.block_shape or ())}, so {self.name} rejects it; lower --tp or raise --ep"
            )
        quantization = quantization.fit_group(experts.hidden, intermediate)
        return MoeLayer(local_count, experts.expert_count, experts.top_k, experts.hidden, intermediate, quantization)

    def format_block_shape(self, layer: Layer) -> str:
        block_shape = layer.quantization.block_shape
        return f",block_shape=[{self.block_shape_separator.join(map(str, block_shape))}]" if block_shape else ""

    def get_search_space(self, layer: Layer) -> dict[str, Any]:
        if isinstance(layer, MoeLayer) and not self.is_amd:
            return {"base": origami.config_t(workgroup_mapping=NVIDIA_GROUP_SIZE)}
        return super().get_search_space(layer)

    def format_key(self, tokens: int) -> str:
        return str(tokens)

    def parse_key(self, key: str, layer: Layer) -> int | None:
        try:
            return max(int(key), 1)
        except ValueError:
            raise ValueError(f"the key is not a token count, so {self.name}'s loader raises an exception") from None

    def find_violation(self, layer: Layer, tokens: int, entry: Entry) -> str | None:
        tile_k = entry["BLOCK_SIZE_K"]
        if isinstance(layer, MoeLayer) and layer.quantization.group_size:
            # The grouped weight-only kernel loads weights without a mask along k.
            for k in layer.hidden, layer.intermediate:
                if k % tile_k:
                    return f"BLOCK_SIZE_K {tile_k} does not divide k {k}, so the kernel reads out of bounds"
        return super().find_violation(layer, tokens, entry)

    def get_instructions(self, files: Sequence[ConfigFile], output_directory: Path) -> list[str]:
        lines = []
        if any(isinstance(file.layer, MoeLayer) for file in files):
            lines += ["To load the MoE files, start the server with:", self.get_moe_instruction(output_directory)]
        if any(isinstance(file.layer, DenseLayer) for file in files):
            package = format_package_directory(self.name.lower())
            lines += [
                f"{self.name} loads GEMM files only from its own package:",
                f'  cp -i {shlex.quote(str(output_directory))}/N=*.json "{package}/{self.dense_config_directory}"',
            ]
        return lines
