// The step at which each workgroup enters the k loop.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "origami/numeric/bits.hpp"
#include "origami/ops/gemm/context.hpp"
#include "origami/ops/gemm/launch/tiles.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// The interleaving of memory channels, and Tensile's default stride between starting points.
inline constexpr std::size_t channel_bytes = 256;
/// Rows whose pitch is a multiple of this map to at most a quarter of an L2's 16 channels.
inline constexpr std::size_t conflicting_pitch_bytes = 4 * channel_bytes;
inline constexpr std::size_t max_starting_points = 16;
/// Skipped steps run last, after the L2 has evicted their operands, so at most one step in this many is skipped.
inline constexpr std::size_t steps_per_skipped_step = 8;

/// The k steps of one XCD's concurrent tiles whose operands fit in half of its L2, for one workgroup on each CU.
constexpr double count_cached_steps(const problem_t& problem, const hardware_t& gpu, const dim3_t& tile,
                                    std::int32_t wgm) {
  const auto to_real = [](auto value) { return static_cast<double>(value); };
  const double tile_count = to_real(math::safe_ceil_div(get_cu_count(gpu, problem.num_cus), gpu.NUM_XCD));
  const double columns = std::min(std::max(to_real(wgm), -to_real(wgm)), tile_count);
  const double a_bytes = tile_count / columns * to_real(tile.mk()) * data_type_to_bytes(problem.a_dtype);
  const double b_bytes = columns * to_real(tile.nk()) * data_type_to_bytes(problem.b_dtype);
  return to_real(gpu.L2_capacity) / 2 / (a_bytes + b_bytes);
}

/// Staggers workgroups whose rows along k would conflict on memory channels. hipBLASLt passes no transposes and no
/// leading dimensions, so both operands are assumed to be packed and k-major, the only layout that has such conflicts.
constexpr staggerU_t choose_stagger(const problem_t& unresolved_problem, const hardware_t& gpu, const config_t& config,
                                    const tile_counts_t& tiles, std::size_t grid, std::int32_t wgm) {
  // Only Tensile's kernels take a stagger, and workgroups that share tiles are at different steps already.
  if (classify_config(config).is_row_major || tiles.total == 0 || wgm == 0 || tiles.are_shared_by(grid)) return {};
  const problem_t problem = resolve_defaults(unresolved_problem);
  const auto a_bits = static_cast<std::size_t>(datatype_to_bits(problem.a_dtype));
  const auto b_bits = static_cast<std::size_t>(datatype_to_bits(problem.b_dtype));
  const bool a_conflicts = tiles.m > 1 && problem.size.k * a_bits % (8 * conflicting_pitch_bytes) == 0;
  const bool b_conflicts = tiles.n > 1 && problem.size.k * b_bits % (8 * conflicting_pitch_bytes) == 0;
  if (!a_conflicts && !b_conflicts) return {};

  // Workgroups that share a panel of the staggered operand stay synchronized, so the larger operand is staggered.
  const bool staggers_a = a_conflicts && (!b_conflicts || problem.size.m * a_bits >= problem.size.n * b_bits);
  const std::size_t step_bits = config.mt.k * (staggers_a ? a_bits : b_bits);
  std::size_t shift = 0;
  while (step_bits << shift < 8 * channel_bytes) ++shift;

  // The other operand is read at every starting point, so the L2 must hold all steps between them.
  const double max_skipped_steps =
      static_cast<double>(tiles.steps / steps_per_skipped_step);  // NOLINT(*-integer-division)
  const auto span =
      static_cast<std::size_t>(std::min(count_cached_steps(problem, gpu, config.mt, wgm), max_skipped_steps));
  const std::size_t point_count =
      round_down_to_power_of_two(std::min({span >> shift, staggers_a ? tiles.m : tiles.n, max_starting_points}));
  if (point_count < 2) return {};
  return {.staggerUMapping = staggers_a ? 0U : 1U, .staggerU = point_count, .staggerUStrideShift = shift};
}

}  // namespace origami::inline ORIGAMI_ABI::detail
