// The work of an attention launch: unequal workgroups on the busiest CU, and the traffic of K and V.
#pragma once

#include "origami/model/cache.hpp"
#include "origami/model/work.hpp"
#include "origami/ops/attention/tiling.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Of K and V.
template <class Number>
struct attention_traffic_t {
  Number requested_bytes;  ///< From the L2.
  Number missed_bytes;     ///< In the L2.
  Number dram_bytes;
};

/// The workgroups that read one KV head are consecutive. Those that run together share each read, once in each XCD.
/// Further rounds read again what the cache has evicted.
template <class Number>
ORIGAMI_INLINE attention_traffic_t<Number> compute_attention_traffic(const device_rates_t<Number>& rates,
                                                                     const attention_kernel_t<Number>& kernel,
                                                                     const attention_shape_t<Number>& shape,
                                                                     const attention_tiling_t<Number>& tiling) {
  const Number requested_bytes = max(tiling.total_iterations * kernel.kv_tile_bytes, shape.kv_bytes);
  const Number readers = tiling.query_tiles * kernel.head_groups;
  const Number further_rounds = max(readers / kernel.resident_tiles - 1.F, 0.F);
  const auto compute_missed_bytes = [&](const Number& cache_bytes) ORIGAMI_INLINE_LAMBDA {
    return shape.kv_bytes * (1.F + further_rounds * compute_evicted_share(shape.head_kv_bytes, cache_bytes));
  };
  const Number missed_bytes = min(compute_missed_bytes(rates.l2_bytes) * min(readers, rates.xcds), requested_bytes);
  return {requested_bytes, missed_bytes,
          rates.has_llc ? min(compute_missed_bytes(rates.llc_bytes), missed_bytes) : missed_bytes};
}

/// Equal workgroups. After the first round, a CU's last round is not faster in proportion to its idle slots.
template <class Number>
ORIGAMI_INLINE launch_work_t<Number> distribute_attention_workgroups(const device_rates_t<Number>& rates,
                                                                     const Number& occupancy, const Number& workgroups,
                                                                     const Number& iterations) {
  launch_work_t<Number> work = distribute_workgroups(rates, occupancy, workgroups, iterations);
  const Number& share = rates.constants.partial_round_share;
  const Number padded_tiles = (1.F - share) * work.cu_tiles + share * (work.serial_tiles * occupancy);
  work.cu_iterations = select_if_less(1.F, work.serial_tiles, padded_tiles * iterations, work.cu_iterations);
  return work;
}

/// A causal mask makes workgroups unequal, and the longest of each head is dispatched last. The busiest CU then has the
/// mean work and a part of its last workgroups: no less than its share of the long ones, and no more than unmasked.
template <class Number>
ORIGAMI_INLINE void apply_causal_balance(launch_work_t<Number>& work, const device_rates_t<Number>& rates,
                                         const attention_kernel_t<Number>& kernel,
                                         const attention_tiling_t<Number>& tiling, const Number& iterations) {
  const basic_constants_t<Number>& constants = rates.constants;
  const Number& occupancy = kernel.cost.resources.occupancy;
  const Number nonempty_splits = min(kernel.kv_splits, tiling.max_iterations);
  const launch_work_t<Number> longest = distribute_attention_workgroups(
      rates, occupancy, tiling.head_groups * nonempty_splits * tiling.long_query_tiles, iterations);
  const Number masked_iterations = tiling.head_groups * tiling.query_tiles * tiling.masked_iterations;
  const Number mean = (tiling.total_iterations + constants.masked_tile_cost * masked_iterations) / rates.cus;
  work.cu_iterations =
      min(work.cu_iterations, max(longest.cu_iterations, mean + constants.causal_cu_share * iterations *
                                                                    (1.F + min(work.cu_tiles, occupancy))));
  work.serial_iterations =
      min(work.serial_iterations,
          max(longest.serial_iterations, mean / occupancy + constants.causal_serial_share * iterations));
}

/// The first iterations of a workgroup are slower, while its masked and unmasked loops fill their pipelines.
inline constexpr float warm_up_iterations = 4;

template <class Number>
ORIGAMI_INLINE Number compute_split_reduction_ns(const device_rates_t<Number>& rates,
                                                 const attention_kernel_t<Number>& kernel,
                                                 const attention_shape_t<Number>& shape) {
  return select_if_less(1.F, kernel.kv_splits,
                        compute_parallel_reduction_ns(rates, shape.partial_bytes, kernel.kv_splits), 0.F);
}

template <class Number>
ORIGAMI_INLINE launch_work_t<Number> compute_attention_work(const device_rates_t<Number>& rates,
                                                            const attention_kernel_t<Number>& kernel,
                                                            const attention_shape_t<Number>& shape) {
  const basic_constants_t<Number>& constants = rates.constants;
  const Number& occupancy = kernel.cost.resources.occupancy;
  const attention_tiling_t<Number> tiling = compute_attention_tiling(kernel, shape);

  // Of the longest workgroup. A window has two masked edges.
  const Number edge_iterations = 2.F * constants.masked_tile_cost * tiling.masked_iterations;
  const Number iterations = min(ceil(tiling.key_tiles / kernel.kv_splits),
                                ceil(tiling.max_iterations / kernel.kv_splits) + edge_iterations / kernel.kv_splits);
  launch_work_t<Number> work = distribute_attention_workgroups(
      rates, occupancy, tiling.head_groups * kernel.kv_splits * tiling.query_tiles, iterations);
  work.total_iterations = tiling.total_iterations;
  if (shape.is_causal) apply_causal_balance(work, rates, kernel, tiling, iterations);

  // The rounds that read K and V for the first time wait for DRAM.
  const Number cold_rounds = ceil(shape.kv_heads / kernel.resident_tiles);
  work.serial_iterations = work.serial_iterations + kernel.miss_cost * iterations * cold_rounds +
                           constants.warm_up_cost * work.serial_tiles * min(iterations - 1.F, warm_up_iterations);

  // DRAM is idle while the resident workgroups finish their last iterations.
  const Number drain_bytes = min(constants.drain_iterations, iterations) * min(work.cu_tiles, occupancy) *
                             kernel.cost.compute_ns / rates.dram_ns;
  const attention_traffic_t<Number> traffic = compute_attention_traffic(rates, kernel, shape, tiling);
  work.stored_bytes = kernel.stored_bytes * min(tiling.filled_tiles, 1.F);
  work.l2_bytes = traffic.requested_bytes + shape.q_bytes * kernel.kv_splits;
  work.llc_bytes = traffic.missed_bytes + shape.q_bytes + shape.output_bytes;
  work.dram_bytes = traffic.dram_bytes + shape.q_bytes + shape.output_bytes * constants.dram_write_cost + drain_bytes;
  work.reduction_ns = compute_split_reduction_ns(rates, kernel, shape);
  return work;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
