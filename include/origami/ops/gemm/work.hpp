// The work of a GEMM launch, from its schedule and its traffic.
#pragma once

#include "origami/ops/gemm/traffic.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Sets the terms of `work` that depend on the `bytes` that the epilogue stores for each output element.
template <class Number>
ORIGAMI_INLINE void set_store_work(launch_work_t<Number>& work, const gemm_rates_t<Number>& rates,
                                   const gemm_kernel_t<Number>& kernel, const gemm_shape_t<Number>& shape,
                                   const Number& bytes) {
  const basic_constants_t<Number>& constants = rates.constants;
  // A tile that is larger than the matrix stores fewer bytes.
  const Number stored_share = min(shape.m / kernel.tile_m, 1.F) * min(shape.n / kernel.tile_n, 1.F);
  work.stored_bytes = bytes * shape.d_cost * (1.F + constants.padding_store_saving * (stored_share - 1.F));
  // The workgroups of one round finish together, and their stores queue for DRAM.
  const Number burst_ns = constants.store_burst_share * rates.dram_ns * kernel.tile_m * kernel.tile_n * stored_share;
  work.extra_wait_ns = shape.wait_ns + burst_ns * bytes * min(work.workgroups, rates.cus);
}

/// Completes `work`, whose workgroups and iterations are distributed already, by what it moves through memory.
template <class Number>
ORIGAMI_INLINE void add_memory_work(launch_work_t<Number>& work, const gemm_rates_t<Number>& rates,
                                    const gemm_kernel_t<Number>& kernel, const gemm_shape_t<Number>& shape,
                                    const tiling_t<Number>& tiling, const traffic_t<Number>& traffic) {
  const basic_constants_t<Number>& constants = rates.constants;
  work.total_iterations = tiling.tiles * tiling.steps;
  // A pipelined loop runs on while its last stages drain.
  work.cu_iterations = work.cu_iterations + constants.drain_steps * work.cu_tiles;
  // Later rounds find in the L2 much of what earlier ones loaded.
  work.miss_share = shape.cold_share * (1.F - constants.round_hit_share * (1.F - 1.F / work.serial_tiles));
  // Requests for one line are served one after another, so an operand of few tiles is slow to read from many CUs.
  work.l2_bytes = traffic.a_requested_bytes + traffic.b_requested_bytes +
                  constants.line_conflict_bytes * work.total_iterations *
                      ((tiling.tiles_m + tiling.tiles_n) / (tiling.tiles_m * tiling.tiles_n));
  work.llc_bytes = traffic.a_missed_bytes * kernel.a_run_cost + traffic.b_missed_bytes * kernel.b_run_cost +
                   shape.d_bytes + shape.c_bytes;
  work.dram_bytes =
      shape.cold_share * (shape.c_bytes + traffic.a_dram_bytes * kernel.a_run_cost +
                          traffic.b_dram_bytes * kernel.b_run_cost + shape.d_bytes * constants.dram_write_cost);
}

/// `traffic` is that of `schedule`, or a lower bound on it.
template <class Number>
ORIGAMI_INLINE launch_work_t<Number> compute_gemm_work(
    const gemm_rates_t<Number>& rates, const gemm_kernel_t<Number>& kernel, const gemm_shape_t<Number>& shape,
    const tiling_t<Number>& tiling, const schedule_t<Number>& schedule, const traffic_t<Number>& traffic) {
  const Number steps = ceil(tiling.steps / schedule.split);
  launch_work_t<Number> work = distribute_workgroups(rates, kernel.cost.resources.occupancy, schedule.grid, steps);
  const Number tiles_per_workgroup = max(1.F / schedule.split, 1.F);
  work.cu_tiles = work.cu_tiles * tiles_per_workgroup;
  work.serial_tiles = work.serial_tiles * tiles_per_workgroup;

  // A row's offset in its line follows from k only where k is the fast axis, and a row's first step wastes nothing.
  work.extra_load_ns =
      (1.F - 1.F / steps) * ((rates.a.is_k_major ? kernel.a_load_ns * shape.a_straddle_cost : Number(0.F)) +
                             (rates.b.is_k_major ? kernel.b_load_ns * shape.b_straddle_cost : Number(0.F)));
  add_memory_work(work, rates, kernel, shape, tiling, traffic);
  set_store_work(work, rates, kernel, shape,
                 select_if(schedule.reduces_afterwards, rates.split_store_bytes, rates.d_bytes));
  work.reduction_ns = schedule.reduces_afterwards *
                          compute_parallel_reduction_ns(rates, get_partial_bytes(rates, shape), schedule.split) +
                      schedule.reduces_in_kernel * compute_tree_reduction_ns(rates, kernel, schedule.split);
  return work;
}

template <class Number>
ORIGAMI_INLINE launch_work_t<Number> compute_gemm_work(const gemm_rates_t<Number>& rates,
                                                       const gemm_kernel_t<Number>& kernel,
                                                       const gemm_shape_t<Number>& shape,
                                                       const tiling_t<Number>& tiling,
                                                       const schedule_t<Number>& schedule) {
  return compute_gemm_work(rates, kernel, shape, tiling, schedule,
                           compute_traffic(rates, kernel, shape, tiling, schedule));
}

}  // namespace origami::inline ORIGAMI_ABI::detail
