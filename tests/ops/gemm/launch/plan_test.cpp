// Whole plans.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <list>
#include <utility>
#include <vector>

#include "cases.hpp"

namespace {
namespace launch_test {

using namespace launch_cases;

TEST_CASE("the plan is the launch that selection evaluated, and the one that the single calls give") {
  for (unsigned seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    auto [gpu, problem, config] = make_random_case(seed, 100);
    config.grid_selection = k_split_aware;
    config.reduction_strategy = reduction_t::none;
    const launch_plan_t plan = plan_launch(problem, gpu, config);
    const estimate_t estimate = explain(problem, gpu, config);
    CHECK(plan.latency == estimate.latency);
    CHECK(static_cast<double>(plan.grid) == estimate.grid);
    CHECK(plan.reduction == estimate.reduction);
    if (config.workspace_size != 0) CHECK(plan.grid == select_grid_size(problem, gpu, config, k_split_aware));
    CHECK(plan.mapping == select_workgroup_mapping(problem, gpu, config, plan.grid));
    CHECK(plan.stagger == select_staggerU(problem, gpu, config, plan.grid, plan.mapping.wgm));
  }
}

TEST_CASE("tiles are shared where that is faster, and only by a kernel that can") {
  CHECK(plan_launch(long_k, mi300x, stream_k_config).kind == launch_kind_t::split_k);
  CHECK(plan_launch(uneven, mi300x, stream_k_config).kind == launch_kind_t::stream_k);
  CHECK(plan_launch(make_problem({256, 256, 64}), mi300x, stream_k_config).kind == launch_kind_t::data_parallel);
  CHECK(plan_launch(make_problem({128 * 16, 128 * 19, 8192}), mi300x, stream_k_config).kind ==
        launch_kind_t::data_parallel);

  config_t data_parallel_config = stream_k_config;
  SUBCASE("no workspace") { data_parallel_config.workspace_size = 0; }
  SUBCASE("not Stream-K") { data_parallel_config.stream_k = 0; }
  SUBCASE("data-parallel grid_selection") { data_parallel_config.grid_selection = data_parallel; }
  SUBCASE("workspace for one part of each tile") { data_parallel_config.workspace_size = 4 * 128 * 128 * 4; }
  for (const problem_t& problem : {long_k, uneven}) {
    const launch_plan_t plan = plan_launch(problem, mi300x, data_parallel_config);
    CHECK(plan.grid == plan.tiles);
    CHECK(plan.latency > plan_launch(problem, mi300x, stream_k_config).latency);
  }
}

TEST_CASE("tiles are not streamed where that would increase L2 misses too much") {
  const problem_t problem = make_problem({128 * 20, 128 * 27, 65536});
  config_t cu_grid_config = stream_k_config;
  cu_grid_config.grid_selection = number_of_cus;
  CHECK(plan_launch(problem, mi300x, stream_k_config).kind == launch_kind_t::data_parallel);
  CHECK(plan_launch(problem, mi300x, stream_k_config).latency < plan_launch(problem, mi300x, cu_grid_config).latency);
}

TEST_CASE("doubling a size never lowers the latency of a Stream-K kernel") {
  int shared_count = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    auto [gpu, problem, config] = make_random_case(seed, seed % 2 == 0 ? 6 : 40);
    config.workspace_size = std::max(config.workspace_size, 8 * mib);
    config.grid_selection = k_split_aware;
    for (std::size_t* size : {&problem.size.m, &problem.size.n, &problem.size.k}) *size = (*size + 127) / 128 * 128;
    const estimate_t estimate = explain(problem, gpu, config);
    shared_count += estimate.reduction != reduction_t::none ? 1 : 0;
    for (std::size_t* size : {&problem.size.m, &problem.size.n, &problem.size.k, &problem.batch}) {
      *size *= 2;
      CHECK(compute_total_latency(problem, gpu, config) >= estimate.latency * (1 - 1e-5));
      *size /= 2;
    }
    config.workspace_size = 0;
    CHECK(estimate.latency <= compute_total_latency(problem, gpu, config));
  }
  CHECK(shared_count > 500);
}

TEST_CASE("a workspace that fits exactly is used, and wide accumulators take more of it") {
  for (const auto& [type, bytes] : {std::pair{Half, 4UL}, {Double, 8UL}, {ComplexDouble, 16UL}}) {
    const std::size_t tile_bytes = bytes * 64 * 64;
    config_t config{.mt = {64, 64, 16}, .workspace_size = 3 * tile_bytes};
    const problem_t problem = make_problem({64, 64, 1 << 20}, 1, type);
    CHECK(plan_launch(problem, mi300x, config).workspace_bytes == 3 * tile_bytes);
    --config.workspace_size;
    CHECK(plan_launch(problem, mi300x, config).workspace_bytes == 2 * tile_bytes);
  }
}

TEST_CASE("a split that the kernel fixes is kept, or throws") {
  config_t config{.mt = {128, 128, 64}, .split_k = 8};
  const launch_plan_t plan = plan_launch(long_k, mi300x, config);
  CHECK((plan.grid == 32 && plan.split == 8 && plan.reduction == reduction_t::parallel));
  CHECK(plan.workspace_bytes == 32 * 128 * 128 * 4);
  CHECK(plan.latency == compute_total_latency(long_k, mi300x, config));
  CHECK(plan_launch(long_k, mi300x, {.mt = config.mt, .backend = tensile_params_t{.global_split_u = 8}}).grid == 32);

  config.workspace_size = plan.workspace_bytes - 1;
  CHECK_THROWS_WITH(plan_launch(long_k, mi300x, config), doctest::Contains("config.workspace_size"));
  CHECK(plan_launch(long_k, mi300x, std::array{config, config_t{.mt = config.mt}}).split == 1);
  CHECK_THROWS_WITH(plan_launch(long_k, mi300x, std::array{config}), doctest::Contains("config.workspace_size"));
}

TEST_CASE("tile and split are chosen together") {
  std::list<config_t> configs{{.mt = {16, 16, 64}}, {.mt = {128, 128, 64}}};
  CHECK(plan_launch(long_k, mi300x, configs).config.mt.m == 16);
  for (config_t& config : configs) config.workspace_size = 128 * mib;
  const launch_plan_t plan = plan_launch(long_k, mi300x, configs);
  CHECK((plan.config.mt.m == 128 && plan.split > 1));
  CHECK(plan.latency == select_config(long_k, mi300x, configs).latency);
}

TEST_CASE("a profile reaches the plan") {
  const profile_entry_t fast_reduction{"cdna3", family_t::tensile, {.reduce_launch_ns = 100, .fixup_ns = 100}};
  const profile_entry_t slow_reduction{"cdna3", family_t::tensile, {.reduce_launch_ns = 12000, .fixup_ns = 10000}};
  const problem_t problem = make_problem({256, 256, 1024});
  CHECK(plan_launch(problem, mi300x, stream_k_config, {&fast_reduction, 1}).split > 1);
  CHECK(plan_launch(problem, mi300x, stream_k_config, {&slow_reduction, 1}).split == 1);
  CHECK(plan_launch(problem, mi300x, std::array{stream_k_config}, {&fast_reduction, 1}).split > 1);
  CHECK(plan_launch(problem, mi300x, std::array{stream_k_config}, {&slow_reduction, 1}).split == 1);
}

TEST_CASE("an empty problem is a legal call") {
  for (const problem_t& problem : {make_problem({0, 512, 512}), make_problem({512, 0, 512}),
                                   make_problem({512, 512, 0}), make_problem({512, 512, 512}, 0)}) {
    for (const grid_selection_t mode : modes) CHECK(select_grid_size(problem, mi300x, stream_k_config, mode) >= 1);
    CHECK(select_reduction(problem, mi300x, stream_k_config, k_split_aware) == reduction_t::tree);
    CHECK(select_workgroup_mapping(problem, mi300x, stream_k_config, 304) ==
          workgroup_mapping_t{.wgmxcc = 1, .wgm = 1});
    CHECK(select_staggerU(problem, mi300x, stream_k_config, 304, 1) == staggerU_t{});
    const launch_plan_t plan = plan_launch(problem, mi300x, stream_k_config);
    CHECK(plan.grid == std::max<std::size_t>(plan.tiles, 1));
    CHECK((plan.reduction == reduction_t::none && plan.workspace_bytes == 0));
  }
}

TEST_CASE("bad input throws an error that names the field") {
  const config_t empty_tile{.mt = {128, 0, 64}};
  CHECK_THROWS_WITH(select_grid_size(large_cube, mi300x, empty_tile, data_parallel), doctest::Contains("config.mt"));
  CHECK_THROWS_WITH(select_workgroup_mapping(large_cube, mi300x, empty_tile, 1), doctest::Contains("config.mt"));
  CHECK_THROWS_WITH(compute_number_of_output_tiles(0, 1, 1, 1, 1), doctest::Contains("tile is 0x1"));
  CHECK_THROWS_WITH(plan_launch(large_cube, mi300x, {.mt = {256, 256, 256}}), doctest::Contains("LDS"));
  CHECK_THROWS_WITH(plan_launch(large_cube, mi300x, std::vector<config_t>{}), doctest::Contains("empty"));
  hardware_t none = mi300x;
  none.N_CU = 0;
  CHECK_THROWS_WITH(select_grid_size(large_cube, none, stream_k_config, energy_aware),
                    doctest::Contains("hardware.N_CU"));
}

struct results_t {
  launch_plan_t plan;
  std::array<std::size_t, modes.size()> grids{};
  reduction_t reduction;
  hybrid_mode_t hybrid;
  workgroup_mapping_t mapping;
  staggerU_t stagger;

  constexpr explicit results_t(const problem_t& problem)
      : plan(plan_launch(problem, mi300x, std::array{stream_k_config, config_t{.mt = {256, 256, 32}}})),
        reduction(select_reduction(problem, mi300x, stream_k_config, k_split_aware)),
        hybrid(select_hybrid_mode(problem, mi300x, stream_k_config, 100)),
        mapping(select_workgroup_mapping(problem, mi300x, stream_k_config, 0)),
        stagger(select_staggerU(problem, mi300x, stream_k_config, 0, mapping.wgm)) {
    for (std::size_t index = 0; index < modes.size(); ++index)
      grids[index] = select_grid_size(problem, mi300x, stream_k_config, modes[index]);
  }

  bool operator==(const results_t&) const = default;
};

template <problem_t Problem>
bool check_constexpr_agreement() {
  constexpr results_t compiled(Problem);
  problem_t problem = Problem;  // Not const, or the compiler would evaluate this one too.
  return results_t(problem) == compiled;
}

TEST_CASE("compile time and run time agree") {
  CHECK(check_constexpr_agreement<long_k>());
  CHECK(check_constexpr_agreement<uneven>());
  CHECK(check_constexpr_agreement<large_cube>());
  CHECK(check_constexpr_agreement<make_problem({3001, 777, 5000}, 3, Float)>());
}

}  // namespace launch_test
}  // namespace
