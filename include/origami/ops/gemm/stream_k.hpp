// The schedule of a Stream-K kernel. Closed forms propose a launch that shares tiles, and the full model verifies it.
#pragma once

#include "origami/numeric/lanes.hpp"
#include "origami/ops/gemm/hipblaslt.hpp"
#include "origami/ops/gemm/split_floor.hpp"
#include "origami/ops/gemm/work.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class Number>
struct timed_launch_t {
  Number grid;         ///< 0 unless workgroups share tiles as Stream-K.
  Number is_parallel;  ///< A flag: whether a second kernel reduces them.
  Number total_ns;
};

/// With fewer tiles than CUs, a launch that shares tiles splits each of them. Otherwise it streams them through a
/// multiple of the CUs, which share the last round evenly.
///
/// The search takes the fastest of a proposed launch and of every smaller standard one. A smaller problem can use the
/// launches of a larger one, so this minimum does not fall as the problem grows.
template <class Number>
class stream_k_search_t {
 public:
  /// `best` shares no tiles. Launches that must take longer than `cutoff_ns` are omitted.
  ORIGAMI_INLINE stream_k_search_t(const gemm_context_t& context, const gemm_rates_t<Number>& rates,
                                   const gemm_kernel_t<Number>& kernel, const gemm_shape_t<Number>& shape,
                                   const tiling_t<Number>& tiling, timed_launch_t<Number>& best,
                                   const Number& cutoff_ns)
      : has_limits_(context.traits.has_hipblaslt_limits),
        rates_(rates),
        kernel_(kernel),
        shape_(shape),
        tiling_(tiling),
        best_(best),
        cutoff_ns_(cutoff_ns),
        busy_ns_(max(kernel.cost.compute_ns, kernel.cost.load_ns)) {}

  /// `traffic` and `unshared` are those of the launch that shares no tiles. A split in one round has the same traffic.
  ORIGAMI_INLINE void search_splits(const traffic_t<Number>& traffic, const latency_t<Number>& unshared) {
    const Number max_split = get_max_split(rates_, kernel_, tiling_);
    if (!any_positive(select_if_less(max_split, 2.F, 0.F, 1.F))) return;
    const split_floor_t<Number> bound(rates_, kernel_, shape_, tiling_, unshared);
    Number next = propose_split(max_split);
    Number min_loop_ns = get_shared_limit_ns(unshared);
    Number is_active = 1.F;
    while (true) {
      // The splits do not depend on the times, so the processor can start an iteration before the last has finished.
      const Number split = max(next, 1.F);
      is_active = select_if_less(1.F, split, keep_if_faster(bound.compute_min_ns(split, min_loop_ns), is_active), 0.F);
      if (!any_positive(is_active)) return;

      const Number grid = split * tiling_.tiles;
      launch_work_t<Number> work =
          compute_gemm_work(rates_, kernel_, shape_, tiling_, {grid, split, 1.F, 0.F}, traffic);
      const latency_t<Number> tree = predict_latency(rates_, kernel_.cost, work);
      set_store_work(work, rates_, kernel_, shape_, rates_.split_store_bytes);
      work.reduction_ns = compute_parallel_reduction_ns(rates_, get_partial_bytes(rates_, shape_), split);
      const Number parallel_ns = predict_latency(rates_, kernel_.cost, work).total_ns;
      const Number tree_ns = select_if(allows_tree(grid), tree.total_ns, Number(max_latency_ns));
      add_launch(is_active, grid, select_if_less(parallel_ns, tree_ns, 1.F, 0.F), min(parallel_ns, tree_ns));

      // A smaller split shortens the loop only if workgroups share a WGP at this one.
      min_loop_ns = select_if_less(rates_.cus * rates_.cu_share, grid, min_loop_ns, tree.loop_ns);
      next = floor_to_standard_count(split - 1.F);
    }
  }

  ORIGAMI_INLINE void search_streams(const latency_t<Number>& unshared) {
    const Number min_loop_ns = max(max(unshared.l2_ns, unshared.power_ns),
                                   tiling_.tiles * tiling_.steps * kernel_.cost.compute_ns / rates_.cus);
    const Number min_total_ns = unshared.launch_ns + unshared.prologue_epilogue_ns +
                                compute_tree_reduction_ns(rates_, kernel_, Number(1.F)) + min_loop_ns;
    const Number may_stream =
        keep_if_faster(min_total_ns, select_if_less(tiling_.tiles, rates_.cus, 0.F, kernel_.workspace_tiles));
    if (!any_positive(may_stream)) return;
    Number multiple = select_if(may_stream, propose_workgroups_per_cu(), Number(0.F));
    while (any_positive(multiple)) {
      const Number grid = max(multiple, 1.F) * rates_.cus;
      const auto work = compute_gemm_work(rates_, kernel_, shape_, tiling_, {grid, grid / tiling_.tiles, 1.F, 0.F});
      add_launch(multiple * allows_tree(grid), grid, 0.F, predict_latency(rates_, kernel_.cost, work).total_ns);
      multiple = floor_to_standard_count(max(multiple - 1.F, 0.F));
    }
  }

 private:
  /// `flag` where a launch of at least `min_ns` could be the result, and 0 elsewhere.
  [[nodiscard]] ORIGAMI_INLINE Number keep_if_faster(const Number& min_ns, const Number& flag) const {
    return select_if_less(min_ns * bound_rounding_margin, min(best_.total_ns, cutoff_ns_), flag, 0.F);
  }

  ORIGAMI_INLINE void add_launch(const Number& is_allowed, const Number& grid, const Number& is_parallel,
                                 const Number& total_ns) {
    const Number allowed_ns = select_if(is_allowed, total_ns, best_.total_ns);
    best_.grid = select_if_less(allowed_ns, best_.total_ns, grid, best_.grid);
    best_.is_parallel = select_if_less(allowed_ns, best_.total_ns, is_parallel, best_.is_parallel);
    best_.total_ns = min(allowed_ns, best_.total_ns);
  }

  /// The largest integer of three significant bits (1 to 8, 10, 12, 14, 16, 20 ...) that is at most `value`.
  ORIGAMI_INLINE static Number floor_to_standard_count(const Number& value) {
    return floor(mask_bits(value, significant_bits_mask<3>));
  }

  /// A flag: whether hipBLASLt, if it launches the kernel, keeps a tree reduction on `grid`.
  [[nodiscard]] ORIGAMI_INLINE Number allows_tree(const Number& grid) const {
    if (!has_limits_) return 1.F;
    const Number work_items = kernel_.cost.resources.waves * rates_.wave_size;
    const Number total_step_limit = min(min(grid * float{hipblaslt::step_limit}, float{hipblaslt::total_step_limit}),
                                        floor(float{hipblaslt::work_item_limit} / work_items));
    const Number has_flags = select_if_less(float{hipblaslt::max_flag_count}, grid, 0.F, 1.F);
    return select_if_less(tiling_.tiles * tiling_.steps, total_step_limit,
                          select_if_less(tiling_.steps, float{hipblaslt::step_limit}, has_flags, 0.F), 0.F);
  }

  /// A loop of t / s and a reduction of c x s have their minimum at s = sqrt(t / c).
  [[nodiscard]] ORIGAMI_INLINE Number propose_split(const Number& max_split) const {
    const Number unsplit_ns = tiling_.steps * max(busy_ns_, max(kernel_.cost.serial_ns, kernel_.cost.latency_ns));
    const Number part_ns = min(compute_reduction_part_ns(rates_, get_partial_bytes(rates_, shape_)),
                               compute_partial_tile_ns(rates_, kernel_));
    // The margin keeps the standard split above the estimate within reach.
    return floor_to_standard_count(min(max_split, 1.25F * approx_sqrt(unsplit_ns / part_ns)));
  }

  /// As many as are resident, if the uneven last round costs more than the reduction.
  [[nodiscard]] ORIGAMI_INLINE Number propose_workgroups_per_cu() const {
    Number max_grid = min(tiling_.tiles, kernel_.workspace_tiles);
    if (has_limits_) max_grid = min(max_grid, float{hipblaslt::max_flag_count});
    const Number resident = min(floor(max_grid / rates_.cus), kernel_.guaranteed_occupancy);
    const Number multiple = resident * allows_tree(resident * rates_.cus);
    if (!any_positive(multiple)) return 0.F;
    const Number gain_ns = estimate_streaming_gain_ns(rates_.cus * max(multiple, 1.F));
    return select_if_less(compute_tree_reduction_ns(rates_, kernel_, Number(1.F)), gain_ns, multiple, 0.F);
  }

  /// Streaming uses the CUs that an uneven round leaves idle. But streamed tiles are each at a different step, and read
  /// again what the L2 has evicted.
  [[nodiscard]] ORIGAMI_INLINE Number estimate_streaming_gain_ns(const Number& grid) const {
    const basic_constants_t<Number>& constants = rates_.constants;
    const Number tiles_per_cu = tiling_.tiles / rates_.cus;
    const Number power_ns = tiling_.tiles * kernel_.cost.energy_ns;
    const Number rounds = ceil(ceil(tiles_per_cu) / kernel_.cost.resources.occupancy);
    const Number uneven_cu_ns = max(ceil(tiles_per_cu) * busy_ns_, rounds * kernel_.cost.serial_ns);
    const Number even_cu_ns = max(tiles_per_cu * busy_ns_, tiling_.tiles / grid * kernel_.cost.serial_ns);
    const Number uneven_ns = smooth_max(uneven_cu_ns, power_ns, constants.power_interference);
    const Number even_ns = smooth_max(even_cu_ns, power_ns, constants.power_interference);

    const Number step_bytes = get_step_bytes(rates_, kernel_);
    const Number streamed_tiles = tiling_.tiles - (floor(tiling_.tiles / grid) - 1.F) * grid;
    const Number evicted =
        compute_evicted_share(step_bytes * tiling_.steps * approx_sqrt(grid / rates_.xcds), rates_.l2_bytes);
    // The estimate only filters proposals, so it is optimistic: most reads still find another reader's line.
    constexpr float reread_share = 0.25F;
    const Number reread_ns =
        reread_share * streamed_tiles * step_bytes * evicted * (rates_.has_llc ? rates_.llc_ns : rates_.dram_ns);
    return tiling_.steps * (uneven_ns - smooth_max(even_ns, reread_ns, constants.memory_interference));
  }

  bool has_limits_;
  const gemm_rates_t<Number>& rates_;
  const gemm_kernel_t<Number>& kernel_;
  const gemm_shape_t<Number>& shape_;
  const tiling_t<Number>& tiling_;
  timed_launch_t<Number>& best_;
  Number cutoff_ns_;
  Number busy_ns_;
};

/// The launch that the kernel would get. If its time exceeds `cutoff_ns`, this may return a slower launch.
template <class Number>
constexpr timed_launch_t<Number> find_fastest_launch(const gemm_context_t& context, const gemm_rates_t<Number>& rates,
                                                     const gemm_kernel_t<Number>& kernel,
                                                     const gemm_shape_t<Number>& shape, const tiling_t<Number>& tiling,
                                                     const Number& cutoff_ns) {
  return run_vectorized<Number>([&] {
    const schedule_t<Number> fixed = get_fixed_schedule(kernel, tiling);
    const traffic_t<Number> traffic = compute_traffic(rates, kernel, shape, tiling, fixed);
    const latency_t<Number> unshared =
        predict_latency(rates, kernel.cost, compute_gemm_work(rates, kernel, shape, tiling, fixed, traffic));
    timed_launch_t<Number> best{0.F, 0.F, unshared.total_ns};
    stream_k_search_t<Number> search(context, rates, kernel, shape, tiling, best, cutoff_ns);
    search.search_splits(traffic, unshared);
    search.search_streams(unshared);
    // A copy, since stores to the result would force the inputs to be read again.
    return timed_launch_t<Number>{best.grid, best.is_parallel, best.total_ns};
  });
}

template <class Number>
ORIGAMI_INLINE schedule_t<Number> get_schedule(const gemm_kernel_t<Number>& kernel, const tiling_t<Number>& tiling,
                                               const timed_launch_t<Number>& launch) {
  const schedule_t<Number> fixed = get_fixed_schedule(kernel, tiling);
  const Number& grid = launch.grid;
  return {
      .grid = select_if(grid, grid, fixed.grid),
      .split = select_if(grid, grid / tiling.tiles, fixed.split),
      .reduces_in_kernel = select_if(grid, 1.F - launch.is_parallel, fixed.reduces_in_kernel),
      .reduces_afterwards = select_if(grid, launch.is_parallel, fixed.reduces_afterwards),
  };
}

/// The schedule of the launch that the kernel would get.
template <class Number>
ORIGAMI_INLINE schedule_t<Number> choose_schedule(const gemm_context_t& context, const gemm_rates_t<Number>& rates,
                                                  const gemm_kernel_t<Number>& kernel,
                                                  const gemm_shape_t<Number>& shape, const tiling_t<Number>& tiling) {
  if (!any_positive(kernel.workspace_tiles)) return get_fixed_schedule(kernel, tiling);
  return get_schedule(kernel, tiling,
                      find_fastest_launch(context, rates, kernel, shape, tiling, Number(max_latency_ns)));
}

}  // namespace origami::inline ORIGAMI_ABI::detail
