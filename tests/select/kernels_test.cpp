// Candidates, dispatch, targets and kernel sets. Each constexpr check runs both at compile time and at run time.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <functional>
#include <random>
#include <set>
#include <vector>

#include "fixtures.hpp"
#include "origami/candidates.hpp"
#include "origami/dispatch.hpp"
#include "origami/kernel_set.hpp"
#include "origami/target.hpp"

namespace {
namespace kernels_test {

using namespace origami;
using doctest::Approx;
using doctest::Contains;
using fixtures::make_gemm;
using gpus::mi300x;

constexpr problem_t square = make_gemm({4096, 4096, 4096});
constexpr config_t tiles[] = {{.mt = {16, 16, 128}}, {.mt = {64, 64, 64}}, {.mt = {256, 128, 32}}};
constexpr weighted_problem_t small_workload[] = {
    {square}, {make_gemm({16, 16, 4096}), 3}, {make_gemm({1024, 1024, 512})}};

std::vector<config_t> list_candidates(const problem_t& problem, const hardware_t& gpu, const kernel_space_t& space) {
  std::vector<config_t> actual;
  for_each_candidate(problem, gpu, space, [&](const config_t& config) { actual.push_back(config); });
  return actual;
}

TEST_CASE("a bounded list reports an overflow") {
  bounded_list_t<int, 2> list{7};
  list.push_back(8);
  CHECK(std::ranges::equal(list, std::array{7, 8}));
  CHECK_THROWS_WITH_AS(list.push_back(9), Contains("full at 2 items"), error);
  CHECK_THROWS_WITH_AS((void)list[2], Contains("index 2 is outside"), error);
}

bool matches_estimate(const problem_t& problem, const hardware_t& gpu, const config_t& config) {
  const estimate_t actual = explain(problem, gpu, config);
  const auto [m, n, k] = actual.instruction;
  return actual.rejection == rejection_t::none && actual.lds_bytes <= gpu.lds_capacity && config.mt.m % m == 0 &&
         config.mt.n % n == 0 && config.mt.k % k == 0 && config.is_valid() && config.stages > 0 &&
         actual.waves == static_cast<std::size_t>(config.waves) &&
         actual.occupancy == static_cast<std::size_t>(config.occupancy);
}

TEST_CASE("every candidate can run, on every target") {
  using enum data_type_t;
  std::set<std::string_view> seen;
  for (const hardware_t& gpu : gpus::all) {
    if (!seen.insert(gpu.isa.target.view()).second) continue;
    for (const data_type_t type : {Half, Float, Float8}) {
      for (const target_t target : {target_t::generic, target_t::triton}) {
        INFO(gpu.name.view(), " ", name_of(type), " ", static_cast<int>(target));
        const problem_t problem = make_gemm({512, 512, 512}, type);
        const auto actual = candidates(problem, gpu, {.base = {.target = target}});
        CHECK(std::ranges::all_of(actual,
                                  [&](const config_t& config) { return matches_estimate(problem, gpu, config); }));
        CHECK(std::ranges::all_of(actual, [](const config_t& config) { return std::has_single_bit(config.mt.m); }) ==
              (target == target_t::triton));
      }
    }
  }
}

TEST_CASE("a given kernel is listed exactly if it can run") {
  const choices_t extents = {32, 64, 256, 512};
  const std::vector<config_t> actual =
      list_candidates(square, mi300x, {.m = extents, .n = {32, 256}, .k = {32, 128}, .waves = {4}, .stages = {2}});
  const auto is_listed = [&](const dim3_t& tile) { return std::ranges::count(actual, tile, &config_t::mt) == 1; };
  for (const std::size_t m : {32U, 64U, 256U, 512U}) {
    for (const dim3_t tile : {dim3_t{m, 32, 32}, {m, 32, 128}, {m, 256, 32}, {m, 256, 128}}) {
      const config_t config{.mt = tile, .target = target_t::generic, .waves = 4, .stages = 2};
      CHECK(is_listed(tile) == (explain(square, mi300x, config).rejection == rejection_t::none));
    }
  }
  CHECK(is_listed({32, 32, 32}));
  CHECK(!is_listed({256, 256, 128}));
}

TEST_CASE("a tile that the waves cannot share in whole instructions is omitted") {
  const auto count_candidates = [](int m, int waves) {
    const config_t base{.mi = {16, 16, 16}};
    return list_candidates(square, mi300x, {.m = {m}, .n = {16}, .k = {32}, .waves = {waves}, .base = base}).size();
  };
  CHECK(count_candidates(48, 3) == 1);
  CHECK(count_candidates(48, 2) == 0);
  CHECK(count_candidates(40, 1) == 0);
}

TEST_CASE("the space and the predicate narrow the candidates") {
  const kernel_space_t space{.k = {64}, .split_k = {1, 4}, .base = {.mi = {32, 32, 8}, .workgroup_mapping = 6}};
  const auto is_square = [](const config_t& config) { return config.mt.m == config.mt.n; };
  std::vector<config_t> expected = list_candidates(square, mi300x, space);
  CHECK(std::erase_if(expected, std::not_fn(is_square)) > 0);
  CHECK(std::ranges::equal(candidates(square, mi300x, space, is_square), expected));
  REQUIRE(!expected.empty());
  CHECK(2 * std::ranges::count(expected, 4, &config_t::split_k) == std::ssize(expected));
  for (const config_t& config : expected) CHECK((config.mi == space.base.mi && config.workgroup_mapping == 6));
}

TEST_CASE("a bad space is an error") {
  CHECK_THROWS_WITH_AS(candidates(square, mi300x, {.n = {64, 0}}), Contains("space.n"), error);
  CHECK_THROWS_WITH_AS(candidates(square, mi300x, {.stages = {-1}}), Contains("space.stages"), error);
  CHECK_THROWS_WITH_AS(candidates<3>(square, mi300x), Contains("raise its Capacity"), error);
}

TEST_CASE("the default candidates are listed and ranked in one constant expression") {
  constexpr prediction_result_t best = select_config(square, mi300x, candidates(square, mi300x));
  static_assert(chosen_t<best.config>::value.is_valid());
  const prediction_result_t at_run_time = select_config(square, mi300x, list_candidates(square, mi300x, {}));
  CHECK(at_run_time.config == best.config);
  CHECK(at_run_time.latency == best.latency);
}

constexpr auto get_tile = [](auto chosen) {
  constexpr config_t constant = chosen.value;
  return constant.mt;
};

constexpr bool dispatches_to_the_winner(const problem_t& problem) {
  const dim3_t winner = select_config(problem, mi300x, tiles).config.mt;
  const dispatcher_t<tiles> prepared(make_gemm({}), mi300x);
  return dispatch<tiles>(problem, mi300x, get_tile) == winner &&
         dispatch<std::to_array(tiles)>(problem, mi300x, get_tile) == winner &&
         prepared(problem.size, problem.batch, get_tile) == winner;
}

TEST_CASE("dispatch passes the winner as a constant") {
  static_assert(dispatches_to_the_winner(square));
  std::set<std::size_t> winners;
  for (std::size_t extent = 16; extent <= 8192; extent *= 2) {
    problem_t problem = make_gemm({extent, extent, 4096});
    winners.insert(dispatcher_t<tiles>(problem, mi300x)(problem.size, get_tile).m);
    CHECK(dispatches_to_the_winner(problem));
    problem.batch = 64;
    CHECK(dispatches_to_the_winner(problem));
  }
  CHECK(winners.size() > 1);
}

TEST_CASE("dispatch calls once, and returns what the callback returns") {
  int call_count = 0;
  const int& returned = dispatch_index<tiles>(2, [&](auto /*chosen*/) -> int& { return ++call_count; });
  CHECK(&returned == &call_count);
  CHECK(call_count == 1);
  static_assert(dispatch_index<tiles>(1, get_tile) == tiles[1].mt);
  CHECK_THROWS_WITH_AS(dispatch_index<tiles>(3, get_tile), Contains("outside a list of 3 kernels"), error);
}

TEST_CASE("dispatch skips a kernel that this GPU cannot run") {
  static constexpr config_t large_lds[] = {{.mt = {256, 256, 128}}, {.mt = {16, 16, 16}}};
  CHECK(dispatch<large_lds>(square, mi300x, get_tile) == large_lds[1].mt);
  CHECK(dispatch<large_lds>(square, gpus::mi355x, get_tile) == large_lds[0].mt);
}

TEST_CASE("a device and its compiler target name one GPU") {
  static_assert(target_gpu("gfx942:sramecc+:xnack-").N_CU == mi300x.N_CU);
  static_assert(target_gpu(gpus::mi308x).N_CU == mi300x.N_CU);
  for (const hardware_t& gpu : gpus::all) {
    CHECK(target_gpu(gpu).name == target_gpu(gpu.isa.target.view()).name);
    CHECK(target_gpu(gpu).isa.target == gpu.isa.target);
    CHECK(target_gpu(gpu).N_CU >= gpu.N_CU);
  }
  CHECK_THROWS_WITH_AS(target_gpu("gfx803"), Contains("gfx803"), error);
}

/// The loss of a set, from its definition.
struct reference_loss_t {
  std::vector<weighted_problem_t> workload;
  std::vector<config_t> configs;
  std::vector<std::vector<double>> latencies;

  explicit reference_loss_t(const kernel_space_t& space) : configs(list_candidates(square, mi300x, space)) {
    std::mt19937 random(5);  // NOLINT(*-random-generator-seed, cert-msc*): the cases must repeat.
    const auto draw_extent = [&] { return 1 + random() % (std::size_t{32} << random() % 9); };
    while (workload.size() < 30) {
      workload.push_back(
          {make_gemm({draw_extent(), draw_extent(), 4 * draw_extent()}), static_cast<double>(random() % 4)});
      latencies.emplace_back();
      for (const config_t& config : configs) {
        latencies.back().push_back(explain(workload.back().problem, mi300x, config).latency);
      }
    }
  }

  [[nodiscard]] double compute_loss(const std::vector<std::size_t>& indices) const {
    double weighted = 0;
    double weights = 0;
    for (std::size_t position = 0; position < workload.size(); ++position) {
      double minimum = DBL_MAX;
      for (const std::size_t index : indices) minimum = std::min(minimum, latencies[position][index]);
      weighted += workload[position].weight * (minimum / std::ranges::min(latencies[position]) - 1);
      weights += workload[position].weight;
    }
    return weighted / weights;
  }

  [[nodiscard]] double compute_min_exchange_loss(const std::vector<std::size_t>& indices) const {
    double minimum = DBL_MAX;
    for (std::size_t slot = 0; slot < indices.size(); ++slot) {
      std::vector<std::size_t> exchanged = indices;
      for (exchanged[slot] = 0; exchanged[slot] < configs.size(); ++exchanged[slot])
        minimum = std::min(minimum, compute_loss(exchanged));
    }
    return minimum;
  }
};

constexpr kernel_space_t small_space{.m = {16, 64, 128}, .n = {16, 64, 128}, .k = {32, 128}, .split_k = {1, 2, 8}};

TEST_CASE("each kernel set reports its loss, and no exchange improves it") {
  const reference_loss_t reference(small_space);
  const std::vector<kernel_set_t> sets = kernel_sets(reference.workload, mi300x, reference.configs, 5);
  REQUIRE(sets.size() == 5);
  for (std::size_t position = 0; position < sets.size(); ++position) {
    CHECK(std::set(sets[position].indices.begin(), sets[position].indices.end()).size() == position + 1);
    CHECK(sets[position].loss == Approx(reference.compute_loss(sets[position].indices)));
    CHECK(sets[position].loss == Approx(reference.compute_min_exchange_loss(sets[position].indices)));
    if (position > 0) CHECK(sets[position].loss < sets[position - 1].loss);
  }
  CHECK(kernel_sets(reference.workload, mi300x, reference.configs, 1000).back().loss == 0);
}

TEST_CASE("the order of the list does not change a kernel set") {
  const reference_loss_t reference(small_space);
  const std::vector<config_t> reversed(reference.configs.rbegin(), reference.configs.rend());
  CHECK(std::ranges::equal(choose_kernels<4>(reference.workload, mi300x, reference.configs),
                           choose_kernels<4>(reference.workload, mi300x, reversed)));
}

TEST_CASE("the splits of one kernel count once if they are given at launch") {
  reference_loss_t reference(small_space);
  for (std::size_t position = 0; position < reference.configs.size(); ++position)
    reference.configs[position].index = position;
  const kernel_set_t set =
      kernel_sets(reference.workload, mi300x, reference.configs, 4, {}, split_bound_t::at_launch).back();
  const auto count_split = [&](int split) {
    return std::ranges::count(set.indices, split, [&](std::size_t index) { return reference.configs[index].split_k; });
  };
  CHECK(count_split(2) > 0);
  CHECK(count_split(2) == count_split(8));
  CHECK(count_split(1) + count_split(2) == 4);
  CHECK(set.loss == Approx(reference.compute_loss(set.indices)));
}

TEST_CASE("a kernel set is chosen at compile time, and dispatched among") {
  static constexpr auto shipped = choose_kernels<2>(small_workload, mi300x, tiles);
  static_assert(shipped.size() == 2);
  CHECK(std::ranges::equal(shipped, choose_kernels<2>(small_workload, mi300x, tiles)));
  CHECK(dispatch<shipped>(square, mi300x, get_tile) == select_config(square, mi300x, shipped).config.mt);
}

TEST_CASE("a kernel set covers each type of the workload") {
  const weighted_problem_t workload[] = {{square, 1000}, {make_gemm({64, 64, 64}, data_type_t::Double)}};
  const config_t configs[] = {fixtures::big_tile, {.mt = {32, 32, 16}}};
  CHECK(choose_kernels<1>(workload, mi300x, configs)[0] == configs[1]);
}

TEST_CASE("a bad workload is an error") {
  const auto choose = [](double weight, std::span<const config_t> configs, std::size_t count) {
    return kernel_sets(std::array{weighted_problem_t{square, weight}}, mi300x, configs, count);
  };
  CHECK_THROWS_WITH_AS(choose(-1, tiles, 1), Contains("workload.weight"), error);
  CHECK_THROWS_WITH_AS(choose(NAN, tiles, 1), Contains("workload.weight"), error);
  CHECK_THROWS_WITH_AS(choose(0, tiles, 1), Contains("positive weight"), error);
  CHECK_THROWS_WITH_AS(choose(1, tiles, 0), Contains("count is 0"), error);
  CHECK_THROWS_WITH_AS(choose(1, {}, 1), Contains("empty"), error);
  CHECK_THROWS_WITH_AS(choose(1, std::array{config_t{.mt = {512, 512, 512}}}, 1), Contains("over LDS"), error);
}

}  // namespace kernels_test
}  // namespace
