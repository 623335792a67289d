// A lower bound on the Stream-K launches that split each tile, of which there are fewer than CUs.
#pragma once

#include "origami/model/latency.hpp"
#include "origami/ops/gemm/schedule.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// A loop of t / s and a reduction of c x s are convex in the split s, and least at s = sqrt(t / c).
template <class Number>
class split_floor_t {
 public:
  /// `unshared` is the latency without a split, or a lower bound on it.
  ORIGAMI_INLINE split_floor_t(const gemm_rates_t<Number>& rates, const gemm_kernel_t<Number>& kernel,
                               const gemm_shape_t<Number>& shape, const tiling_t<Number>& tiling,
                               const latency_t<Number>& unshared)
      : loop_ns_(tiling.steps * compute_min_step_ns(rates, kernel.cost, shape)),
        tree_(rates.constants.fixup_ns, compute_partial_tile_ns(rates, kernel), rates, tiling, loop_ns_),
        parallel_(rates.constants.reduce_launch_ns, compute_reduction_part_ns(rates, get_partial_bytes(rates, shape)),
                  rates, tiling, loop_ns_),
        launch_ns_(rates.constants.launch_ns + rates.constants.setup_ns),
        tile_ns_(unshared.tile_ns),
        overhead_ns_(unshared.prologue_epilogue_ns + min(tree_.get_ns(2.F), parallel_.get_ns(2.F))) {}

  /// For every split from 2 to `max_split` whose latency_t::loop_ns is at least `min_loop_ns`.
  [[nodiscard]] ORIGAMI_INLINE Number compute_min_ns(const Number& max_split, const Number& min_loop_ns) const {
    const auto compute_sum_ns = [&](const reduction_cost_t& reduction) ORIGAMI_INLINE_LAMBDA {
      const Number split = max(min(reduction.best_split, max_split), 2.F);
      return reduction.get_ns(split) + loop_ns_ / split;
    };
    // approx_sqrt misses the minimum of the sum by less than this.
    constexpr float min_share = 0.998F;
    return launch_ns_ + max(tile_ns_ + min_share * min(compute_sum_ns(tree_), compute_sum_ns(parallel_)),
                            overhead_ns_ + min_loop_ns);
  }

 private:
  /// With the dispatch of the workgroups.
  struct reduction_cost_t {
    Number fixed_ns;
    Number part_ns;
    Number best_split;

    ORIGAMI_INLINE reduction_cost_t(const Number& reduction_fixed_ns, const Number& reduction_part_ns,
                                    const gemm_rates_t<Number>& rates, const tiling_t<Number>& tiling,
                                    const Number& loop_ns)
        : fixed_ns(reduction_fixed_ns),
          part_ns(reduction_part_ns + rates.constants.dispatch_ns * tiling.tiles),
          best_split(approx_sqrt(loop_ns / part_ns)) {}

    [[nodiscard]] ORIGAMI_INLINE Number get_ns(const Number& split) const { return fixed_ns + part_ns * split; }
  };

  /// Of a workgroup in the only round.
  ORIGAMI_INLINE static Number compute_min_step_ns(const gemm_rates_t<Number>& rates,
                                                   const workgroup_cost_t<Number>& cost,
                                                   const gemm_shape_t<Number>& shape) {
    const Number busy_ns = smooth_max(cost.compute_ns, cost.load_ns, rates.constants.pipe_interference);
    return smooth_max(busy_ns * rates.cu_share, max(cost.serial_ns, cost.buffer_ns + shape.cold_share * cost.miss_ns),
                      rates.constants.serial_interference);
  }

  Number loop_ns_;  ///< Without a split.
  reduction_cost_t tree_;
  reduction_cost_t parallel_;
  Number launch_ns_;
  Number tile_ns_;
  Number overhead_ns_;  ///< What every split adds to the launch and the loop.
};

/// The loop time that no split shortens.
template <class Number>
ORIGAMI_INLINE Number get_shared_limit_ns(const latency_t<Number>& unshared) {
  return max(max(unshared.l2_ns, unshared.power_ns), max(unshared.llc_ns, unshared.dram_ns));
}

/// Each part has at least one step, a CU and a partial tile in the workspace. The result may be fractional.
template <class Number>
ORIGAMI_INLINE Number get_max_split(const gemm_rates_t<Number>& rates, const gemm_kernel_t<Number>& kernel,
                                    const tiling_t<Number>& tiling) {
  return min(min(rates.cus, kernel.workspace_tiles) / tiling.tiles, tiling.steps);
}

}  // namespace origami::inline ORIGAMI_ABI::detail
