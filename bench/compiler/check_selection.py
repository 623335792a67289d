"""Compiles the kernels that Origami selects for seeded LLM-shaped problems. Needs no GPU.

It selects with `origami select --row-major` and with Python's `candidates`, in BF16 and, where the GPU has it, in
block-scaled FP8. It fails if Triton refuses a selected kernel, or if one exceeds LDS or spills.
"""

import argparse
import csv
import io
import math
import random
import subprocess
import sys

import origami
from origami.measure.kernels.gemm import GemmKernel, describe_gemm
from origami.measure.kernels.gemm_model import apply_config, make_problem
from origami.measure.kernels.offline import compile_kernel, get_resource_usage, get_target

Size = tuple[int, int, int]

TARGETS = ("gfx942", "gfx950", "gfx1100", "gfx1201", "sm_90")
HIDDEN_SIZES = (2048, 2880, 3584, 4096, 5120, 7168, 8192)
LAYER_WIDTHS = (512, 1536, 2048, 4096, 6144, 11008, 14336, 18432, 28672, 57344, 128256)
MAX_TOKENS = 16384


def draw_sizes(count: int, seed: int) -> list[Size]:
    """(tokens, output features, input features) of projections into and out of the hidden state."""
    rng = random.Random(seed)
    sizes = []
    for _ in range(count):
        n, k = rng.sample([rng.choice(HIDDEN_SIZES), rng.choice(LAYER_WIDTHS)], 2)
        sizes.append((round(math.exp(rng.uniform(0, math.log(MAX_TOKENS)))), n, k))
    return sizes


def list_templates(gpu: origami.hardware_t) -> list[GemmKernel]:
    """Kernels that give only the types."""
    bf16 = GemmKernel("bf16", 0, 0, 0, 0, 0)
    return [bf16, bf16._replace(dtype="f8", scale_block=128)] if gpu.peak_tflops("f8") > 0 else [bf16]


def select_in_python(template: GemmKernel, gpu: origami.hardware_t, sizes: list[Size]) -> set[GemmKernel]:
    configs = origami.candidates(make_problem(template), gpu)
    results = (origami.select_config(make_problem(template, size), gpu, configs) for size in sizes)
    return {apply_config(template, result.config) for result in results}


def select_with_command(command: str, template: GemmKernel, target: str, sizes: list[Size]) -> set[GemmKernel]:
    rows = (f"{m},{n},{k},{template.dtype},{template.scale_block}\n" for m, n, k in sizes)
    arguments = [command, "select", "--gpu", target, "--row-major", "-"]
    output = subprocess.check_output(arguments, input="m,n,k,a_type,mx_block\n" + "".join(rows), text=True)
    columns = {"block_m": "mt_m", "block_n": "mt_n", "block_k": "mt_k", "instruction_size": "mi_n"}
    columns |= {"waves": "waves", "stages": "stages"}
    return {
        template._replace(**{field: int(row[column]) for field, column in columns.items()})  # type: ignore[arg-type]
        for row in csv.DictReader(io.StringIO(output))
    }


def find_fault(kernel: GemmKernel, target: str) -> str | None:
    """Compiling raises if Triton refuses the kernel, or if block_k does not divide the scale block."""
    usage = get_resource_usage(compile_kernel(describe_gemm(kernel, get_target(target))))
    lds_capacity = origami.find_gpu(target).lds_capacity
    if usage.lds_bytes > lds_capacity:
        return f"lds_bytes {usage.lds_bytes} exceeds lds_capacity {lds_capacity}"
    return f"{usage.spilled_registers} registers are spilled" if usage.spilled_registers else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", default="origami", help="the path of the command")
    parser.add_argument("--problems", type=int, default=200)
    parser.add_argument("--targets", nargs="+", default=TARGETS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sizes = draw_sizes(options.problems, options.seed)
    print("| Target | Type | Distinct kernels | Faults |\n| --- | --- | --- | --- |")
    fault_count = 0
    for target in options.targets:
        gpu = origami.find_gpu(target)
        for template in list_templates(gpu):
            kernels = select_in_python(template, gpu, sizes)
            kernels |= select_with_command(options.command, template, target, sizes)
            faults = {kernel: fault for kernel in kernels if (fault := find_fault(kernel, target))}
            for kernel, fault in faults.items():
                print(f"{target}: {kernel}: {fault}", file=sys.stderr)
            print(f"| {target} | {template.dtype} | {len(kernels)} | {len(faults)} |", flush=True)
            fault_count += len(faults)
    return 1 if fault_count else 0


if __name__ == "__main__":
    sys.exit(main())
