// The work of one stage of a mixture-of-experts layer: its workgroups, and the bytes at each level of memory.
#pragma once

#include "origami/model/work.hpp"
#include "origami/ops/gemm/cost.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

// The kernel is the GEMM's, in its column-major orientation: A is the weights, with tile_m = block_n, and B is the
// activations, with tile_n = block_m. Every field of the work rises with the rows, the active experts and the row
// tiles, so more tokens never lower the time.

/// What is independent of the kernel.
template <class Number>
struct moe_stage_shape_t {
  Number n;
  Number k;
  Number expert_bytes;           ///< The weights of one expert.
  Number row_bytes;              ///< One row of activations.
  Number activation_bytes;       ///< Of all rows.
  Number activation_dram_bytes;  ///< Less the rows that are still cached from a token's previous expert.
  Number output_bytes;           ///< Weighted by `scatter_cost`.
  Number partial_bytes;          ///< Of one part of a split.
  Number straddle_cost;          ///< Of the weights.
  Number weight_cost_bytes;      ///< expert_bytes, weighted by what straddling rows cost in DRAM.
  Number weight_dram_ns;         ///< To read the active experts once.
  Number other_dram_ns;          ///< The least for activations, outputs and DRAM's ramp.
};

/// What the stages of a layer have in common.
template <class Number>
struct moe_tiling_t {
  Number active_experts;
  Number row_tiles;
  Number repeated_tiles;  ///< Row tiles after the first of their expert.
  Number powered_tiles;   ///< Row tiles, with the padding weighted by the energy that it draws.
  Number smoothing;       ///< `routing_smoothing` if the row tiles are random, else 0.
};

/// A launch has whole tiles. The typical count decides its rounds: an expectation of 8.01 must not add a round.
template <class Number>
ORIGAMI_INLINE Number round_tile_count(const Number& expected) {
  return max(floor(expected + 0.5F), 1.F);
}

/// Reads only.
template <class Number>
struct moe_traffic_t {
  Number weight_requested_bytes;  ///< Of the L2.
  Number activation_requested_bytes;
  Number weight_missed_bytes;  ///< In the L2.
  Number activation_missed_bytes;
  Number expert_dram_reads;  ///< Of one expert's weights each.
  Number activation_dram_bytes;
};

/// Workgroups are dispatched down a group of group_m row tiles, column by column, and to the XCDs in turn.
template <class Number>
ORIGAMI_INLINE moe_traffic_t<Number> compute_moe_traffic(const gemm_rates_t<Number>& rates,
                                                         const gemm_kernel_t<Number>& kernel,
                                                         const moe_stage_shape_t<Number>& stage,
                                                         const moe_tiling_t<Number>& tiling,
                                                         const Number& column_tiles) {
  const Number& group = kernel.tile_group;
  const Number rounds_per_group = group * column_tiles / (rates.cus * kernel.cost.resources.occupancy);
  const Number evicted =
      compute_evicted_share(stage.expert_bytes + group * kernel.tile_n * stage.row_bytes, rates.l2_bytes);

  // The next group finds an expert's weights if they fit the L2, or if it runs in the same round and has not drifted.
  // Within a group, each XCD reads them for itself.
  const Number drift = rates.constants.drift_share;
  const Number reread_share = evicted * (drift + (1.F - drift) * min(rounds_per_group, 1.F));
  const Number xcds_per_column = min(group, rates.xcds);
  const Number rereads =
      min(tiling.repeated_tiles, tiling.active_experts * (xcds_per_column - 1.F) +
                                     tiling.repeated_tiles * reread_share * (xcds_per_column / group));
  const Number expert_reads = tiling.active_experts + rereads;

  // A row tile is read by each XCD that has one of its columns, and again in each further round of its group.
  const Number xcds_per_row = min(max(rates.xcds / group, 1.F), column_tiles);
  const Number activation_missed_bytes =
      stage.activation_dram_bytes * xcds_per_row + stage.activation_bytes * max(rounds_per_group - 1.F, 0.F) * evicted;
  return {
      .weight_requested_bytes = stage.expert_bytes * tiling.row_tiles,
      .activation_requested_bytes = stage.activation_bytes * column_tiles,  // Loads of padding are masked.
      .weight_missed_bytes = stage.expert_bytes * expert_reads,
      .activation_missed_bytes = activation_missed_bytes,
      .expert_dram_reads = rates.has_llc ? tiling.active_experts : expert_reads,
      .activation_dram_bytes = rates.has_llc ? stage.activation_dram_bytes : activation_missed_bytes,
  };
}

/// A last round that is nearly empty cannot keep DRAM busy: it takes as long as its workgroups do. Returns the idle
/// time, as the bytes that DRAM could have read in it. Only an expert's first row tile is counted, since it reads the
/// weights.
template <class Number>
ORIGAMI_INLINE Number compute_tail_idle_bytes(const gemm_rates_t<Number>& rates, const workgroup_cost_t<Number>& cost,
                                              const Number& workgroups, const Number& workgroup_bytes,
                                              const Number& steps) {
  const Number& occupancy = cost.resources.occupancy;
  const Number slots = rates.cus * occupancy;
  const Number earlier_rounds = max(ceil((workgroups - 0.5F) / slots) - 1.F, 0.F);
  // The CUs that finish first take the last workgroups, so these still share a CU's port to the L2.
  const Number step_ns =
      rates.constants.tail_serial_share * cost.serial_ns + rates.constants.tail_load_share * occupancy * cost.load_ns;
  const Number tail_bytes = (workgroups - earlier_rounds * slots) * workgroup_bytes;
  return min(earlier_rounds, 1.F) * max(steps * (step_ns / rates.dram_ns) - tail_bytes, 0.F);
}

template <class Number>
ORIGAMI_INLINE launch_work_t<Number> compute_moe_work(const gemm_rates_t<Number>& rates,
                                                      const gemm_kernel_t<Number>& kernel,
                                                      const moe_stage_shape_t<Number>& stage,
                                                      const moe_tiling_t<Number>& tiling) {
  const Number column_tiles = ceil(stage.n / kernel.tile_m);
  const Number steps = ceil(stage.k / (kernel.tile_k * kernel.split));
  const Number workgroups_per_row_tile = column_tiles * kernel.split;
  const moe_traffic_t<Number> traffic = compute_moe_traffic(rates, kernel, stage, tiling, column_tiles);

  launch_work_t<Number> work = distribute_workgroups(
      rates, kernel.cost.resources.occupancy, round_tile_count(tiling.row_tiles) * workgroups_per_row_tile, steps);
  // Over random routings, rounding up to whole workgroups adds half of one on average.
  const Number mean_cu_tiles = max(work.workgroups / rates.cus + 0.5F * rates.cu_share, rates.cu_share);
  work.cu_tiles = work.cu_tiles + tiling.smoothing * (mean_cu_tiles - work.cu_tiles);
  work.cu_iterations = work.cu_tiles * steps;
  work.total_iterations = tiling.powered_tiles * workgroups_per_row_tile * steps;
  work.extra_load_ns = kernel.cost.load_ns * stage.straddle_cost;
  // The workgroups of a CU fill their pipelines at the same time.
  work.extra_wait_ns =
      rates.constants.lockstep_fill_steps * kernel.cost.load_ns * min(work.cu_tiles, kernel.cost.resources.occupancy);
  work.stored_bytes = rates.d_bytes;
  work.l2_bytes = traffic.weight_requested_bytes * kernel.a_line_cost +
                  traffic.activation_requested_bytes * kernel.b_line_cost + stage.output_bytes;
  work.llc_bytes = traffic.weight_missed_bytes + traffic.activation_missed_bytes + stage.output_bytes;
  const Number expert_cost_bytes = stage.weight_cost_bytes * kernel.a_run_cost;
  // A row tile that waits for the weights that another has requested keeps no request of its own in flight.
  const Number expert_reads = traffic.expert_dram_reads + rates.constants.shared_miss_cost * tiling.repeated_tiles;
  work.dram_bytes = compute_tail_idle_bytes(rates, kernel.cost, tiling.active_experts * workgroups_per_row_tile,
                                            expert_cost_bytes / workgroups_per_row_tile, steps) +
                    expert_reads * expert_cost_bytes + traffic.activation_dram_bytes * kernel.b_run_cost +
                    stage.output_bytes * rates.constants.dram_write_cost;
  if (const Number extra_parts = kernel.split - 1.F; any_positive(extra_parts)) {
    work.stored_bytes = select_if(extra_parts, rates.accumulator_bytes, rates.d_bytes);
    work.reduction_ns =
        select_if(extra_parts, compute_parallel_reduction_ns(rates, stage.partial_bytes, kernel.split), Number(0.F));
  }
  return work;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
