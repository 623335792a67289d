// The tiles of scores that a mask leaves, in closed form. Every count is monotonic in the lengths.
#pragma once

#include <cstddef>

#include "origami/ops/attention/cost.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// The most keys that one query sees.
constexpr std::size_t get_max_visible_keys(const attention_problem_t& problem) {
  return problem.window > 0 && problem.window < problem.kv_length ? problem.window : problem.kv_length;
}

/// The pairs of a query and a key that it sees, in one head. The lengths must be within max_attention_length.
constexpr std::size_t count_visible_pairs(const attention_problem_t& problem) {
  const std::size_t window = get_max_visible_keys(problem);
  if (!problem.causal) return problem.q_length * window;
  const std::size_t queries = problem.q_length < problem.kv_length ? problem.q_length : problem.kv_length;
  // The first query sees `shortfall` keys less than the window, and each later one a key more.
  const std::size_t first_keys = problem.kv_length - queries + 1;
  const std::size_t shortfall = first_keys < window ? window - first_keys : 0;
  return queries * window - shortfall * (shortfall + 1) / 2;
}

/// All about a problem that is independent of the kernel.
template <class Number>
struct attention_shape_t {
  Number kv_heads;  ///< Of the whole batch.
  Number q_length;
  Number kv_length;      ///< Without a causal mask, only the keys inside the window.
  Number window;         ///< At most kv_length.
  Number visible_pairs;  ///< Of all heads.
  Number head_kv_bytes;  ///< The keys and values of one head that some query sees.
  Number kv_bytes;       ///< Those of all heads.
  Number q_bytes;
  Number output_bytes;
  Number partial_bytes;  ///< The partial results of one split.
  bool is_causal;
};

template <class Number>
ORIGAMI_INLINE attention_shape_t<Number> make_attention_shape(const attention_context_t& context,
                                                              const attention_problem_t& problem) {
  check_attention_size(problem);
  const std::size_t window = get_max_visible_keys(problem);
  const Number kv_length = to_float(problem.causal ? problem.kv_length : window);
  const Number kv_heads = to_float(problem.batch * problem.kv_heads);
  const Number q_length = to_float(problem.q_length);
  const Number q_heads = to_float(problem.batch * problem.q_heads);
  const Number rows = q_heads * q_length;
  const Number output_elements = rows * context.output_row_elements;
  const Number head_kv_bytes = min(kv_length, to_float(window + problem.q_length - 1)) * context.kv_row_bytes;
  return {
      .kv_heads = kv_heads,
      .q_length = q_length,
      .kv_length = kv_length,
      .window = to_float(window),
      .visible_pairs = q_heads * to_float(count_visible_pairs(problem)),
      .head_kv_bytes = head_kv_bytes,
      .kv_bytes = head_kv_bytes * kv_heads,
      .q_bytes = rows * context.q_row_bytes,
      .output_bytes = output_elements * context.output_element_bytes,
      .partial_bytes = output_elements * attention_accumulator_bytes,
      .is_causal = problem.causal,
  };
}

/// An iteration is one tile of scores. These counts precede the split of the keys.
template <class Number>
struct attention_tiling_t {
  Number head_groups;  ///< Groups of packed heads in the batch.
  // Of one group.
  Number filled_tiles;  ///< query_tiles before rounding up.
  Number query_tiles;
  Number long_query_tiles;  ///< Those that see nearly as many keys as the longest.
  // Of one query tile.
  Number key_tiles;          ///< Its iterations without a mask.
  Number max_iterations;     ///< Those of the longest.
  Number masked_iterations;  ///< Those that one edge of the mask crosses.

  Number total_iterations;  ///< Of the launch.
};

/// Query tiles whose key count is within this share of the longest count as equally long.
inline constexpr float long_tile_tolerance = 0.125F;

/// Under a causal mask, query tile j from the end has clamp(intercept - j x slope, 0, max_iterations) iterations. Their
/// sum is a constant part and an arithmetic series.
template <class Number>
ORIGAMI_INLINE attention_tiling_t<Number> compute_attention_tiling(const attention_kernel_t<Number>& kernel,
                                                                   const attention_shape_t<Number>& shape) {
  const Number filled_tiles = shape.q_length * kernel.packed_heads / kernel.block_m;
  const Number query_tiles = ceil(filled_tiles);
  const Number key_tiles = ceil(shape.kv_length / kernel.block_n);
  attention_tiling_t<Number> tiling{
      .head_groups = shape.kv_heads * kernel.head_groups,
      .filled_tiles = filled_tiles,
      .query_tiles = query_tiles,
      .long_query_tiles = query_tiles,
      .key_tiles = key_tiles,
      .max_iterations = key_tiles,
      .masked_iterations = 0.F,
      .total_iterations = shape.kv_heads * kernel.head_groups * (query_tiles * key_tiles),
  };
  if (!shape.is_causal) return tiling;

  const Number& slope = kernel.slope;
  tiling.masked_iterations = max(slope * min(filled_tiles, 1.F), 1.F);
  tiling.max_iterations = min(key_tiles, shape.window / kernel.block_n + tiling.masked_iterations);
  const Number long_keys = (shape.kv_length - shape.window) + long_tile_tolerance * shape.window;
  tiling.long_query_tiles = min(query_tiles, ceil(long_keys / kernel.tile_queries));

  // Where several query tiles end in one key tile, each rounds up by half a key tile on average.
  const Number diagonal_tiles = ceil(shape.kv_length / kernel.tile_queries);
  const Number intercept = diagonal_tiles * slope + max(0.5F - 0.5F * slope, 0.F);
  const Number visible_tiles = min(query_tiles, diagonal_tiles);
  const Number constant_tiles = min(floor(max(intercept - tiling.max_iterations, 0.F) / slope) + 1.F, visible_tiles);
  const Number series_mean = intercept - slope * (0.5F * (constant_tiles + visible_tiles - 1.F));
  tiling.total_iterations =
      tiling.head_groups * (constant_tiles * tiling.max_iterations + (visible_tiles - constant_tiles) * series_mean);
  return tiling;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
