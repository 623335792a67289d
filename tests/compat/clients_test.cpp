// The calls of hipBLASLt's kernel generators and of XLA, in their order and with their partial arguments.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <set>
#include <vector>

#include "origami/origami.hpp"
#include "origami/streamk.hpp"

namespace {
namespace clients_test {

using origami::config_t;
using origami::dim3_t;
using origami::hardware_t;
using origami::prediction_result_t;
using origami::problem_t;
using origami::reduction_t;
using enum origami::data_type_t;
namespace streamk = origami::streamk;

constexpr std::size_t workspace_bytes = std::size_t{32} << 20U;
constexpr std::size_t accumulator_bytes = 4;
constexpr dim3_t dot_product{1, 1, 64};
constexpr std::array<dim3_t, 6> sizes{
    {{8192, 8192, 8192}, {1, 14336, 4096}, {256, 256, 65536}, {4999, 3001, 777}, {2432, 4224, 8192}, {64, 64, 0}}};

/// The members of hipDeviceProp_t that describe a GPU.
struct properties_t {
  char name[32] = "AMD Instinct MI300X";
  char gcnArchName[32] = "gfx942:sramecc+:xnack-";
  int multiProcessorCount = 304;
  int maxThreadsPerMultiProcessor = 2048;
  std::size_t sharedMemPerBlock = 65536;
  int l2CacheSize = 4 << 20;
  int clockRate = 2'100'000;
};

/// Both hosts select the reduction, and then the grid. They divide by it, and size the workspace from it.
std::size_t select_and_check_grid(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                  origami::grid_selection_t mode) {
  const std::size_t grid = streamk::select_grid_size(problem, gpu, config, mode, gpu.N_CU);
  const std::size_t tiles =
      streamk::compute_number_of_output_tiles(config.mt.m, config.mt.n, problem.size.m, problem.size.n, problem.batch);
  REQUIRE(grid > 0);
  if (config.reduction_strategy == reduction_t::parallel) CHECK(grid % tiles == 0);
  if (mode == origami::grid_selection_t::k_split_aware && tiles % grid != 0) {
    CHECK(grid * config.mt.mn() * accumulator_bytes <= workspace_bytes);
  }
  return grid;
}

/// Each tile comes as two kernels that differ only in fields that Origami does not receive, and one kernel has no
/// instruction.
std::vector<config_t> make_tensile_library() {
  std::vector<config_t> configs;
  const auto add = [&](dim3_t tile, dim3_t instruction, int hint_b) {
    configs.push_back({.mt = tile,
                       .mi = instruction,
                       .hand_optimized_main_loop = tile.m == 256,
                       .subtile = false,
                       .occupancy = 1,
                       .workgroup_mapping = 0,
                       .cache_hints_a = 0,
                       .cache_hints_b = hint_b,
                       .workspace_size = SIZE_MAX,
                       .workspace_size_per_elem_c = SIZE_MAX,
                       .stream_k = 3,
                       .index = configs.size(),
                       .grvw_a = 8,
                       .grvw_b = 8,
                       .backend = origami::tensile_params_t{.depth_u = tile.k, .direct_to_lds_a = true}});
  };
  for (const dim3_t tile : {dim3_t{256, 224, 64}, {128, 128, 64}, {64, 96, 128}, {16, 16, 256}}) {
    for (const int hint_b : {0, 0, 4}) add(tile, {16, 16, 16}, hint_b);
  }
  add({64, 64, 32}, dot_product, 0);
  origami::memoize_non_temporal_availability(configs);
  return configs;
}

TEST_CASE("TensileLite finds every kernel in the ranking by its index") {
  REQUIRE(hardware_t::is_hardware_supported(properties_t{}));
  const auto gpu = std::make_shared<hardware_t>(properties_t{});
  CHECK(gpu->NUM_XCD == hardware_t::get_default_num_xcds(gpu->arch));
  const std::vector<config_t> library = make_tensile_library();
  for (const dim3_t& size : sizes) {
    // A type that TensileLite cannot name arrives as None.
    for (const auto type : {BFloat16, Float8_fnuz, None}) {
      const problem_t problem{.size = size, .a_dtype = type, .b_dtype = type, .d_dtype = type, .mi_dtype = type};
      const std::vector<prediction_result_t> ranking = origami::rank_configs(problem, *gpu, library);
      std::set<std::size_t> indices;
      for (const prediction_result_t& result : ranking) {
        CHECK(result.config == library.at(result.config.index));
        CHECK((result.latency > 0 && result.latency < DBL_MAX));
        indices.insert(result.config.index);
      }
      CHECK(indices.size() == library.size());
      CHECK(origami::explain(problem, *gpu, library.back()).instruction == dim3_t{1, 1, 1});
    }
  }
}

TEST_CASE("TensileLite can launch on the results of its partial calls") {
  const hardware_t gpu{properties_t{}};
  for (const dim3_t& size : sizes) {
    for (const config_t& kernel : make_tensile_library()) {
      for (int setting = 1; setting <= 6; ++setting) {
        const auto mode = static_cast<origami::grid_selection_t>(setting);
        const reduction_t reduction = streamk::select_reduction({.size = size}, gpu, {.mt = kernel.mt}, mode);
        // Here the types are those of alpha and beta, and a dot-product kernel has an instruction of zeros.
        const std::size_t grid =
            select_and_check_grid({.size = size, .a_dtype = Float, .b_dtype = Float, .mi_dtype = Half}, gpu,
                                  {.mt = kernel.mt,
                                   .mi = kernel.mi == dot_product ? dim3_t{0, 0, 0} : kernel.mi,
                                   .occupancy = 1,
                                   .workspace_size = workspace_bytes,
                                   .workspace_size_per_elem_c = accumulator_bytes,
                                   .reduction_strategy = reduction},
                                  mode);

        const problem_t problem{.size = size, .a_dtype = Half, .b_dtype = Half};
        const config_t config{.mt = kernel.mt, .cache_hints_b = kernel.cache_hints_b};
        const auto mapping = origami::select_workgroup_mapping(problem, gpu, config, grid);
        const auto stagger = origami::select_staggerU(problem, gpu, config, grid, mapping.wgm);
        // The widths of the kernel's packed arguments.
        CHECK((mapping.wgm >= -511 && mapping.wgm <= 511 && mapping.wgmxcc <= 15 && mapping.wgmxccchunk <= 255));
        CHECK((stagger.staggerU <= 64 && stagger.staggerUMapping <= 4 && stagger.staggerUStrideShift <= 31));
        CHECK(streamk::select_hybrid_mode(problem, gpu, config, 0) == origami::hybrid_mode_t::static_);
      }
    }
  }
}

TEST_CASE("rocRoller gets its whole list back, with mixed MX types and no output type") {
  const hardware_t gpu = origami::gpus::mi355x;
  std::vector<config_t> configs;
  for (const dim3_t tile : {dim3_t{256, 256, 256}, {192, 128, 256}, {32, 64, 256}, {16, 16, 512}}) {
    for (const auto [hint_a, hint_b] : {std::array{0, 0}, {4, 0}, {0, 4}}) {
      configs.push_back({.mt = tile,
                         .mi = {16, 16, 128},
                         .occupancy = 1,
                         .workgroup_mapping = 5,
                         .cache_hints_a = hint_a,
                         .cache_hints_b = hint_b});
    }
  }
  for (const dim3_t& size : sizes) {
    for (const auto [a, b] : {std::array{Float4, Float4}, {Float8, Float4}, {BFloat6, BFloat8}}) {
      const auto wider = origami::datatype_to_bits(a) < origami::datatype_to_bits(b) ? b : a;
      const problem_t problem{
          .size = size, .a_dtype = a, .b_dtype = b, .mi_dtype = wider, .a_mx_block_size = 32, .b_mx_block_size = 32};
      const std::vector<prediction_result_t> ranking = origami::rank_configs(problem, gpu, configs);
      CHECK(std::ranges::is_permutation(ranking, configs, {}, &prediction_result_t::config));
      REQUIRE(ranking.back().latency < DBL_MAX);

      constexpr auto mode = origami::grid_selection_t::k_split_aware;
      config_t config{.mt = ranking.front().config.mt,
                      .occupancy = 2,
                      .workspace_size = workspace_bytes,
                      .workspace_size_per_elem_c = accumulator_bytes};
      const problem_t unscaled{.size = size, .a_dtype = a, .b_dtype = b, .mi_dtype = wider};
      config.reduction_strategy = streamk::select_reduction(unscaled, gpu, config, mode);
      select_and_check_grid(unscaled, gpu, config, mode);
    }
  }
}

TEST_CASE("hipBLASLt's kernel generator gets a launch within the contract of each candidate") {
  const hardware_t gpu{properties_t{}};
  for (const dim3_t& size : sizes) {
    for (const int stream_k : {0, 5}) {
      const config_t config{.mt = {128, 128, 64}, .occupancy = 1, .stream_k = stream_k};
      const auto [reduction, grid, active_cus, timesteps, split] =
          origami::gemm::compute_launch_parameters({.size = size}, gpu, config, config.grid_selection);
      CHECK(grid == streamk::select_grid_size({.size = size}, gpu, config, config.grid_selection));
      CHECK((active_cus == std::min(grid, gpu.N_CU) && timesteps == (grid + gpu.N_CU - 1) / gpu.N_CU));
      CHECK((reduction == reduction_t::none) == (stream_k == 0));
      CHECK((split > 1) == (stream_k != 0 && grid > (size.m + 127) / 128 * ((size.n + 127) / 128)));
    }
  }
}

TEST_CASE("argsort_configs gives the positions and latencies of rank_configs") {
  std::vector<config_t> library = make_tensile_library();
  library.push_back({.mt = {256, 256, 256}, .index = library.size()});
  std::ranges::reverse(library);
  const problem_t problem{.size = sizes[3], .a_dtype = Half};
  const auto ranking = origami::rank_configs(problem, origami::gpus::mi300x, library);
  const auto order = origami::argsort_configs(problem, origami::gpus::mi300x, library);
  REQUIRE((order.size() == ranking.size() && order.size() == library.size() - 1));
  for (const auto& [entry, expected] : std::views::zip(order, ranking)) {
    CHECK(library.at(entry.index).index == expected.config.index);
    CHECK(entry.latency == expected.latency);
  }
}

TEST_CASE("XLA's variance changes no ranking, and a tile over LDS still has a latency") {
  const auto architecture = hardware_t::arch_name_to_enum("gfx942");
  const hardware_t gpu = hardware_t::get_hardware_for_arch(architecture, 304, 65536, 65536, 4 << 20, 2'100'000);
  const problem_t problem{.size = dim3_t(4096, 4096, 4096), .a_dtype = Half, .b_dtype = Half};
  const std::vector<config_t> configs{{.mt = {128, 128, 64}, .occupancy = 2, .stream_k = 0},
                                      {.mt = {256, 256, 128}, .occupancy = 1, .stream_k = 0}};
  const double expected = origami::gemm::compute_total_latency(problem, gpu, configs[0]);
  origami::runtime_options::get().heuristics_variance = 0.5;
  const auto ranking = origami::rank_configs(problem, gpu, configs);
  CHECK((ranking.size() == 1 && ranking[0].latency == expected));
  CHECK(origami::gemm::compute_total_latency(problem, gpu, configs[1]) < DBL_MAX);
}

TEST_CASE("every field of tensile_params_t changes the hash and breaks a tie") {
  const config_t base{.mt = {128, 128, 64}, .backend = origami::tensile_params_t{}};
  origami::tensile_fields.for_each([&](const auto& field) {
    CAPTURE(field.info.member);
    config_t changed = base;
    field.set(changed.tensile(), field.get(base.tensile()) == 0);
    CHECK(changed.hash() != base.hash());
    CHECK(origami::gemm_operation_t::compare(base, changed) * origami::gemm_operation_t::compare(changed, base) < 0);
  });
}

TEST_CASE("the wave groups and the local split give the waves of a Tensile kernel") {
  const config_t config{.mt = {128, 128, 64},
                        .backend = origami::tensile_params_t{.local_split_u = 2, .wave_group_m = 4, .wave_group_n = 1}};
  CHECK(origami::explain({.size = {512, 512, 512}}, origami::gpus::mi300x, config).waves == 8);
}

}  // namespace clients_test
}  // namespace
