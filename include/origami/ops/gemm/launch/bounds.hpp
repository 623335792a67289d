// The grids on which a kernel can be launched, regardless of their latency.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "origami/numeric/bits.hpp"
#include "origami/ops/gemm/hipblaslt.hpp"
#include "origami/ops/gemm/launch/tiles.hpp"
#include "origami/ops/gemm/parameters.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// The split of k that is compiled into the kernel; 0 if the grid determines it.
constexpr std::size_t get_fixed_split(const config_t& config) {
  if (config.split_k > 0) return static_cast<std::size_t>(config.split_k);
  const int split = config.has_tensile_params() ? config.tensile().global_split_u : 1;
  if (split > 1) return static_cast<std::size_t>(split);
  return config.stream_k == 0 ? 1 : 0;
}

/// Of one workgroup.
constexpr std::size_t count_work_items(const hardware_t& gpu, const config_t& config) {
  constexpr std::size_t default_work_items = 256;
  const tensile_params_t& tensile = config.backend.tensile;
  const bool is_tensile = config.has_tensile_params();
  const auto wave_size = static_cast<std::size_t>(std::max(gpu.isa.wave_size, is_tensile ? tensile.wavefront_size : 1));
  const float tensile_waves = is_tensile ? min(read_tensile_waves(make_reader(config)), float{max_gathered_value}) : 0;
  const std::size_t tensile_work_items = static_cast<std::size_t>(tensile_waves) * wave_size;
  return config.waves > 0 ? static_cast<std::size_t>(config.waves) * wave_size
                          : std::max(default_work_items, tensile_work_items);
}

/// The largest grid with fewer than 2^32 work-items.
constexpr std::size_t compute_max_grid(std::size_t work_items) {
  return std::max<std::size_t>(UINT32_MAX / work_items, 1);
}

/// A large divisor of the tile count that is at most `limit`. Such a grid shares no tile, and needs no workspace.
constexpr std::size_t find_dividing_grid(const tile_counts_t& tiles, std::size_t limit) {
  // To run in constant time, each count is factored only into a power of two, small primes and one cofactor.
  constexpr std::size_t small_prime_product = 720720;
  std::size_t grid = 1;
  for (std::size_t factor : {tiles.m, tiles.n, tiles.batch}) {
    const std::size_t max_factor = limit / grid;
    if (factor > max_factor) {
      const std::size_t power_of_two = factor & (~factor + 1);
      const std::size_t odd_part = factor / power_of_two;
      const std::size_t smooth_part = compute_gcd(odd_part, small_prime_product);
      factor = 1;
      for (const std::size_t divisor : {smooth_part, odd_part / smooth_part, odd_part}) {
        if (divisor <= max_factor) factor = divisor;
      }
      factor *= std::min(power_of_two, round_down_to_power_of_two(max_factor / factor));
    }
    grid *= factor;
  }
  return grid;
}

/// The constraints on the grid of one kernel on one problem.
struct grid_bounds_t {
  tile_counts_t tiles;
  std::size_t device_cus;
  std::size_t cus;         ///< Within problem_t::num_cus.
  std::size_t occupancy;   ///< As the config states it, and at least 1.
  std::size_t work_items;  ///< Of one workgroup.
  std::size_t max_grid;
  std::size_t partial_tile_bytes;
  std::size_t workspace_tiles;
  bool has_hipblaslt_limits;
  bool has_work_queue;

  constexpr grid_bounds_t(const gemm_context_t& context, const problem_t& problem, const hardware_t& gpu,
                          const config_t& config)
      : tiles(count_tiles(problem, config)),
        device_cus(gpu.N_CU),
        cus(context.cus),
        occupancy(static_cast<std::size_t>(std::max(config.occupancy, 1))),
        work_items(count_work_items(gpu, config)),
        max_grid(compute_max_grid(work_items)),
        partial_tile_bytes(config.mt.mn() * static_cast<std::size_t>(resolve_partial_element_bytes(
                                                context, make_reader(config)(&config_t::workspace_size_per_elem_c)))),
        workspace_tiles(config.workspace_size / partial_tile_bytes),
        has_hipblaslt_limits(context.traits.has_hipblaslt_limits && can_stream_k(config)),
        has_work_queue(config.stream_k == hipblaslt::work_queue_mode && can_stream_k(config) &&
                       get_fixed_split(config) == 0) {}

  [[nodiscard]] constexpr bool fits_workspace(std::size_t grid) const {
    return grid <= workspace_tiles || !tiles.are_shared_by(grid);
  }

  /// Whether `grid` can be launched with a tree reduction, or with none.
  [[nodiscard]] constexpr bool allows_tree_grid(std::size_t grid) const {
    if (grid > max_grid || !fits_workspace(grid)) return false;
    if (!has_hipblaslt_limits) return true;
    const std::size_t total_steps = math::saturating_multiply(tiles.total, tiles.steps);
    return total_steps < std::min(std::size_t{hipblaslt::total_step_limit}, hipblaslt::work_item_limit / work_items) &&
           std::max(tiles.steps, total_steps / grid) < hipblaslt::step_limit &&
           (grid <= hipblaslt::max_flag_count || !tiles.are_shared_by(grid));
  }

  /// The largest split, of at least one step for each part, within `workgroup_count` in total; at least 1.
  [[nodiscard]] constexpr std::size_t get_max_split(std::size_t workgroup_count) const {
    const std::size_t grid = std::min({workgroup_count, max_grid, workspace_tiles});
    return std::max<std::size_t>(std::min(grid / tiles.total, tiles.steps), 1);
  }

  /// One workgroup for each tile or, if that exceeds max_grid, a smaller grid that the workspace allows.
  [[nodiscard]] constexpr std::size_t get_data_parallel_grid() const {
    if (tiles.total <= max_grid) return std::max<std::size_t>(tiles.total, 1);
    if (has_hipblaslt_limits) {
      const std::size_t resident_grid = std::min({cus * occupancy, hipblaslt::max_flag_count, max_grid});
      if (fits_workspace(resident_grid)) return resident_grid;
    }
    const std::size_t dividing_grid = find_dividing_grid(tiles, max_grid);
    const std::size_t cu_grid = std::min(cus, max_grid);
    return dividing_grid < cu_grid && fits_workspace(cu_grid) ? cu_grid : dividing_grid;
  }

  /// The smallest grid that needs no more rounds of whole tiles than one workgroup on each CU does.
  [[nodiscard]] constexpr std::size_t get_balanced_grid() const {
    return math::safe_ceil_div(tiles.total, math::safe_ceil_div(tiles.total, cus));
  }

  [[nodiscard]] constexpr std::size_t get_work_queue_grid() const {
    return std::min(tiles.total, cus * std::min(occupancy, std::size_t{hipblaslt::max_work_queue_occupancy}));
  }
};

}  // namespace origami::inline ORIGAMI_ABI::detail
