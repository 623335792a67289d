// The order in which workgroups take tiles, so that those that share an L2 read the same operands.
#pragma once

#include <algorithm>
#include <cstddef>

#include "origami/numeric/bits.hpp"
#include "origami/ops/gemm/launch/bounds.hpp"
#include "origami/ops/gemm/launch/tile_groups.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// The limit of TensileLite's kernel argument.
inline constexpr std::size_t max_remapped_xcds = 15;

/// With this many tiles for each workgroup, the final, streamed tiles are too few to affect the mapping.
inline constexpr std::size_t min_round_robin_rounds = 8;

/// For the launch in `evaluation.schedule`, which has `grid` workgroups. Chunks stay off: they can deadlock workgroups
/// that wait for each other, and otherwise save few misses.
template <class Number>
ORIGAMI_INLINE workgroup_mapping_t choose_mapping(const gemm_evaluation_t<Number>& evaluation, const hardware_t& gpu,
                                                  const config_t& config, const tile_counts_t& tiles,
                                                  std::size_t grid) {
  if (tiles.total == 0 || tiles.steps == 0) return {.wgmxcc = 1, .wgm = 1};
  const std::size_t xcds = gpu.NUM_XCD;
  const bool can_remap =
      get_first_lane(evaluation.model.rates.xcds) == to_float(xcds) && xcds <= max_remapped_xcds && grid > xcds;
  const std::size_t remap = can_remap ? xcds : 1;
  const bool is_row_major = evaluation.model.context.kernel_class.is_row_major;
  const int compiled_wgm = config.workgroup_mapping;
  if (compiled_wgm > 0 || (compiled_wgm < 0 && !is_row_major))
    return {.wgmxcc = remap, .wgm = std::clamp(compiled_wgm, -max_tile_group, int{max_tile_group})};

  const choice_t remapped = choose_remapped_group(evaluation);
  const workgroup_mapping_t with_remap{.wgmxcc = remap, .wgm = static_cast<int>(remapped.value)};
  // A kernel with a fixed split may number its parts in any order.
  if (remap == 1 || round_down_to_power_of_two(xcds) != xcds || get_fixed_split(config) > 1) return with_remap;
  // Over many rounds a fixed grid takes tiles round-robin, so XCDs partition them as in a data-parallel launch.
  const bool is_round_robin = tiles.total / min_round_robin_rounds >= grid && (grid & (xcds - 1)) == 0;
  // tritonBLAS passes the CU count or a Stream-K grid, and uses `wgmxcc` with its own group size.
  const bool may_interleave =
      is_row_major ? grid == tiles.total && grid != gpu.N_CU : is_round_robin || grid % tiles.total == 0;
  if (!may_interleave) return with_remap;

  const choice_t interleaved =
      choose_interleaved_group(evaluation, tiles, xcds, is_round_robin ? 1 : grid / tiles.total, remapped.value);
  const workgroup_mapping_t without_remap{.wgmxcc = 1, .wgm = static_cast<int>(interleaved.value)};
  if (is_row_major) {
    // Most Triton kernels have no remap, so the group size is the best without one.
    const bool remap_is_faster =
        get_first_lane(compute_remapped_misses(evaluation, Number(interleaved.value))) < interleaved.cost;
    return {.wgmxcc = remap_is_faster ? remap : 1, .wgm = without_remap.wgm};
  }
  // Round-robin assignment splits an XCD's range in every round, so the remap then misses more than predicted.
  return interleaved.cost * (is_round_robin ? 0.75F : 1.F) < remapped.cost ? without_remap : with_remap;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
