// The inputs that the tests of launches share, and the limits that every result must satisfy.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "kernel_walk.hpp"
#include "origami/launch.hpp"

namespace launch_cases {

using namespace origami;
using namespace origami::streamk;
using enum data_type_t;
using enum grid_selection_t;
using kernel_walk::work_t;

inline constexpr const hardware_t& mi300x = gpus::mi300x;
inline constexpr std::size_t mib = std::size_t{1} << 20U;
inline constexpr std::array modes{number_of_cus, min_resources, energy_aware, reduction_cost_aware,
                                  data_parallel, analytical,    k_split_aware};
inline constexpr config_t stream_k_config{.mt = {128, 128, 64}, .occupancy = 1, .workspace_size = 128 * mib};

constexpr problem_t make_problem(dim3_t size, std::size_t batch = 1, data_type_t type = BFloat16) {
  return {
      .size = size, .batch = batch, .a_transpose = transpose_t::T, .a_dtype = type, .b_dtype = type, .d_dtype = type};
}

inline constexpr problem_t long_k = make_problem({256, 256, 65536});
inline constexpr problem_t large_cube = make_problem({8192, 8192, 8192});
/// One tile more than the CUs.
inline constexpr problem_t uneven = make_problem({128 * 5, 128 * 61, 1024});

struct case_t {
  hardware_t gpu;
  problem_t problem;
  config_t config;

  [[nodiscard]] std::size_t cus() const { return problem.num_cus > 0 ? std::min(problem.num_cus, gpu.N_CU) : gpu.N_CU; }
};

/// Seeded, so that a failure names its case. Dimensions have up to `max_tiles` tiles.
inline case_t make_random_case(unsigned seed, double max_tiles) {
  std::mt19937_64 random(seed);
  const auto draw_from = [&]<class Value>(std::initializer_list<Value> values) {
    return values.begin()[random() % values.size()];
  };
  const auto draw_log_uniform = [&](double maximum) {
    return static_cast<std::size_t>(std::pow(maximum, static_cast<double>(random() % 1000) / 999));
  };
  static const std::vector<hardware_t> all(gpus::all.begin(), gpus::all.end());
  hardware_t gpu =
      random() % 2 == 0 ? all[random() % all.size()] : draw_from({gpus::mi300x, gpus::mi355x, gpus::mi300a});
  if (random() % 8 == 0) gpu.N_CU = draw_log_uniform(400);

  config_t config{
      .mt = {draw_from({16UL, 48UL, 64UL, 128UL}), draw_from({16UL, 64UL, 96UL, 128UL}), draw_from({16UL, 32UL})}};
  config.occupancy = draw_from({-1, 0, 1, 2, 4});
  config.workgroup_mapping = draw_from({0, 0, 0, 0, 0, 0, 5, -3, 4000});
  config.cache_hints_b = draw_from({0, 0, 0, 4});
  config.workspace_size = draw_from({0UL, mib / 4, 8 * mib, 128 * mib, SIZE_MAX, SIZE_MAX});
  config.workspace_size_per_elem_c = config.workspace_size == SIZE_MAX ? SIZE_MAX : draw_from({0UL, 4UL, 8UL});
  config.reduction_strategy =
      draw_from({reduction_t::none, reduction_t::none, reduction_t::none, reduction_t::tree, reduction_t::parallel});
  config.stream_k = draw_from({3, 5});
  config.target = draw_from({target_t::tensilelite, target_t::tensilelite, target_t::triton});
  config.grid_selection = random() % 3 == 0 ? modes[random() % modes.size()] : k_split_aware;

  const auto draw_dimension = [&](std::size_t tile, double maximum) {
    return draw_log_uniform(maximum) * tile - (random() % 2 == 0 ? 0 : random() % tile);
  };
  problem_t problem =
      make_problem({draw_dimension(config.mt.m, max_tiles), draw_dimension(config.mt.n, max_tiles),
                    draw_dimension(config.mt.k, 1000)},
                   random() % 4 == 0 ? draw_log_uniform(6) : 1, draw_from({Half, BFloat16, Float, Int8}));
  problem.num_cus = random() % 4 == 0 ? draw_log_uniform(400) : 0;
  return {gpu, problem, config};
}

inline void check_mapping(const workgroup_mapping_t& mapping, const config_t& config, std::size_t grid) {
  CHECK((mapping.wgmxcc >= 1 && mapping.wgmxcc <= std::min<std::size_t>(15, grid)));
  CHECK((mapping.wgm >= (config.target == target_t::triton ? 1 : -511) && mapping.wgm <= 511 && mapping.wgm != 0));
  CHECK(mapping.wgmxccchunk == 0);
  CHECK(mapping.wgmxccsplitk == 0);
}

inline void check_stagger(const staggerU_t& stagger, std::size_t steps) {
  if (stagger == staggerU_t{}) return;
  CHECK((std::has_single_bit(stagger.staggerU) && stagger.staggerU >= 2 && stagger.staggerU <= 64));
  CHECK(stagger.staggerUMapping <= 1);
  REQUIRE(stagger.staggerUStrideShift <= 31);
  CHECK((stagger.staggerU << stagger.staggerUStrideShift) <= steps);
}

inline void check_plan(const launch_plan_t& plan, const case_t& test_case) {
  const work_t work(test_case.problem, test_case.config);
  const config_t& config = test_case.config;
  CHECK(plan.tiles == work.count_tiles());
  REQUIRE((plan.grid >= 1 && plan.grid < 16 * mib));
  CHECK((std::isfinite(plan.latency) && plan.latency > 0));
  check_mapping(plan.mapping, config, plan.grid);
  check_stagger(plan.stagger, work.steps);

  const bool shares = plan.tiles % plan.grid != 0;
  const std::size_t element_bytes = config.workspace_size_per_elem_c == 8 ? 8 : 4;
  CHECK(plan.workspace_bytes == (shares ? plan.grid * config.mt.mn() * element_bytes : 0));
  CHECK(plan.workspace_bytes <= config.workspace_size);
  CHECK((plan.reduction != reduction_t::none) == shares);
  CHECK((plan.kind == launch_kind_t::data_parallel) == (plan.grid == plan.tiles));
  CHECK((plan.kind == launch_kind_t::split_k) == (plan.split > 1));
  if (plan.split > 1) CHECK(plan.grid == plan.split * plan.tiles);
  if (plan.reduction == reduction_t::parallel) CHECK((plan.split >= 2 && plan.split <= work.steps));
  // Workgroups that wait for each other must all be resident.
  const auto occupancy =
      static_cast<std::size_t>(config.target == target_t::triton ? 1 : std::max(config.occupancy, 1));
  if (plan.reduction == reduction_t::tree) CHECK(plan.grid <= test_case.cus() * occupancy);
}

}  // namespace launch_cases
