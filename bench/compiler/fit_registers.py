"""Fits the register weights of include/origami/ops/gemm/register_weights.hpp to Triton's reports, and prints them."""

import argparse
import io
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from records import FITTED_PATH, Record, read_records
from scipy.optimize import least_squares, minimize

BACKENDS = ("cdna", "direct_to_lds", "rdna3", "rdna4", "mma_sync", "async_mma")
# `candidates` omits their kernels whose loads take over a quarter of the registers.
STAGING_BACKENDS = ("cdna", "rdna3", "rdna4")
PIPELINED_LOAD_INDEX = 3
# In the order of register_weights_t. The fit is drawn towards these where the records say little.
PRIOR_WEIGHTS = np.array([20, 1, 0, 0.7, 0.7, 1.5, 0.1, 0, 0.3, 1, 0.5, 0])
PRIOR_STRENGTHS = np.array([0.01, *[0.5] * 11])
# Of the logistic loss, as a share of the register limit.
SPILL_BOUNDARY_WIDTH = 0.03
MAX_SAFE_SHARE = 0.96


def compute_factors(records: Sequence[Record]) -> Any:
    """One row of live_values.cpp's output for each record."""
    fields = "scale_block is_aligned a_is_k_major b_is_k_major block_m block_n block_k waves stages waves_per_eu"
    lines = "".join(
        " ".join([target, kernel.dtype, *(str(getattr(kernel, name)) for name in fields.split())])
        + f" {kernel.instruction_size}\n"
        for target, _, kernel, _ in records
    )
    source = Path(__file__).resolve().with_name("live_values.cpp")
    with tempfile.TemporaryDirectory() as directory:
        program = Path(directory, "live_values")
        compiler = os.environ.get("CXX", "c++")
        subprocess.run([compiler, "-std=c++23", f"-I{source.parents[2]}/include", source, "-o", program], check=True)
        return np.loadtxt(io.StringIO(subprocess.check_output([program], input=lines, text=True)))


def fit_allocated(factors: Any, limits: Any, registers: Any) -> Any:
    def compute_residuals(weights: Any) -> Any:
        errors = np.log(np.minimum(factors @ weights, limits) / registers)
        return np.concatenate([errors, 0.01 * (weights - PRIOR_WEIGHTS)[1:]])

    return least_squares(compute_residuals, PRIOR_WEIGHTS, bounds=(0, np.inf), loss="soft_l1", f_scale=0.05).x


def fit_required(factors: Any, limits: Any, spills: Any) -> Any:
    """Classifies kernels by whether they spill, and for those that do, also fits the count."""
    has_spill = spills > 0

    def compute_loss(weights: Any) -> float:
        required = factors @ weights
        margins = np.where(has_spill, 1, -1) * (required / limits - 1) / SPILL_BOUNDARY_WIDTH
        count_errors = np.hypot(np.log(required / (limits + spills)), 0.05)[has_spill]
        prior = PRIOR_STRENGTHS @ (weights - PRIOR_WEIGHTS) ** 2
        return float(np.logaddexp(0, -margins).sum() + 3 * count_errors.sum() + prior)

    return minimize(compute_loss, PRIOR_WEIGHTS, bounds=[(0, None)] * len(PRIOR_WEIGHTS)).x


def format_weights(weights: Any) -> str:
    return "{" + ", ".join(f"{weight:.2f}F" for weight in weights) + "}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", nargs="?", type=Path, default=FITTED_PATH)
    records = read_records(parser.parse_args().records)
    table = compute_factors(records)
    backends, limits, always_spills, factors = table[:, 0], table[:, 1], table[:, 2] > 0, table[:, 3:]
    spills = np.array([record.usage.spilled_registers for record in records])
    registers = np.array([record.usage.registers for record in records])
    # ptxas may spill a few registers to reach an occupancy, or give up and spill most: neither shows the demand.
    is_informative = (spills == 0) | (registers >= limits)
    is_generated = np.array(
        [kernel.is_aligned and kernel.stages > 1 and kernel.kpack == 1 for _, _, kernel, _ in records], bool
    )
    for index, name in enumerate(BACKENDS):
        rows = (backends == index) & is_informative
        allocated = fit_allocated(factors[rows], limits[rows], registers[rows])
        rows &= ~always_spills
        required = fit_required(factors[rows], limits[rows], spills[rows]).round(2)
        rows &= (spills > 0) & is_generated
        if name in STAGING_BACKENDS:
            rows &= factors[:, PIPELINED_LOAD_INDEX] <= limits / 4
        safe_share = np.floor(100 * (factors[rows] @ required / limits[rows]).min(initial=1) - 0.5) / 100
        safe_share = min(safe_share, MAX_SAFE_SHARE)
        print(f"// {name}\n{{{format_weights(allocated)}, {format_weights(required)}, {safe_share:.2f}F}},")


if __name__ == "__main__":
    main()
