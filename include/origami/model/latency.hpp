// The latency of one launch: the busiest CU and the chip's shared limits, between the launch and a reduction.
#pragma once

#include <cfloat>

#include "origami/model/cost.hpp"
#include "origami/model/work.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// The time of a kernel that cannot run.
inline constexpr float rejected_ns = FLT_MAX;
/// Leaves room for the sum of an operation's launches.
inline constexpr float max_latency_ns = rejected_ns / 16;
/// Scales a lower bound by a thousand times the error of one rounding; it and the time differ by a few dozen.
inline constexpr float bound_rounding_margin = 1 - 0x1p-14F;

template <class Number>
struct latency_t {
  // The loop time if that resource were the only bottleneck.
  Number matrix_ns;
  Number lds_ns;
  Number load_ns;
  Number serial_ns;
  Number load_latency_ns;
  Number l2_ns;
  Number llc_ns;
  Number dram_ns;
  Number power_ns;

  Number tile_ns;  ///< The prologue and the epilogue of one tile, of which a part is inside loop_ns.

  // The phases, which add up to total_ns.
  Number launch_ns;
  Number loop_ns;
  Number prologue_epilogue_ns;
  Number reduction_ns;
  Number total_ns;
};

/// Monotonic in every field of `work`, so that a lower bound on the work gives a lower bound on the latency.
template <class Number>
ORIGAMI_INLINE latency_t<Number> predict_latency(const device_rates_t<Number>& rates,
                                                 const workgroup_cost_t<Number>& cost,
                                                 const launch_work_t<Number>& work) {
  const basic_constants_t<Number>& constants = rates.constants;
  const Number load_ns = cost.load_ns + work.extra_load_ns;
  const Number busy_ns = smooth_max(cost.compute_ns, load_ns, constants.pipe_interference);
  const Number serial_ns = max(cost.serial_ns + constants.serial_straddle_share * work.extra_load_ns,
                               cost.buffer_ns * (load_ns / cost.load_ns) + work.miss_share * cost.miss_ns);
  const Number tile_busy_ns = cost.store_ns * work.stored_bytes + cost.start_ns;
  const Number tile_wait_ns = cost.prologue_epilogue_ns + work.extra_wait_ns;
  // Memory is idle before the first loads return and while the last tile is finished.
  const Number tile_ns = tile_busy_ns * rates.cu_share + tile_wait_ns;
  const Number exposed_ns = constants.exposed_share * tile_ns;
  const Number cu_ns =
      smooth_max(work.cu_iterations * busy_ns, work.serial_iterations * serial_ns, constants.serial_interference) +
      (work.cu_tiles * tile_busy_ns + work.serial_tiles * tile_wait_ns - exposed_ns);

  const Number l2_ns = work.l2_bytes * rates.l2_ns;
  const Number llc_ns = rates.has_llc ? work.llc_bytes * rates.llc_ns : Number(0.F);
  // DRAM reaches its rate gradually, as translations are cached and the queues fill.
  const Number streaming_ns = work.dram_bytes * rates.dram_ns;
  const Number dram_ns = streaming_ns + min(streaming_ns, constants.dram_ramp_ns);
  const Number load_latency_ns = work.serial_iterations * cost.latency_ns;
  const Number power_ns = work.total_iterations * cost.energy_ns;
  const Number on_chip_ns =
      smooth_max(smooth_max(cu_ns, l2_ns, constants.l2_interference), power_ns, constants.power_interference);
  const Number off_chip_ns = smooth_max(max(llc_ns, dram_ns), load_latency_ns, constants.queue_interference);
  const Number loop_ns = smooth_max(on_chip_ns, off_chip_ns, constants.memory_interference);

  const Number launch_ns =
      constants.launch_ns + constants.setup_ns + constants.dispatch_ns * min(work.workgroups, rates.cus);
  return {
      .matrix_ns = work.cu_iterations * cost.matrix_ns,
      .lds_ns = work.cu_iterations * cost.lds_ns,
      .load_ns = work.cu_iterations * load_ns,
      .serial_ns = work.serial_iterations * serial_ns,
      .load_latency_ns = load_latency_ns,
      .l2_ns = l2_ns,
      .llc_ns = llc_ns,
      .dram_ns = dram_ns,
      .power_ns = power_ns,
      .tile_ns = tile_ns,
      .launch_ns = launch_ns,
      .loop_ns = loop_ns,
      .prologue_epilogue_ns = exposed_ns,
      .reduction_ns = work.reduction_ns,
      .total_ns = min(launch_ns + exposed_ns + work.reduction_ns + loop_ns, max_latency_ns),
  };
}

/// Cycles at compute_clock_ghz; DBL_MAX for rejected_ns.
constexpr double to_cycles(const hardware_t& gpu, float ns) {
  return ns == rejected_ns ? DBL_MAX : static_cast<double>(ns) * gpu.compute_clock_ghz;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
