// The work of one launch: how it is distributed over the CUs, and what passes each level of the memory system.
#pragma once

#include "origami/model/rates.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class Number>
struct launch_work_t {
  Number workgroups = 1.F;
  Number total_iterations = 0.F;  ///< Of all workgroups.

  // Of the busiest CU. They may be fractional, and must be positive.
  Number cu_iterations = 1.F;      ///< Of all its workgroups.
  Number serial_iterations = 1.F;  ///< Of the longest sequence of workgroups that run one after another.
  Number cu_tiles = 1.F;           ///< Prologues and epilogues of all its workgroups.
  Number serial_tiles = 1.F;       ///< Those of that sequence; at least 1.

  Number extra_load_ns = 0.F;  ///< What the problem's alignment adds to the load time of one iteration.
  Number extra_wait_ns = 0.F;  ///< What the problem adds to the latency before and after the loop of one tile.
  Number miss_share = 1.F;     ///< Of the iterations, which wait for a load that misses the caches.
  Number stored_bytes = 0.F;   ///< For each element of an output tile.

  Number l2_bytes = 0.F;    ///< Requested from the L2.
  Number llc_bytes = 0.F;   ///< Exchanged between the L2 and the next level.
  Number dram_bytes = 0.F;  ///< Weighted by their cost: see compute_run_cost and `dram_write_cost`.

  Number reduction_ns = 0.F;  ///< To combine partial results.
};

/// The work of equal workgroups, each of `iterations` and one output tile. The caller adds the traffic.
template <class Number>
ORIGAMI_INLINE launch_work_t<Number> distribute_workgroups(const device_rates_t<Number>& rates, const Number& occupancy,
                                                           const Number& workgroups, const Number& iterations) {
  const Number workgroups_per_cu = ceil(workgroups / (rates.cus * rates.cu_share)) * rates.cu_share;
  const Number rounds = ceil(workgroups_per_cu / occupancy);
  return {
      .workgroups = workgroups,
      .total_iterations = workgroups * iterations,
      .cu_iterations = workgroups_per_cu * iterations,
      .serial_iterations = rounds * iterations,
      .cu_tiles = workgroups_per_cu,
      .serial_tiles = rounds,
  };
}

/// What each part of a split adds to a reduction kernel, for `bytes` of partial results in one part.
template <class Number>
ORIGAMI_INLINE Number compute_reduction_part_ns(const device_rates_t<Number>& rates, const Number& bytes) {
  return rates.constants.reduce_part_ns + bytes * (rates.dram_ns / rates.constants.reduce_efficiency);
}

/// A second kernel that adds `parts` partial results of `bytes` each.
template <class Number>
ORIGAMI_INLINE Number compute_parallel_reduction_ns(const device_rates_t<Number>& rates, const Number& bytes,
                                                    const Number& parts) {
  return rates.constants.reduce_launch_ns + parts * compute_reduction_part_ns(rates, bytes);
}

}  // namespace origami::inline ORIGAMI_ABI::detail
