// The whole launch of a kernel: grid, split, reduction, workspace, workgroup mapping and stagger.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "origami/ops/gemm/launch/cache_hints.hpp"
#include "origami/ops/gemm/launch/plan.hpp"
#include "origami/select.hpp"
#include "origami/streamk.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

/// The caller's grid, of which 0 means one workgroup for each tile.
constexpr std::size_t resolve_grid(std::size_t grid, const tile_counts_t& tiles) {
  return std::clamp<std::size_t>(grid > 0 ? grid : tiles.total, 1, UINT32_MAX);
}

}  // namespace detail

/// The mapping for a launch of `grid` workgroups. For target_t::triton, `wgm` is GROUP_M and at least 1.
template <class = void>
constexpr workgroup_mapping_t select_workgroup_mapping(const problem_t& problem, const hardware_t& gpu,
                                                       const config_t& config, std::size_t grid,
                                                       profile_t profile = {}) {
  return detail::with_vectorized_number([&]<class Number>(std::type_identity<Number>) ORIGAMI_INLINE_LAMBDA {
    detail::gemm_evaluation_t<Number> evaluation(problem, gpu, config, profile);
    const detail::tile_counts_t tiles = detail::count_tiles(problem, config);
    const std::size_t workgroups = detail::resolve_grid(grid, tiles);
    evaluation.schedule = detail::make_schedule(evaluation, Number(detail::to_float(workgroups)), false);
    return detail::choose_mapping(evaluation, gpu, config, tiles, workgroups);
  });
}

/// The stagger for a launch of `grid` workgroups in tile groups of `wgm`; all zeros for none.
constexpr staggerU_t select_staggerU(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                     std::size_t grid, std::int32_t wgm) {
  detail::check_hardware(gpu);
  const detail::tile_counts_t tiles = detail::count_tiles(problem, config);
  return detail::choose_stagger(problem, gpu, config, tiles, detail::resolve_grid(grid, tiles), wgm);
}

/// The launch of one kernel. Fails, naming the cause, if the kernel cannot run or cannot be launched on this problem.
template <class = void>
constexpr launch_plan_t plan_launch(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                    profile_t profile = {}) {
  return detail::with_vectorized_number([&]<class Number>(std::type_identity<Number>) ORIGAMI_INLINE_LAMBDA {
    return detail::make_plan<Number>(problem, gpu, config, profile);
  });
}

/// The launch of the fastest kernel that can be launched, each evaluated with the split that it would get.
template <config_range Range>
constexpr launch_plan_t plan_launch(const problem_t& problem, const hardware_t& gpu, Range&& configs,
                                    profile_t profile = {}) {
  const auto list = detail::to_contiguous<config_t>(configs);
  const auto can_launch = [&](const config_t& config) {
    if (detail::get_fixed_split(config) == 0) return true;
    const auto context = detail::make_gemm_context(problem, gpu, detail::classify_config(config));
    return detail::get_launch_error({context, problem, gpu, config}, config) == detail::launch_error_t::none;
  };
  const auto& fastest = list[select_index(problem, gpu, list, profile).index];
  if (!can_launch(fastest)) {
    for (const auto& next : rank_configs(problem, gpu, list, profile)) {
      if (can_launch(next.config)) return plan_launch(problem, gpu, next.config, profile);
    }
  }
  return plan_launch(problem, gpu, fastest, profile);
}

}  // namespace origami::inline ORIGAMI_ABI
