"""Compiles a Triton kernel for a named target and reports its resource usage. Needs no GPU."""

import re
import subprocess
import tempfile
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import triton
from triton._C.libtriton import amd, ir, nvidia, passes
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.compiler import get_ptx_version_from_options
from triton.compiler import ASTSource

_ELEMENT_TYPES = {
    "f64": "fp64",
    "f32": "fp32",
    "xf32": "fp32",
    "f16": "fp16",
    "f8_ocp": "fp8e4nv",
    "f8_fnuz": "fp8e4b8",
}


class Compilation(NamedTuple):
    """The arguments of one compilation."""

    function: Any
    target: GPUTarget
    argument_types: Mapping[str, str]
    """Triton's type of each run-time parameter, in declaration order, such as {"a": "*bf16", "m": "i32"}."""
    constants: Mapping[str, Any]
    """The value of each tl.constexpr parameter. These follow the run-time parameters."""
    options: Mapping[str, Any]
    """Triton's options, such as num_warps and num_stages."""
    unaligned: Collection[str] = ()
    """The run-time parameters that are not known to be multiples of 16."""


class Allocation(NamedTuple):
    """What is known before LLVM runs."""

    lds_bytes: int
    wave_layout: tuple[int, ...]
    """Waves along the rows and the columns of the first matrix product; empty if it runs on the vector ALU."""
    instruction_shape: tuple[int, ...]
    """As Triton's layout states it; empty if it does not."""


class ResourceUsage(NamedTuple):
    lds_bytes: int
    registers: int
    """Vector registers of one lane, with AMD's accumulation registers."""
    spilled_registers: int
    """32-bit words of scratch memory of one lane."""


def get_target(name: str) -> GPUTarget:
    """`name` is a compiler target, such as "gfx942" or "sm_90"."""
    if name.startswith("sm_"):
        return GPUTarget("cuda", int(name.removeprefix("sm_")), 32)
    return GPUTarget("hip", name, 64 if name.startswith("gfx9") else 32)


def has_fnuz_f8(target: GPUTarget) -> bool:
    return target.arch in ("gfx940", "gfx941", "gfx942")


def get_pointer_type(dtype: str, target: GPUTarget) -> str:
    """`dtype` is Origami's name. "f8" is the target's native E4M3 encoding; "f8_ocp" and "f8_fnuz" name one."""
    if dtype == "f8":
        dtype = "f8_fnuz" if has_fnuz_f8(target) else "f8_ocp"
    return "*" + _ELEMENT_TYPES.get(dtype, dtype)


def compile_kernel(compilation: Compilation) -> Any:
    """Returns Triton's CompiledKernel, specialized as a launch on tensors under 2 GiB would specialize it."""
    function, target, argument_types, constants, options, unaligned = compilation
    attributes = {}
    for index, (name, type_name) in enumerate(argument_types.items()):
        if name not in unaligned:
            is_buffer = type_name.startswith("*") and target.backend == "hip"
            attributes[(index,)] = [["tt.divisibility", 16], *([["tt.pointer_range", 32]] if is_buffer else [])]
    signature = {**argument_types, **dict.fromkeys(constants, "constexpr")}
    return triton.compile(ASTSource(function, signature, constants, attributes), target, dict(options))


def get_resource_usage(kernel: Any) -> ResourceUsage:
    """Reads the usage of a result of `compile_kernel` from its assembly or binary."""
    if kernel.metadata.target.backend == "hip":
        report, pattern = kernel.asm["amdgcn"], r"(?s)\.private_segment_fixed_size: +(?P<scratch>\d+).*"
        pattern += r"\.vgpr_count: +(?P<registers>\d+)"
    else:
        with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
            file.write(kernel.asm["cubin"])
            file.flush()
            report = subprocess.check_output([triton.knobs.nvidia.cuobjdump.path, "-res-usage", file.name], text=True)
        pattern = r"REG:(?P<registers>\d+) STACK:(?P<scratch>\d+)"
    match = re.search(pattern, report)
    if match is None:
        raise RuntimeError(f"the compiler's report on kernel {kernel.name} has no register count")
    return ResourceUsage(int(kernel.metadata.shared), int(match["registers"]), int(match["scratch"]) // 4)


def get_allocation(compilation: Compilation) -> Allocation:
    """Stops once LDS is allocated, which takes a fraction of the time of `compile_kernel`."""
    with triton.knobs.runtime.scope():
        triton.knobs.runtime.add_stages_inspection_hook = _replace_llvm_stage
        try:
            compile_kernel(compilation)
        except _AllocationComplete as complete:
            return complete.allocation
    raise RuntimeError(f"Triton {triton.__version__} did not run add_stages_inspection_hook")


class _AllocationComplete(Exception):
    def __init__(self, allocation: Allocation) -> None:
        self.allocation = allocation


def _replace_llvm_stage(
    backend: Any = None, stages: Any = None, options: Any = None, _language: Any = None, capability: Any = None
) -> tuple[str, str]:
    """Triton also calls this without arguments, and adds the result to its cache key."""

    def allocate_lds(module: Any, _metadata: Any) -> None:
        layout = re.search(r"^#mma = .*", str(module), re.MULTILINE)
        manager = ir.pass_manager(module.context)
        passes.convert.add_scf_to_cf(manager)
        if backend.target.backend == "hip":
            amd.passes.ttgpuir.add_allocate_shared_memory(manager, options.arch)
        else:
            ptx_version = get_ptx_version_from_options(options, capability)
            nvidia.passes.ttgpuir.add_allocate_shared_memory_nv(manager, capability, ptx_version)
        manager.run(module, "allocate_lds")
        layout_text = layout[0] if layout else ""
        raise _AllocationComplete(
            Allocation(
                module.get_int_attr("ttg.shared"),
                _parse_wave_layout(layout_text),
                _parse_list("instrShape", layout_text),
            )
        )

    if backend is not None:
        stages["llir"] = allocate_lds
    return __name__, __name__


def _parse_list(name: str, layout: str) -> tuple[int, ...]:
    match = re.search(rf"{name} = \[([\d, ]+)\]", layout)
    return tuple(map(int, match[1].split(","))) if match else ()


def _parse_wave_layout(layout: str) -> tuple[int, ...]:
    """WMMA layouts give one basis vector for each bit of the wave index, in place of warpsPerCTA."""
    match = re.search(r"warp = \[((?:\[\d+, \d+\](?:, )?)*)\]", layout)
    if match is None:
        return _parse_list("warpsPerCTA", layout)
    bases = re.findall(r"\[(\d+), (\d+)\]", match[1])
    return tuple(2 ** sum(basis[axis] != "0" for basis in bases) for axis in (0, 1))
