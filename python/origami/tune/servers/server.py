"""The interface of a server, and the entry format that all servers share."""

import abc
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import origami

from ..layers import DenseLayer, Layer
from ..model_config import ModelConfig
from ..quantization import Quantization

Entry = dict[str, Any]
TILE_KEYS = ("BLOCK_SIZE_M", "BLOCK_SIZE_N", "BLOCK_SIZE_K")
REQUIRED_KEYS = (*TILE_KEYS, "GROUP_SIZE_M")
LAUNCH_KEYS = (*REQUIRED_KEYS, "num_warps", "num_stages")
AMD_KEYS = ("waves_per_eu", "matrix_instr_nonkdim", "kpack")


@dataclass(frozen=True)
class Deployment:
    """What `generate` is asked to configure."""

    model: ModelConfig
    quantization: Quantization
    tp: int
    ep: int
    output_directory: Path
    device_names: Sequence[str] = ()
    triton_version: str | None = None


class ConfigFile(NamedTuple):
    """`paths` are relative to the output directory and get the same content."""

    description: str
    layer: Layer
    paths: Sequence[Path]


class Server(abc.ABC):
    name: ClassVar[str]
    token_counts: ClassVar[Sequence[int]]

    def __init__(self, gpu: origami.hardware_t) -> None:
        self.gpu = gpu
        self.is_amd = gpu.isa.target.startswith("gfx")

    @abc.abstractmethod
    def list_files(self, deployment: Deployment) -> list[ConfigFile]:
        """Every file that the server looks up for the deployment."""

    @abc.abstractmethod
    def get_fallback(self, layer: Layer, tokens: int) -> Entry:
        """The entry that the server uses without a file."""

    @abc.abstractmethod
    def get_instructions(self, files: Sequence[ConfigFile], output_directory: Path) -> list[str]:
        """Lines that tell the user how to make the server load `files`."""

    @abc.abstractmethod
    def format_key(self, tokens: int) -> str:
        """The top-level JSON key of the entry for `tokens`."""

    @abc.abstractmethod
    def parse_key(self, key: str, layer: Layer) -> int | None:
        """The token count of a top-level key, or None for metadata. Raises ValueError if the loader cannot use it."""

    def get_search_space(self, layer: Layer) -> dict[str, Any]:
        """Keyword arguments of `origami.candidates`."""
        return {"split_k": (1,)} if isinstance(layer, DenseLayer) else {}

    def get_optional_keys(self, layer: Layer) -> set[str]:
        """The keys besides REQUIRED_KEYS that the kernel launch accepts."""
        return {"num_warps", "num_stages", "num_ctas", *(AMD_KEYS if self.is_amd else ())}

    def ignores_entry(self, layer: Layer, entry: Any) -> bool:
        return False

    def get_effective_entry(self, layer: Layer, entry: Entry) -> Entry:
        """`entry` after the adjustments that the server makes before the launch."""
        return entry

    def find_violation(self, layer: Layer, tokens: int, entry: Entry) -> str | None:
        """Why the server's kernel fails or computes a wrong product with `entry`, apart from the GPU's limits."""
        block_k, tile_k = layer.quantization.block_k, entry["BLOCK_SIZE_K"]
        if block_k % tile_k:
            return f"BLOCK_SIZE_K {tile_k} does not divide the scale block {block_k}, so the product is wrong"
        return None

    def format_entry(self, layer: Layer, config: origami.config_t) -> Entry:
        tile = config.mt
        entry = make_entry(tile.m, tile.n, tile.k, max(config.workgroup_mapping, 1), config.waves, config.stages)
        if self.is_amd:
            entry.update(zip(AMD_KEYS, (config.waves_per_eu, config.mi.n, max(config.kpack, 1)), strict=True))
        return entry

    def read_entry(self, entry: Mapping[str, Any]) -> origami.config_t:
        """Applies Triton's defaults for the options that `entry` omits."""
        return origami.read_triton_config({"num_warps": 4, "num_stages": 2 if self.is_amd else 3, **entry})


def make_entry(*values: int) -> Entry:
    """`values` are those of the first LAUNCH_KEYS."""
    return dict(zip(LAUNCH_KEYS, values, strict=False))


def format_tile(entry: Entry) -> str:
    return "x".join(str(entry[key]) for key in TILE_KEYS)


def list_dense_layers(deployment: Deployment) -> dict[DenseLayer, str]:
    """The distinct dense layers of one rank, each with the names of its weights."""
    names: dict[DenseLayer, list[str]] = {}
    for linear in deployment.model.list_linears(deployment.tp):
        layer = DenseLayer(linear.n, linear.k, linear.get_quantization(deployment.quantization))
        names.setdefault(layer, []).append(linear.name)
    return {layer: ", ".join(layer_names) for layer, layer_names in names.items()}


def format_package_directory(package: str) -> str:
    """A shell expansion that gives the directory of an installed package without importing it."""
    return f"$(python -c 'import importlib.util as u; print(*u.find_spec(\"{package}\").submodule_search_locations)')"
