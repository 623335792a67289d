// The grid and the reduction of a Stream-K kernel.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "cases.hpp"

namespace {
namespace launch_grid_test {

using namespace launch_cases;

TEST_CASE("each mode gives its documented grid") {
  for (unsigned seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    const case_t test_case = make_random_case(seed, 100);
    const auto grid = [&](grid_selection_t mode) {
      return select_grid_size(test_case.problem, test_case.gpu, test_case.config, mode);
    };
    const std::size_t tiles = work_t(test_case.problem, test_case.config).count_tiles();
    const std::size_t cus = test_case.cus();
    CHECK(grid(number_of_cus) == cus);
    CHECK(grid(static_cast<grid_selection_t>(99)) == cus);
    CHECK(grid(min_resources) == std::min(tiles, cus));
    CHECK(grid(energy_aware) <= std::min(tiles, cus));
    CHECK(math::safe_ceil_div(tiles, grid(energy_aware)) == math::safe_ceil_div(tiles, cus));
    CHECK((grid(reduction_cost_aware) >= 1 && grid(reduction_cost_aware) <= cus));
    CHECK(grid(data_parallel) == tiles);
    CHECK((grid(analytical) == tiles || (grid(analytical) % tiles == 0 && grid(analytical) <= cus)));

    const std::size_t k_split_grid = grid(k_split_aware);
    const auto occupancy = static_cast<std::size_t>(std::max(test_case.config.occupancy, 1));
    CHECK((k_split_grid % tiles == 0 || (tiles > cus && k_split_grid <= cus * occupancy)));
    const std::size_t element_bytes = test_case.config.workspace_size_per_elem_c;
    const bool is_forced_split =
        test_case.config.reduction_strategy == reduction_t::parallel && k_split_grid == 2 * tiles;
    if (tiles % k_split_grid != 0 && element_bytes != SIZE_MAX && !is_forced_split) {
      CHECK(k_split_grid * test_case.config.mt.mn() * element_bytes <= test_case.config.workspace_size);
    }
    CHECK(select_reduction(test_case.problem, test_case.gpu, test_case.config, analytical) == reduction_t::tree);
    check_mapping(select_workgroup_mapping(test_case.problem, test_case.gpu, test_case.config, k_split_grid),
                  test_case.config, k_split_grid);
  }
}

TEST_CASE("a parallel reduction gets at least twice the tiles, with or without config.reduction_strategy") {
  int parallel = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    auto [gpu, problem, config] = make_random_case(seed, 12);
    if (select_reduction(problem, gpu, config, k_split_aware) != reduction_t::parallel) continue;
    ++parallel;
    const std::size_t tiles = work_t(problem, config).count_tiles();
    const std::size_t grid = select_grid_size(problem, gpu, config, k_split_aware);
    CHECK((grid % tiles == 0 && grid >= 2 * tiles));
    config.reduction_strategy = reduction_t::parallel;
    CHECK(select_grid_size(problem, gpu, config, k_split_aware) == grid);
    CHECK(select_grid_size(problem, gpu, config, k_split_aware, 1) == 2 * tiles);
  }
  CHECK(parallel > 50);
}

TEST_CASE("a parallel reduction gets twice the tiles even if the workspace is too small, since the host checks it") {
  const config_t tile_only{.mt = stream_k_config.mt};
  REQUIRE(select_reduction({.size = long_k.size}, mi300x, tile_only, k_split_aware) == reduction_t::parallel);
  config_t config{.mt = tile_only.mt, .workspace_size_per_elem_c = 4, .reduction_strategy = reduction_t::parallel};
  for (const std::size_t workspace_size : {0UL, 1024UL, 7 * tile_only.mt.mn() * 4}) {
    config.workspace_size = workspace_size;
    CHECK(select_grid_size(long_k, mi300x, config, k_split_aware) == 8);
    CHECK(plan_launch(long_k, mi300x, config).reduction != reduction_t::parallel);
  }
  config.reduction_strategy = reduction_t::none;
  CHECK(select_grid_size(long_k, mi300x, config, k_split_aware, reduction_t::parallel) == 8);
}

TEST_CASE("a grid that shares tiles stays within hipBLASLt's flags") {
  const problem_t problem = make_problem({64, 8563, 65536}, 1, Half);
  config_t config{.mt = {16, 16, 64}, .occupancy = 8, .workspace_size = 128 * mib};
  for (config.stream_k = 3; config.stream_k <= 5; ++config.stream_k) {
    const launch_plan_t plan = plan_launch(problem, gpus::mi355x, config);
    CHECK(plan.grid <= 1792);
    CHECK(plan.grid == select_grid_size(problem, gpus::mi355x, config, k_split_aware));
    CHECK(plan.latency == compute_total_latency(problem, gpus::mi355x, config));
  }
}

TEST_CASE("past 2^24 steps in total, Tensile's Stream-K is planned and predicted as data-parallel") {
  const problem_t problem = make_problem({128 * 5, 128 * 61, std::size_t{64} * 55008});
  config_t config = stream_k_config;
  CHECK(explain(problem, mi300x, config).grid == 305);
  for (const grid_selection_t mode : modes) {
    config.grid_selection = mode;
    const launch_plan_t plan = plan_launch(problem, mi300x, config);
    CHECK(plan.kind == launch_kind_t::data_parallel);
    CHECK(plan.latency == compute_total_latency(problem, mi300x, config));
  }
  config.grid_selection = number_of_cus;
  CHECK(plan_launch(make_problem({128 * 5, 128 * 61, std::size_t{64} * 55007}), mi300x, config).grid == 304);
  config.target = target_t::generic;
  CHECK(plan_launch(problem, mi300x, config).grid == 304);
}

TEST_CASE("a launch with under two workgroups a tile has no parallel reduction") {
  config_t config = stream_k_config;
  SUBCASE("reduction unset") {}
  SUBCASE("parallel reduction requested") { config.reduction_strategy = reduction_t::parallel; }
  const problem_t over_half_the_cus = make_problem({128 * 9, 128 * 17, 65536});
  for (const problem_t& problem : {over_half_the_cus, uneven, large_cube}) {
    const launch_plan_t plan = plan_launch(problem, mi300x, config);
    CHECK(plan.grid < 2 * plan.tiles);
    CHECK(plan.reduction != reduction_t::parallel);
    CHECK(select_reduction(problem, mi300x, config, k_split_aware) == reduction_t::tree);
  }
}

TEST_CASE("a launch stays under 2^32 work-items") {
  const problem_t problem = make_problem({524288, 98304, 128});
  for (const int waves : {0, 16}) {
    config_t config{.mt = {32, 96, 32}, .waves = waves};
    for (const grid_selection_t mode : modes) {
      const std::size_t grid = select_grid_size(problem, mi300x, config, mode);
      CHECK((grid >= mi300x.N_CU / 2 && grid * (waves == 0 ? 256 : 1024) <= UINT32_MAX));
    }
    CHECK(plan_launch(problem, mi300x, config).kind == launch_kind_t::persistent);
    config.stream_k = 0;
    CHECK_THROWS_WITH(plan_launch(problem, mi300x, config), doctest::Contains("workgroups that a launch holds"));
  }
  CHECK(select_grid_size(problem, mi300x, {.mt = {32, 96, 32}, .waves = 1}, data_parallel) == 16 * mib);

  // More than 2^64 tiles, of which no power of two divides the count.
  const std::size_t odd = (std::size_t{1} << 36U) + 1;
  const launch_plan_t plan = plan_launch(make_problem({odd, odd, 64}), mi300x, {.mt = {1, 1, 16}});
  CHECK((plan.tiles == SIZE_MAX && plan.kind == launch_kind_t::persistent &&
         odd % plan.grid * (odd % plan.grid) % plan.grid == 0));
}

TEST_CASE("TensileLite's partial problems and configs give the same launch as complete ones") {
  for (const problem_t& complete : {long_k, uneven, large_cube}) {
    const launch_plan_t plan = plan_launch(complete, mi300x, stream_k_config);
    const reduction_t reduction =
        select_reduction({.size = complete.size}, mi300x, {.mt = stream_k_config.mt}, k_split_aware);
    CHECK((reduction == reduction_t::parallel) == (plan.reduction == reduction_t::parallel));

    // The types of A and B are those of alpha and beta.
    problem_t partial{
        .size = complete.size, .a_transpose = transpose_t::T, .a_dtype = Float, .b_dtype = Float, .mi_dtype = BFloat16};
    config_t config = stream_k_config;
    config.reduction_strategy = reduction;
    CHECK(select_grid_size(partial, mi300x, config, k_split_aware, 0) == plan.grid);
    config.workspace_size = config.workspace_size_per_elem_c = SIZE_MAX;
    CHECK(select_grid_size(partial, mi300x, config, k_split_aware, 0) == plan.grid);

    partial = {.size = complete.size, .a_dtype = BFloat16, .b_dtype = BFloat16};
    check_mapping(select_workgroup_mapping(partial, mi300x, {.mt = {256, 256, 256}}, plan.grid), config, plan.grid);
  }
  CHECK(select_grid_size(long_k, mi300x, {.mt = stream_k_config.mt, .workspace_size_per_elem_c = 4}, k_split_aware) ==
        4);
  CHECK(select_grid_size(long_k, mi300x, {.mt = stream_k_config.mt, .stream_k = 0}, number_of_cus) == 4);
}

TEST_CASE("the CU budget comes from the argument, else from the problem") {
  problem_t problem = large_cube;
  problem.num_cus = 64;
  CHECK(select_grid_size(problem, mi300x, stream_k_config, number_of_cus) == 64);
  CHECK(select_grid_size(problem, mi300x, stream_k_config, number_of_cus, 100) == 100);
  CHECK(select_grid_size(large_cube, mi300x, stream_k_config, number_of_cus, SIZE_MAX) == 304);

  CHECK(select_hybrid_mode(large_cube, mi300x, stream_k_config, 0) == hybrid_mode_t::static_);
  CHECK(select_hybrid_mode(large_cube, mi300x, stream_k_config, 64) == hybrid_mode_t::dynamic);
  CHECK(select_hybrid_mode(problem, mi300x, stream_k_config, 0) == hybrid_mode_t::dynamic);
  CHECK(select_hybrid_mode(long_k, mi300x, stream_k_config, 64) == hybrid_mode_t::static_);
  CHECK(select_hybrid_mode(problem, mi300x, {.mt = stream_k_config.mt, .stream_k = 3}, 0) == hybrid_mode_t::static_);

  CHECK(select_hybrid_mode(problem, gpus::mi300a, stream_k_config, 0) == hybrid_mode_t::static_);

  hardware_t one_cu = mi300x;
  one_cu.N_CU = 1;
  one_cu.lds_capacity = one_cu.L2_capacity = std::size_t{1} << 40U;
  check_plan(plan_launch(large_cube, one_cu, stream_k_config), {one_cu, large_cube, stream_k_config});
  CHECK(plan_launch(large_cube, one_cu, stream_k_config).mapping.wgmxcc == 1);
}

static_assert(compute_number_of_output_tiles(128, 64, 129, 64, 3) == 6);
static_assert(compute_number_of_output_tiles(1, 1, SIZE_MAX, SIZE_MAX, 1) == SIZE_MAX);

}  // namespace launch_grid_test
}  // namespace
