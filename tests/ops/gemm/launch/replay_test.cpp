// Replays plans as a kernel would run them.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "cases.hpp"
#include "hipblaslt_host.hpp"

namespace {
namespace launch_replay_test {

using namespace launch_cases;

/// Whether the workgroups, between them, do each step of each tile exactly once.
bool does_all_work_once(const work_t& work, std::size_t grid, const workgroup_mapping_t& mapping) {
  std::vector<std::array<std::size_t, 2>> done;
  for (std::size_t index = 0; index < grid; ++index) {
    for (const auto& piece : work.list_pieces(kernel_walk::remap_index(index, grid, mapping), grid)) {
      const kernel_walk::tile_t tile = work.get_tile(piece.serial, mapping.wgm);
      if (tile.m >= work.tiles_m || tile.n >= work.tiles_n || tile.batch >= work.batch) return false;
      const std::size_t start = ((tile.batch * work.tiles_n + tile.n) * work.tiles_m + tile.m) * work.steps;
      done.push_back({start + piece.first, start + piece.end});
    }
  }
  std::sort(done.begin(), done.end());
  std::size_t reached = 0;
  for (const auto& piece : done) {
    if (piece[0] != reached) return false;
    reached = piece[1];
  }
  return reached == work.count_tiles() * work.steps;
}

TEST_CASE("the replay visits tiles in the order of the kernels") {
  const auto list_positions = [](std::size_t grid, const workgroup_mapping_t& mapping) {
    std::vector<std::size_t> positions(grid);
    for (std::size_t index = 0; index < grid; ++index)
      positions[index] = kernel_walk::remap_index(index, grid, mapping);
    return positions;
  };
  CHECK(list_positions(7, {.wgmxcc = 2}) == std::vector<std::size_t>{0, 4, 1, 5, 2, 6, 3});
  CHECK(list_positions(10, {.wgmxccchunk = 2, .wgmxcc = 2}) == std::vector<std::size_t>{0, 2, 1, 3, 4, 6, 5, 7, 8, 9});

  const auto list_tile_order = [](target_t target, int wgm) {
    const work_t work(make_problem({3, 3, 1}), {.mt = {1, 1, 1}, .target = target});
    std::vector<std::size_t> digits(9);
    for (std::size_t index = 0; index < 9; ++index)
      digits[index] = 10 * work.get_tile(index, wgm).m + work.get_tile(index, wgm).n;
    return digits;
  };
  CHECK(list_tile_order(target_t::tensilelite, 2) == std::vector<std::size_t>{0, 1, 10, 11, 20, 21, 2, 12, 22});
  CHECK(list_tile_order(target_t::tensilelite, -2) == std::vector<std::size_t>{0, 11, 20, 10, 2, 21, 1, 12, 22});
  CHECK(list_tile_order(target_t::triton, 2) == std::vector<std::size_t>{0, 10, 1, 11, 2, 12, 20, 21, 22});
}

TEST_CASE("every plan does each step of each tile once, within its workspace") {
  std::array<int, 4> kinds{};
  int parallel = 0;
  int staggered = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    const case_t test_case = make_random_case(seed, 40);
    const launch_plan_t plan = plan_launch(test_case.problem, test_case.gpu, test_case.config);
    check_plan(plan, test_case);
    CHECK(does_all_work_once(work_t(test_case.problem, test_case.config), plan.grid, plan.mapping));
    ++kinds[static_cast<std::size_t>(plan.kind)];
    parallel += plan.reduction == reduction_t::parallel ? 1 : 0;
    staggered += plan.stagger.staggerU > 0 ? 1 : 0;
  }
  CHECK_MESSAGE(std::min({kinds[0], kinds[1], kinds[2], kinds[3], parallel, staggered}) > 0, "the cases miss a branch");
}

TEST_CASE("plans too large to replay stay within the limits") {
  for (unsigned seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    const case_t test_case = make_random_case(seed, 1e9);
    check_plan(plan_launch(test_case.problem, test_case.gpu, test_case.config), test_case);
  }
}

/// A Stream-K kernel as hipBLASLt describes one, with a long k and a high occupancy in some cases.
case_t make_hipblaslt_case(unsigned seed) {
  case_t test_case = make_random_case(seed, seed % 2 == 0 ? 40 : 3000);
  test_case.problem.size.k <<= seed % 3 == 0 ? 10U : 0U;
  config_t& config = test_case.config;
  config.target = target_t::tensilelite;
  config.stream_k = 3 + static_cast<int>(seed / 6 % 3);
  config.occupancy = seed % 5 == 0 ? 8 : std::max(config.occupancy, 1);
  config.workspace_size = std::max(config.workspace_size, mib);
  config.workspace_size_per_elem_c = sizeof(float);
  config.grid_selection = config.grid_selection == data_parallel ? k_split_aware : config.grid_selection;
  return test_case;
}

TEST_CASE("hipBLASLt launches every plan unchanged") {
  int fallback_count = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    const case_t test_case = make_hipblaslt_case(seed);
    const auto& [gpu, problem, config] = test_case;
    const work_t work(problem, config);
    if (work.count_tiles() >= 16 * mib) continue;
    const launch_plan_t plan = plan_launch(problem, gpu, config);
    const hipblaslt_host::launch_t planned{plan.grid, plan.reduction == reduction_t::parallel};
    CHECK(hipblaslt_host::resolve_launch(planned, work, config, test_case.cus()) == planned);
    if (config.grid_selection == k_split_aware && config.reduction_strategy == reduction_t::none) {
      CHECK(plan.latency == compute_total_latency(problem, gpu, config));
    }
    fallback_count += work.count_tiles() * work.steps >= 16 * mib ? 1 : 0;
  }
  CHECK(fallback_count > 100);
}

TEST_CASE("past 2^32 work-items, the plan has the grid that hipBLASLt substitutes") {
  const problem_t problem = make_problem({524288, 98304, 128});
  const config_t config{.mt = {32, 96, 32}, .occupancy = 2, .workspace_size = 128 * mib};
  const hipblaslt_host::launch_t planned{plan_launch(problem, mi300x, config).grid, false};
  CHECK(planned.grid == 2 * mi300x.N_CU);
  CHECK(hipblaslt_host::resolve_launch(planned, work_t(problem, config), config, mi300x.N_CU) == planned);
}

TEST_CASE("hipBLASLt accepts the results of its partial calls") {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    const case_t test_case = make_hipblaslt_case(seed);
    auto [gpu, problem, config] = test_case;
    const work_t work(problem, config);
    if (config.stream_k == 4 || work.count_tiles() >= 16 * mib) continue;
    const problem_t shape{.size = problem.size, .batch = problem.batch, .num_cus = problem.num_cus};
    config.reduction_strategy = select_reduction(shape, gpu, {.mt = config.mt}, k_split_aware);
    const hipblaslt_host::launch_t selected{select_grid_size(problem, gpu, config, k_split_aware),
                                            config.reduction_strategy == reduction_t::parallel};
    const hipblaslt_host::launch_t launched = hipblaslt_host::resolve_launch(selected, work, config, test_case.cus());
    // The host changes the launch only if the workspace is too small for a split of 2, which plan_launch also knows.
    config.grid_selection = k_split_aware;
    CHECK(launched.grid == plan_launch(problem, gpu, config).grid);
  }
}

}  // namespace launch_replay_test
}  // namespace
