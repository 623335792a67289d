// The tile group size with the fewest L2 misses, with and without an XCD remap.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "origami/numeric/argmin.hpp"
#include "origami/numeric/bits.hpp"
#include "origami/ops/gemm/evaluation.hpp"
#include "origami/ops/gemm/launch/tiles.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// The limit of TensileLite's kernel argument.
inline constexpr int max_tile_group = 511;

/// The L2 misses, in bytes, if each XCD takes one contiguous range of the tile order.
template <class Number>
ORIGAMI_INLINE Number compute_remapped_misses(const gemm_evaluation_t<Number>& evaluation, const Number& group_size) {
  gemm_kernel_t<Number> kernel = evaluation.kernel;
  kernel.tile_group = group_size;
  return get_missed_bytes(
      compute_traffic(evaluation.model.rates, kernel, evaluation.shape, evaluation.tiling, evaluation.schedule));
}

/// The best group size with the remap. It evaluates four group counts, whatever the problem size.
template <class Number>
ORIGAMI_INLINE choice_t choose_remapped_group(const gemm_evaluation_t<Number>& evaluation) {
  const gemm_rates_t<Number>& rates = evaluation.model.rates;
  const gemm_kernel_t<Number>& kernel = evaluation.kernel;
  const tiling_t<Number>& tiling = evaluation.tiling;
  const schedule_t<Number>& schedule = evaluation.schedule;
  const Number row_bytes = kernel.tile_m * evaluation.shape.k * rates.a.memory_bytes;
  const Number column_bytes = kernel.tile_n * evaluation.shape.k * rates.b.memory_bytes;

  // The group count at which concurrent tiles read equal bytes of A and B.
  const Number concurrent_tiles = count_concurrent_tiles(rates, kernel, schedule);
  const float square_count =
      max(get_first_lane(tiling.tiles_n / approx_sqrt(concurrent_tiles * (row_bytes / column_bytes))), 1.F);
  // The nearest that divides evenly among XCDs. Streamed tiles are at different steps, and prefer a single group.
  const float balanced_count = get_first_lane(schedule.split) < 1 && any_positive(schedule.reduces_in_kernel)
                                   ? 1.F
                                   : floor_to_power_of_two(square_count);
  // The smallest such count whose columns fit in the L2 with the rows of one round: the larger root of
  // group_size x column_bytes + (concurrent_tiles / group_size + 1) x row_bytes = l2_bytes.
  const Number free_bytes = rates.l2_bytes - row_bytes;
  const Number discriminant = max(free_bytes * free_bytes - 4.F * concurrent_tiles * row_bytes * column_bytes, 1.F);
  const Number max_group_bytes = max((free_bytes + approx_sqrt(discriminant)) * 0.5F, max(rates.l2_bytes * 0.25F, 1.F));
  const Number min_count = ceil(evaluation.shape.b_bytes / max_group_bytes);
  const float cached_count = any_positive(min_count - rates.xcds)
                                 ? get_first_lane(ceil(min_count / rates.xcds) * rates.xcds)
                                 : floor_to_power_of_two(get_first_lane(min_count + min_count - 1.F));
  // The last is a group size of 1, for an A that stays in the L2.
  const std::array<float, 4> group_counts{ceil(square_count), balanced_count, cached_count,
                                          get_first_lane(tiling.tiles_n)};
  return find_min_cost<Number>(group_counts, [&](const Number& count) ORIGAMI_INLINE_LAMBDA {
    const Number group_size = min(ceil(tiling.tiles_n / count), Number(float{max_tile_group}));
    // With a size of 1 the readers of a row start furthest apart, and on a real GPU they desynchronize.
    const Number penalty = select_if_less(group_size, 2.F, 1.05F, 1.F);
    return scored_t<Number>{group_size, penalty * compute_remapped_misses(evaluation, group_size)};
  });
}

/// The largest power of two that divides both.
constexpr std::size_t get_common_power_of_two(std::size_t lhs, std::size_t rhs) {
  return std::size_t{1} << count_trailing_zeros(lhs | rhs);
}

/// The L2 misses, in bytes, if each XCD computes one partition of the GEMM.
template <class Number>
ORIGAMI_INLINE Number compute_partitioned_misses(const gemm_evaluation_t<Number>& evaluation,
                                                 const Number& m_partitions, const Number& n_partitions,
                                                 const Number& k_partitions, const Number& group_size) {
  const gemm_rates_t<Number>& rates = evaluation.model.rates;
  gemm_shape_t<Number> shape = evaluation.shape;
  shape.m = shape.m / m_partitions;
  shape.n = shape.n / n_partitions;
  shape.k = shape.k / k_partitions;
  shape.batch = shape.batch * rates.xcds;
  shape.a_bytes = shape.a_bytes / (m_partitions * k_partitions);
  shape.b_bytes = shape.b_bytes / (n_partitions * k_partitions);
  tiling_t<Number> tiling = evaluation.tiling;
  tiling.tiles_m = tiling.tiles_m / m_partitions;
  tiling.tiles_n = tiling.tiles_n / n_partitions;
  tiling.tiles = tiling.tiles_m * tiling.tiles_n * shape.batch;
  // With fewer partitions than XCDs, several read the same one, each for a share of its tiles.
  schedule_t<Number> schedule = evaluation.schedule;
  schedule.grid = select_if_less(1.F, schedule.split, schedule.grid, tiling.tiles * schedule.split);
  schedule.split = schedule.split / k_partitions;
  gemm_kernel_t<Number> kernel = evaluation.kernel;
  kernel.tile_group = group_size;
  return get_missed_bytes(compute_traffic(rates, kernel, shape, tiling, schedule));
}

/// The best group size without the remap, for a power of two of XCDs. Round-robin dispatch partitions first k, then a
/// group's columns, then the rows among them. `remapped_size` is the best size for a single XCD.
template <class Number>
ORIGAMI_INLINE choice_t choose_interleaved_group(const gemm_evaluation_t<Number>& evaluation,
                                                 const tile_counts_t& tiles, std::size_t xcds, std::size_t split,
                                                 float remapped_size) {
  const bool swaps = evaluation.model.context.kernel_class.is_row_major;
  const std::size_t columns = swaps ? tiles.m : tiles.n;
  const std::size_t k_partitions = get_common_power_of_two(xcds, split);
  const std::size_t tile_partitions = xcds >> count_trailing_zeros(k_partitions);
  const std::size_t max_n_partitions = std::min(tile_partitions, round_down_to_power_of_two(columns));
  // A row stays with one XCD from group to group only if the rows divide.
  const std::size_t max_m_partitions =
      columns == 1 ? tile_partitions : get_common_power_of_two(tile_partitions, swaps ? tiles.n : tiles.m);
  const std::size_t xcd_column_limit =
      std::min<std::size_t>(columns, max_tile_group) >> count_trailing_zeros(tile_partitions);
  // Where the XCDs do not divide the columns, only the smallest and the largest sizes leave a small remainder.
  const bool has_small_remainder = get_common_power_of_two(tile_partitions, columns) == tile_partitions ||
                                   to_float(xcd_column_limit) <= remapped_size;
  const float max_xcd_columns = has_small_remainder ? max(min(remapped_size, to_float(xcd_column_limit)), 1.F) : 1.F;
  const std::array<float, 4> group_sizes{1.F, 2.F, 4.F, max_xcd_columns * to_float(max_n_partitions)};
  return find_min_cost<Number>(group_sizes, [&](const Number& group_size) ORIGAMI_INLINE_LAMBDA {
    const tiling_t<Number>& tiling = evaluation.tiling;
    const Number group_xcds = min(group_size, Number(to_float(max_n_partitions)));
    const Number xcd_columns = min(group_size / group_xcds, Number(max_xcd_columns));
    // The remainder group spreads its columns over all XCDs that its tiles reach.
    const Number whole_groups = floor(tiling.tiles_n / group_xcds);
    const Number remainder = max(tiling.tiles_n - whole_groups * group_xcds, 0.F);
    const Number n_partitions =
        tiling.tiles_n / (whole_groups + remainder * min(tiling.tiles_m / to_float(tile_partitions), 1.F));
    const Number m_partitions = select_if_less(
        0.F, remainder, 1.F, min(to_float(tile_partitions) / group_xcds, Number(to_float(max_m_partitions))));
    return scored_t<Number>{xcd_columns * group_xcds,
                            compute_partitioned_misses(evaluation, m_partitions, n_partitions,
                                                       Number(to_float(k_partitions)), xcd_columns)};
  });
}

}  // namespace origami::inline ORIGAMI_ABI::detail
