// Lower bounds on the latency of a GEMM kernel, which need neither its traffic nor a search for its launch.
#pragma once

#include "origami/ops/gemm/split_floor.hpp"
#include "origami/ops/gemm/work.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Every request that can merge does, and the caches miss each byte once.
template <class Number>
ORIGAMI_INLINE traffic_t<Number> compute_min_traffic(const gemm_rates_t<Number>& rates,
                                                     const gemm_kernel_t<Number>& kernel,
                                                     const gemm_shape_t<Number>& shape,
                                                     const tiling_t<Number>& tiling) {
  return compute_compulsory_traffic<Number>(rates, kernel, shape, tiling, 1.F, 1.F);
}

template <class Number>
ORIGAMI_INLINE Number compute_gemm_lower_bound_ns(const gemm_rates_t<Number>& rates,
                                                  const gemm_kernel_t<Number>& kernel,
                                                  const gemm_shape_t<Number>& shape) {
  const tiling_t<Number> tiling = compute_tiling(kernel, shape);
  const traffic_t<Number> traffic = compute_min_traffic(rates, kernel, shape, tiling);
  launch_work_t<Number> work =
      compute_gemm_work(rates, kernel, shape, tiling, get_fixed_schedule(kernel, tiling), traffic);
  const latency_t<Number> unshared = predict_latency(rates, kernel.cost, work);
  if (!any_positive(kernel.workspace_tiles)) return unshared.total_ns;

  Number bound_ns = unshared.total_ns;
  const Number max_split = floor(get_max_split(rates, kernel, tiling));
  if (any_positive(max_split - 1.F)) {
    const split_floor_t<Number> splits(rates, kernel, shape, tiling, unshared);
    const Number split_ns = splits.compute_min_ns(max_split, get_shared_limit_ns(unshared));
    bound_ns = select_if_less(1.F, max_split, min(bound_ns, split_ns), bound_ns);
  }
  const Number streams = select_if_less(tiling.tiles, rates.cus, 0.F, kernel.workspace_tiles);
  if (any_positive(streams)) {
    // No streamed launch leaves a CU less than an even share of the tiles.
    work.cu_tiles = tiling.tiles / rates.cus;
    work.serial_tiles = max(work.cu_tiles / kernel.guaranteed_occupancy, 1.F);
    work.cu_iterations = work.cu_tiles * tiling.steps;
    work.serial_iterations = work.serial_tiles * tiling.steps;
    add_memory_work(work, rates, kernel, shape, tiling, traffic);
    work.reduction_ns = compute_tree_reduction_ns(rates, kernel, Number(1.F));
    bound_ns = select_if(streams, min(bound_ns, predict_latency(rates, kernel.cost, work).total_ns), bound_ns);
  }
  return bound_ns;
}

/// For every kernel of `tile`, which is in the model's orientation. It multiplies at the peak rate, waits for nothing,
/// and either runs whole tiles, or shares the steps evenly and pays for a reduction.
template <class Number>
ORIGAMI_INLINE Number compute_tile_bound_ns(const gemm_context_t& context, const gemm_rates_t<Number>& rates,
                                            const tile_t<Number>& tile, const gemm_shape_t<Number>& shape) {
  gemm_kernel_t<Number> kernel;
  workgroup_cost_t<Number>& cost = kernel.cost;
  set_tile(kernel, rates, tile);
  const Number peak_cycles = tile.m * tile.n * tile.k * context.path.get_min_cycles_per_product();
  cost.compute_ns = peak_cycles / rates.constants.matrix_efficiency * rates.matrix_cycle_ns;
  cost.energy_ns = compute_energy_ns(rates, peak_cycles, get_step_bytes(rates, kernel), tile.m * tile.n);
  set_pipeline_cost<Number>(cost, rates, 1.F, 0.F, false);
  cost.buffer_ns = cost.miss_ns = 0.F;
  cost.latency_ns = 1e-9F;  // With warm caches, smooth_max has no other positive argument.

  const tiling_t<Number> tiling = compute_tiling(kernel, shape);
  const traffic_t<Number> traffic = compute_min_traffic(rates, kernel, shape, tiling);
  const auto predict_ns = [&](const Number& cu_tiles, const Number& cu_iterations) ORIGAMI_INLINE_LAMBDA {
    launch_work_t<Number> work{.workgroups = tiling.tiles, .cu_iterations = cu_iterations, .cu_tiles = cu_tiles};
    add_memory_work(work, rates, kernel, shape, tiling, traffic);
    set_store_work(work, rates, kernel, shape, rates.d_bytes);
    return predict_latency(rates, cost, work).total_ns;
  };
  const Number whole_tiles = distribute_workgroups<Number>(rates, 1.F, tiling.tiles, 1.F).cu_tiles;
  const Number even_tiles = tiling.tiles / rates.cus;
  const Number reduction_ns = min(compute_tree_reduction_ns<Number>(rates, kernel, 2.F),
                                  compute_parallel_reduction_ns<Number>(rates, get_partial_bytes(rates, shape), 2.F));
  return min(predict_ns(whole_tiles, whole_tiles * tiling.steps),
             predict_ns(max(even_tiles, rates.cu_share), even_tiles * tiling.steps) + reduction_ns);
}

}  // namespace origami::inline ORIGAMI_ABI::detail
