// A lower bound on the latency of a layer, with which a prepared selector skips most kernels.
#pragma once

#include <span>

#include "origami/ops/grouped_gemm/moe_work.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// The terms of predict_latency that decide a layer's time, with no count rounded up and each weight read once.
/// Calling predict_latency on a least launch_work_t would cost more than half of the full evaluation.
template <class Number>
ORIGAMI_INLINE Number compute_moe_lower_bound_ns(const gemm_rates_t<Number>& rates, const gemm_kernel_t<Number>& kernel,
                                                 std::span<const moe_stage_shape_t<Number>> stages,
                                                 const Number& row_tiles) {
  const basic_constants_t<Number>& constants = rates.constants;
  const workgroup_cost_t<Number>& cost = kernel.cost;
  const Number workgroups_per_column = round_tile_count(row_tiles) * kernel.split / (kernel.tile_m * rates.cus);
  const Number rounds_per_column = workgroups_per_column / cost.resources.occupancy;
  const Number steps_per_element = 1.F / (kernel.tile_k * kernel.split);
  const Number busy_ns = max(cost.compute_ns, cost.load_ns);
  const Number serial_ns = max(cost.serial_ns, cost.buffer_ns + cost.miss_ns);
  const Number wait_ns = cost.prologue_epilogue_ns +
                         constants.lockstep_fill_steps * cost.load_ns * min(rates.cu_share, cost.resources.occupancy);
  const Number exposed_ns = constants.exposed_share * wait_ns;
  const Number fixed_ns = constants.launch_ns + constants.setup_ns + exposed_ns;
  Number total_ns = 0.F;
  for (const moe_stage_shape_t<Number>& stage : stages) {
    const Number steps = stage.k * steps_per_element;
    const Number rounds = max(stage.n * rounds_per_column, 1.F);
    const Number cu_ns = steps * smooth_max(max(stage.n * workgroups_per_column, rates.cu_share) * busy_ns,
                                            rounds * serial_ns, constants.serial_interference) +
                         (rounds * wait_ns - exposed_ns);
    const Number dram_ns = stage.weight_dram_ns * kernel.a_run_cost + stage.other_dram_ns;
    const Number off_chip_ns = smooth_max(dram_ns, steps * rounds * cost.latency_ns, constants.queue_interference);
    total_ns = total_ns + (fixed_ns + smooth_max(cu_ns, off_chip_ns, constants.memory_interference));
  }
  return total_ns;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
