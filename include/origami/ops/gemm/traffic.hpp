// The bytes that pass each level of the memory system.
#pragma once

#include "origami/ops/gemm/schedule.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Of the whole batch, reads only.
template <class Number>
struct traffic_t {
  Number a_requested_bytes;  ///< Of the L2.
  Number b_requested_bytes;
  Number a_missed_bytes;  ///< In the L2.
  Number b_missed_bytes;
  Number a_dram_bytes;
  Number b_dram_bytes;
};

template <class Number>
ORIGAMI_INLINE Number get_missed_bytes(const traffic_t<Number>& traffic) {
  return traffic.a_missed_bytes + traffic.b_missed_bytes;
}

/// The tiles that one XCD works on at a time.
template <class Number>
ORIGAMI_INLINE Number count_concurrent_tiles(const gemm_rates_t<Number>& rates, const gemm_kernel_t<Number>& kernel,
                                             const schedule_t<Number>& schedule) {
  return min(schedule.grid, rates.cus * kernel.cost.resources.occupancy) / (rates.xcds * max(schedule.split, 1.F));
}

/// The XCDs that each of `units` (GEMMs, or tile groups) falls to, on average, when every XCD takes an equal run of
/// them. `exact_units` counts a narrow one as a fraction. Runs end between units where one count divides the other.
template <class Number>
ORIGAMI_INLINE Number count_xcds_per_unit(const Number& units, const Number& exact_units, const Number& xcds) {
  const Number smaller_count = min(units, xcds);
  const Number ratio = max(units, xcds) / smaller_count;
  const Number is_uneven = (ratio - floor(ratio)) + (units - exact_units);
  return 1.F + (xcds - select_if_less(0.F, is_uneven, 1.F, smaller_count)) / units;
}

/// The traffic if the caches miss each byte once. Consecutive workgroups share a row of A, or with no tile group a
/// column of B, and some of their requests to the L2 merge.
template <class Number>
ORIGAMI_INLINE traffic_t<Number> compute_compulsory_traffic(const gemm_rates_t<Number>& rates,
                                                            const gemm_kernel_t<Number>& kernel,
                                                            const gemm_shape_t<Number>& shape,
                                                            const tiling_t<Number>& tiling, const Number& tile_group,
                                                            const Number& group_count) {
  const Number a_bytes = shape.a_bytes * shape.batch;
  const Number b_bytes = shape.b_bytes * shape.batch;
  const Number merged = rates.constants.l2_merged_share / kernel.cost.resources.occupancy;
  const Number a_requests = tiling.tiles_n - merged * (tiling.tiles_n - group_count);
  const Number b_requests = tiling.tiles_m - merged * (tiling.tiles_m - 1.F) / tile_group;
  return {
      .a_requested_bytes = a_bytes * a_requests * kernel.a_line_cost * (1.F + shape.a_straddle_cost),
      .b_requested_bytes = b_bytes * b_requests * kernel.b_line_cost * (1.F + shape.b_straddle_cost),
      .a_missed_bytes = a_bytes,
      .b_missed_bytes = b_bytes,
      .a_dram_bytes = a_bytes,
      .b_dram_bytes = b_bytes,
  };
}

template <class Number>
ORIGAMI_INLINE traffic_t<Number> compute_traffic(const gemm_rates_t<Number>& rates, const gemm_kernel_t<Number>& kernel,
                                                 const gemm_shape_t<Number>& shape, const tiling_t<Number>& tiling,
                                                 const schedule_t<Number>& schedule) {
  // Each XCD takes one run of the tile order, and reads a tile group's columns and a row of it at least once.
  const Number tile_group = min(kernel.tile_group, tiling.tiles_n);
  const Number exact_group_count = tiling.tiles_n / tile_group;
  const Number group_count = ceil(exact_group_count);
  const Number xcds_per_gemm = count_xcds_per_unit(shape.batch, shape.batch, rates.xcds);
  const Number xcds_per_group =
      count_xcds_per_unit(group_count * shape.batch, exact_group_count * shape.batch, rates.xcds);
  const Number row_cut = (1.F - 1.F / tile_group) / tiling.tiles_m;
  const Number a_grouped_misses = group_count + group_count * (xcds_per_group - 1.F) * row_cut;

  // Workgroups that run together share their reads. Each further round cuts a tile group, and most often a row, in two.
  const Number slots = rates.cus * kernel.cost.resources.occupancy;
  const Number cuts = (ceil(schedule.grid / slots / min(schedule.split, 1.F)) - 1.F) * rates.xcds / shape.batch;
  const Number concurrent_tiles = count_concurrent_tiles(rates, kernel, schedule);
  const Number columns = min(max(tile_group, concurrent_tiles / tiling.tiles_m), tiling.tiles_n);
  const Number row_bytes = kernel.tile_m * (shape.k * rates.a.memory_bytes);
  const Number column_bytes = kernel.tile_n * (shape.k * rates.b.memory_bytes);
  Number a_misses = min(a_grouped_misses, xcds_per_gemm);
  Number b_misses = min(xcds_per_group, tiling.tiles_m);
  if (any_positive(cuts)) {
    const Number a_max_misses = min(a_grouped_misses + cuts * row_cut, xcds_per_gemm + cuts);
    const Number b_max_misses = min(xcds_per_group + cuts / group_count, tiling.tiles_m);

    // A round may find B's columns from the round before, and a tile group may find A from the one before.
    const Number round_bytes =
        columns * column_bytes + min(concurrent_tiles / tile_group + 1.F, tiling.tiles_m) * row_bytes;
    const Number round_evicted = compute_evicted_share(round_bytes, rates.l2_bytes);
    const Number group_evicted =
        compute_evicted_share(max(round_bytes, shape.a_bytes + (columns + tile_group) * column_bytes), rates.l2_bytes);
    const Number a_bounded_misses = min(a_grouped_misses, a_max_misses);
    a_misses =
        a_misses + (a_bounded_misses - a_misses) * group_evicted + (a_max_misses - a_bounded_misses) * round_evicted;
    b_misses = b_misses + (b_max_misses - b_misses) * round_evicted;
  }
  a_misses = min(a_misses, tiling.tiles_n);

  // Streamed tiles, the last whole round and what is over, are each at a different step. A panel is then found only if
  // the next of its readers comes before the round's other reads have pushed it out.
  const Number streams = select_if_less(schedule.split, 1.F, schedule.reduces_in_kernel, 0.F);
  if (any_positive(streams)) {
    const Number streamed = streams * (1.F - max(floor(1.F / schedule.split) - 1.F, 0.F) * schedule.split);
    const Number read_bytes = concurrent_tiles * (column_bytes + row_bytes);
    const Number b_readers = max(concurrent_tiles / columns, 1.F);
    a_misses = a_misses + streamed * (tiling.tiles_n - a_misses) *
                              compute_evicted_share(read_bytes / min(columns, concurrent_tiles), rates.l2_bytes);
    b_misses = b_misses +
               streamed * (tiling.tiles_m - b_misses) * compute_evicted_share(read_bytes / b_readers, rates.l2_bytes);
  }
  a_misses = select_if(kernel.a_bypasses_caches,
                       a_misses + rates.constants.bypass_miss_share * (tiling.tiles_n - a_misses), a_misses);
  b_misses = select_if(kernel.b_bypasses_caches,
                       b_misses + rates.constants.bypass_miss_share * (tiling.tiles_m - b_misses), b_misses);

  traffic_t<Number> traffic = compute_compulsory_traffic(rates, kernel, shape, tiling, tile_group, group_count);
  traffic.a_missed_bytes = traffic.a_missed_bytes * a_misses;
  traffic.b_missed_bytes = traffic.b_missed_bytes * b_misses;
  if (rates.has_llc) {
    // The XCDs run concurrently, so one's miss serves the others.
    const Number evicted = compute_evicted_share(shape.a_bytes + shape.b_bytes, rates.llc_bytes);
    const Number unserved = 1.F / approx_sqrt(rates.xcds);
    traffic.a_dram_bytes =
        traffic.a_dram_bytes + max(traffic.a_missed_bytes * unserved - traffic.a_dram_bytes, 0.F) * evicted;
    traffic.b_dram_bytes =
        traffic.b_dram_bytes + max(traffic.b_missed_bytes * unserved - traffic.b_dram_bytes, 0.F) * evicted;
  } else {
    traffic.a_dram_bytes = traffic.a_missed_bytes;
    traffic.b_dram_bytes = traffic.b_missed_bytes;
  }
  return traffic;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
