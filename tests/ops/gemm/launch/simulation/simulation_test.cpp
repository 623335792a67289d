// The chosen mapping against the best that a search with the cache simulator finds.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "cache_simulator.hpp"
#include "ops/gemm/launch/cases.hpp"

namespace {

using namespace launch_cases;
using cache_simulator::simulator_t;

struct launch_t {
  hardware_t gpu;
  problem_t problem;
  config_t config;
  std::size_t grid;

  [[nodiscard]] simulator_t make_simulator() const {
    return {problem, gpu, config, explain(problem, gpu, config).occupancy, grid};
  }

  /// The simulated L2 holds nothing but operands, so more of it is usable than a fit to a real one would say.
  [[nodiscard]] workgroup_mapping_t select_mapping() const {
    const profile_entry_t ideal{gpu.isa.generation, get_family(config), {.l2_usable_share = 0.9F}};
    return select_workgroup_mapping(problem, gpu, config, grid, {&ideal, 1});
  }

  /// Over every group size up to 48 and those that divide n evenly; with the remap, in chunks, and without it.
  [[nodiscard]] std::size_t find_min_misses() const {
    const simulator_t simulated = make_simulator();
    const work_t work(problem, config);
    const std::size_t across = work.is_triton ? work.tiles_m : work.tiles_n;
    const std::size_t xcds = has_remap() ? gpu.NUM_XCD : 1;
    std::size_t min_misses = SIZE_MAX;
    const auto try_mapping = [&](std::size_t chunk, std::size_t remap, std::size_t group_size) {
      min_misses = std::min(min_misses, simulated.count_missed_lines({0, chunk, remap, static_cast<int>(group_size)}));
    };
    for (std::size_t group_size = 1; group_size <= std::min<std::size_t>(across, 511); ++group_size) {
      if (group_size > 48 && group_size % 8 != 0 &&
          math::safe_ceil_div(across, math::safe_ceil_div(across, group_size)) != group_size)
        continue;
      try_mapping(0, xcds, group_size);
      if (xcds > 1 && (group_size < 3 || group_size % 4 == 0 || group_size == across)) try_mapping(0, 1, group_size);
      if (xcds > 1 && group_size <= 8 && grid >= work.count_tiles()) try_mapping(gpu.CU_per_L2, xcds, group_size);
    }
    return min_misses;
  }

  /// A Triton config represents a kernel with a group size and no remap, as PyTorch's do.
  [[nodiscard]] bool has_remap() const { return config.target != target_t::triton; }

  [[nodiscard]] double count_misses(workgroup_mapping_t mapping) const {
    if (!has_remap()) mapping.wgmxcc = 1;
    return static_cast<double>(make_simulator().count_missed_lines(mapping));
  }
};

enum class kind_t { data_parallel, split, streamed, triton };

/// Dimensions of 256 to 32768, half of them powers of two. The grid is set here, so that no fitted constant moves a
/// case.
std::vector<launch_t> make_random_launches(kind_t kind, std::size_t count) {
  constexpr std::array<dim3_t, 7> tiles{
      {{256, 128, 64}, {128, 256, 64}, {192, 160, 64}, {128, 128, 64}, {64, 256, 64}, {256, 32, 64}, {64, 64, 64}}};
  constexpr std::array products{&gpus::mi300x, &gpus::mi300x, &gpus::mi355x, &gpus::mi355x, &gpus::mi250x, &gpus::h200};
  constexpr std::size_t max_simulated_steps = 100000;
  std::mt19937_64 random(static_cast<unsigned>(kind));
  const auto draw_dimension = [&](double maximum) {
    const auto length =
        static_cast<std::size_t>(256 * std::pow(maximum / 256, static_cast<double>(random() % 1000) / 999));
    return random() % 2 == 0 ? std::bit_floor(length) : length / 64 * 64;
  };
  std::vector<launch_t> launches;
  while (launches.size() < count) {
    const hardware_t& gpu = *products[random() % products.size()];
    config_t config{.mt = tiles[random() % tiles.size()], .occupancy = random() % 2 == 0 ? 1 : 2};
    if (kind == kind_t::triton) config.target = target_t::triton;
    const dim3_t size{draw_dimension(32768), draw_dimension(32768), draw_dimension(16384)};
    const problem_t problem = make_problem(size, random() % 8 == 0 ? 2 + random() % 14 : 1);
    const work_t work(problem, config);
    const std::size_t max_split = std::min(gpu.N_CU / work.count_tiles(), work.steps / 2);
    if (work.count_tiles() * work.steps > max_simulated_steps) continue;
    const bool is_data_parallel = kind == kind_t::data_parallel || kind == kind_t::triton;
    if (is_data_parallel && work.count_tiles() >= 16) launches.push_back({gpu, problem, config, work.count_tiles()});
    if (kind == kind_t::split && max_split >= 2) {
      launches.push_back({gpu, problem, config, work.count_tiles() * (2 + random() % (max_split - 1))});
    }
    if (kind == kind_t::streamed && work.count_tiles() > gpu.N_CU) launches.push_back({gpu, problem, config, gpu.N_CU});
  }
  return launches;
}

struct score_t {
  double mean_excess = 0;
  double worst_excess = 0;
  double share_within_5_percent = 0;
  double mean_excess_of_8 = 0;  ///< Of a fixed group size of 8.
};

score_t score_launches(kind_t kind, std::size_t count) {
  score_t total;
  const auto weight = 1 / static_cast<double>(count);
  for (const launch_t& launch : make_random_launches(kind, count)) {
    const double selected = launch.count_misses(launch.select_mapping());
    const double fixed = launch.count_misses({.wgmxcc = launch.gpu.NUM_XCD, .wgm = 8});
    const double min_misses = std::min(selected, static_cast<double>(launch.find_min_misses()));
    total.mean_excess += weight * (selected / min_misses - 1);
    total.worst_excess = std::max(total.worst_excess, selected / min_misses - 1);
    total.share_within_5_percent += selected <= 1.05 * min_misses ? weight : 0;
    total.mean_excess_of_8 += weight * (fixed / min_misses - 1);
  }
  MESSAGE(count, " launches: mean excess ", total.mean_excess, ", worst ", total.worst_excess, ", within 5% ",
          total.share_within_5_percent, "; mean excess of a fixed 8: ", total.mean_excess_of_8);
  return total;
}

TEST_CASE("the simulator counts the misses of simple launches") {
  constexpr std::size_t panel_lines = 128 * 1024 * 2 / 128;
  const auto count_missed_panels = [](const hardware_t& gpu, const workgroup_mapping_t& mapping) {
    const simulator_t simulated(make_problem({1024, 1024, 1024}), gpu, {.mt = {128, 128, 64}}, 1, 64);
    return static_cast<double>(simulated.count_missed_lines(mapping)) / panel_lines;
  };
  CHECK(count_missed_panels(gpus::h200, {.wgmxcc = 1}) == 8 + 8);
  CHECK(count_missed_panels(gpus::mi300x, {.wgmxcc = 8, .wgm = 1}) == 8 * (8 + 1));
  CHECK(count_missed_panels(gpus::mi300x, {.wgmxcc = 8, .wgm = 2}) == 8 * (4 + 2));

  // One CU whose L2 holds a column and two rows: each column reads all of A again.
  hardware_t small = gpus::h200;
  small.N_CU = 1;
  small.L2_capacity = 3 * panel_lines * 128;
  CHECK(count_missed_panels(small, {.wgmxcc = 1}) == 8 * 8 + 8);
}

TEST_CASE("common GEMMs on chiplets miss at most 5% more than the best") {
  for (const hardware_t& gpu : {gpus::mi300x, gpus::mi355x, gpus::mi300a}) {
    for (const dim3_t& size : {dim3_t{2048, 2048, 2048},
                               {4096, 4096, 4096},
                               {8192, 8192, 2048},
                               {512, 14336, 4096},
                               {16384, 1024, 4096},
                               {5120, 3000, 1024}}) {
      INFO(gpu.name.view(), " ", size.m, "x", size.n, "x", size.k);
      launch_t launch{gpu, make_problem(size), {.mt = {256, 128, 64}, .occupancy = 1}, 0};
      launch.grid = work_t(launch.problem, launch.config).count_tiles();
      CHECK(launch.count_misses(launch.select_mapping()) <= 1.05 * static_cast<double>(launch.find_min_misses()));
    }
  }
}

TEST_CASE("data-parallel launches") {
  const score_t score = score_launches(kind_t::data_parallel, 400);
  CHECK(score.mean_excess <= 0.02);
  CHECK(score.share_within_5_percent >= 0.9);
}

TEST_CASE("split launches") {
  const score_t score = score_launches(kind_t::split, 200);
  CHECK(score.mean_excess <= 0.03);
  CHECK(score.share_within_5_percent >= 0.85);
}

// The best group size here happens to synchronize workgroups, which the model does not search for.
TEST_CASE("streamed launches") {
  const score_t score = score_launches(kind_t::streamed, 100);
  CHECK(score.mean_excess < score.mean_excess_of_8 / 2);
  CHECK(score.share_within_5_percent >= 0.5);
}

TEST_CASE("Triton kernels that have no remap") {
  const score_t score = score_launches(kind_t::triton, 200);
  CHECK(score.mean_excess < score.mean_excess_of_8 / 4);
  CHECK(score.share_within_5_percent >= 0.8);
}

}  // namespace
