// Code written for AMD's Origami: each public name, in each form that its releases have had.
// tests/hardware/device covers those that need HIP, and tests/install the initializers of hipBLASLt.
#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <unordered_set>
#include <variant>
#include <vector>

#include "origami/hardware.hpp"
#include "origami/logger.hpp"
#include "origami/origami.hpp"
#include "origami/streamk.hpp"
#include "origami/types.hpp"

namespace {
namespace amd_interface_test {

using origami::data_type_t;
using origami::grid_selection_t;
using origami::hardware_t;
using origami::hybrid_mode_t;
using origami::reduction_t;
using origami::transpose_t;
using arch_t = hardware_t::architecture_t;

template <class Enum>
constexpr bool counts_from_zero(std::initializer_list<Enum> enumerators) {
  int expected = 0;
  for (const Enum enumerator : enumerators) {
    if (static_cast<int>(enumerator) != expected++) return false;
  }
  return true;
}

static_assert([] {
  using enum data_type_t;
  // clang-format off
  return None == Count && counts_from_zero({
      Float, Double, ComplexFloat, ComplexDouble, Half, Int8x4, Int32, BFloat16, Int8, Int4, Int64, XFloat32,
      Float8_fnuz, BFloat8_fnuz, Float8BFloat8_fnuz, BFloat8Float8_fnuz, Float8, BFloat8, Float8BFloat8, BFloat8Float8,
      Float6, BFloat6, Float4, Count});
  // clang-format on
}());
static_assert([] {
  using enum arch_t;
  return counts_from_zero({gfx90a, gfx942, gfx950, gfx1200, gfx1201, gfx1170, gfx1171, gfx1172, gfx1100, gfx1101,
                           gfx1150, gfx1151, gfx1152, gfx1153, gfx1250});
}());
static_assert([] {
  using enum grid_selection_t;
  return counts_from_zero({number_of_cus, min_resources, energy_aware, reduction_cost_aware, data_parallel, analytical,
                           k_split_aware, count});
}());
static_assert(counts_from_zero({transpose_t::T, transpose_t::N, transpose_t::Count}));
static_assert(counts_from_zero({reduction_t::spinlock, reduction_t::tree, reduction_t::parallel, reduction_t::atomic}));
static_assert(counts_from_zero({hybrid_mode_t::static_, hybrid_mode_t::dynamic, hybrid_mode_t::count}));
static_assert(counts_from_zero({origami::model_t::gemm, origami::model_t::attention}));

// The values are not constants, so that a field of another type would be a narrowing conversion.
origami::problem_t make_full_problem(std::size_t extent, std::size_t zero) {
  return {.size = {extent, extent, extent},
          .batch = zero + 1,
          .num_cus = zero,
          .q_heads = extent,
          .a_transpose = transpose_t::T,
          .b_transpose = transpose_t::N,
          .a_dtype = data_type_t::Half,
          .b_dtype = data_type_t::Half,
          .c_dtype = data_type_t::Half,
          .d_dtype = data_type_t::Half,
          .mi_dtype = data_type_t::Half,
          .a_mx_block_size = zero,
          .b_mx_block_size = zero};
}

origami::tensile_params_t make_full_tensile_params(std::size_t four, int one, std::int16_t split, bool off) {
  return {.depth_u = 16 * four,
          .global_split_u = split,
          .global_accumulation = one,
          .local_split_u = one,
          .direct_to_vgpr_a = off,
          .direct_to_vgpr_b = off,
          .direct_to_lds_a = off,
          .direct_to_lds_b = off,
          .num_loads_coalesced_a = one,
          .num_loads_coalesced_b = one,
          .wave_num = four,
          .wavefront_size = 64 * one,
          .wave_group_m = 2 * one,
          .wave_group_n = 2 * one,
          .prefetch_global_read = one,
          .math_clocks_unrolled_loop = one,
          .swizzle_a = off,
          .swizzle_b = off,
          .workgroup_mapping_xcc = one,
          .workgroup_mapping_xcc_group = one,
          .global_split_u_coalesced = off,
          .global_split_u_wgm_round_robin = off,
          .one_lds_buffer = off,
          .source_swap = off,
          .unroll_major_lds_a = one,
          .unroll_major_lds_b = one,
          .lds_transpose_read_a = off,
          .lds_transpose_read_b = off};
}

origami::config_t make_full_config(std::size_t extent, int one, int hint, bool off) {
  return {.mt = {extent, extent, 64},
          .mi = {16, 16, 16},
          .hand_optimized_main_loop = off,
          .subtile = off,
          .occupancy = one,
          .workgroup_mapping = one - 1,
          .cache_hints_a = hint,
          .cache_hints_b = one,
          .cache_hints_d = one,
          .non_temporal_a_available = off,
          .non_temporal_b_available = off,
          .workspace_size = SIZE_MAX,
          .workspace_size_per_elem_c = SIZE_MAX,
          .stream_k = 5 * one,
          .reduction_strategy = reduction_t::none,
          .prediction_mode = origami::prediction_modes_t::estimation,
          .target = origami::target_t::tensilelite,
          .grid_selection = grid_selection_t::k_split_aware,
          .index = extent,
          .grvw_a = extent / 16,
          .grvw_b = extent / 16,
          .gwvw_d = extent / 32,
          .vector_width_a = one,
          .vector_width_b = one,
          .cluster_dim = {1, 1, 1},
          .backend = make_full_tensile_params(4, one, 1, off)};
}

hardware_t mi300x() { return hardware_t::get_hardware_for_arch(arch_t::gfx942, 304, 64 << 10, 4 << 20, 2'100'000); }

TEST_CASE("hardware is made in both forms, and its members are read and written") {
  hardware_t gpu = mi300x();
  CHECK(gpu == hardware_t::get_hardware_for_arch(arch_t::gfx942, 304, 64 << 10, 512 << 10, 4 << 20, 2'100'000));
  CHECK(gpu == hardware_t::get_hardware_for_arch(arch_t::gfx942, 304, 65536, 524288, 4194304, 2'100'000, std::nullopt));
  CHECK((gpu.arch == arch_t::gfx942 && gpu.N_CU == 304 && gpu.NUM_XCD == 8 && gpu.CU_per_L2 == 38));
  CHECK((gpu.lds_capacity == 64 << 10 && gpu.L2_capacity == 4 << 20));
  CHECK((gpu.compute_clock_ghz == 2.1 && gpu.parallel_mi_cu == 4));
  CHECK(gpu.get_recommended_matrix_instruction(data_type_t::Half) == origami::dim3_t{16, 16, 16});
  CHECK(hardware_t::get_default_num_xcds(arch_t::gfx1250) == 8);
  CHECK(hardware_t::get_default_num_xcds(arch_t::gfx1170) == 1);
  CHECK(hardware_t::get_default_cache_line_bytes(arch_t::gfx90a) == 128);
  CHECK_THROWS_AS(hardware_t::get_default_num_xcds(arch_t::Count), std::runtime_error);

  CHECK_FALSE(origami::check_lds_capacity(gpu, {256, 256, 128}, data_type_t::Half, data_type_t::Half));
  gpu.lds_capacity *= 2;
  CHECK(origami::gemm::check_lds_capacity(gpu, {256, 256, 128}, data_type_t::Half, data_type_t::Half));
}

TEST_CASE("selection takes a vector, with or without the model") {
  const hardware_t gpu = mi300x();
  const origami::problem_t problem = make_full_problem(2048, 0);
  std::vector configs{make_full_config(64, 1, 0, false), make_full_config(128, 1, 0, false),
                      make_full_config(128, 1, 4, false)};
  origami::memoize_non_temporal_availability(configs);
  CHECK((!configs[0].non_temporal_a_available && configs[1].non_temporal_a_available));

  constexpr auto gemm = origami::model_t::gemm;
  const std::vector<origami::prediction_result_t> ranking = origami::rank_configs(problem, gpu, configs);
  REQUIRE(ranking.size() == configs.size());
  for (const auto& [latency, config] :
       {origami::rank_configs(problem, gpu, configs, gemm).front(), origami::select_config(problem, gpu, configs),
        origami::select_config(problem, gpu, configs, gemm), origami::select_config_mnk(2048, 2048, 2048, gpu, configs),
        origami::select_topk_configs(problem, gpu, configs, 2).front(),
        origami::select_topk_configs(problem, gpu, configs, 2, gemm).front()}) {
    CHECK((latency == ranking[0].latency && config == ranking[0].config && config.index == config.mt.m));
  }
  CHECK(origami::compute_total_latency(problem, gpu, ranking[0].config, gpu.N_CU) == ranking[0].latency);
  CHECK(origami::compute_total_latency(problem, gpu, ranking[0].config, 0) == ranking[0].latency);
  CHECK(origami::gemm::compute_total_latency(problem, gpu, ranking[0].config) == ranking[0].latency);
  CHECK(origami::gemm::compute_total_latency(problem, gpu, ranking[0].config, true, true) == ranking[0].latency);
  CHECK(origami::compute_perf_gflops(gpu, problem, 2048.0 * 2048) == doctest::Approx(2 * 2048 * 2.1));
  CHECK_THROWS_AS(origami::rank_configs(problem, gpu, {}), std::runtime_error);
}

TEST_CASE("each part of a launch is selected by its own call") {
  const hardware_t gpu = mi300x();
  const origami::problem_t problem = make_full_problem(2048, 0);
  const origami::config_t config = make_full_config(64, 1, 0, false);
  const auto mode = static_cast<grid_selection_t>(6);

  const std::size_t grid = origami::streamk::select_grid_size(problem, gpu, config, mode);
  CHECK(grid == origami::streamk::select_grid_size(problem, gpu, config, mode, gpu.N_CU));
  CHECK(origami::streamk::compute_number_of_output_tiles(64, 64, 2048, 2048, 1) == 1024);
  CHECK(origami::streamk::select_reduction(problem, gpu, config, mode) == reduction_t::tree);
  CHECK(origami::streamk::select_hybrid_mode(problem, gpu, config, 0) == hybrid_mode_t::static_);

  const auto [wgmxccsplitk, wgmxccchunk, wgmxcc, wgm] = origami::select_workgroup_mapping(problem, gpu, config, grid);
  static_assert(std::is_same_v<decltype(wgm), const std::int32_t>);
  CHECK((wgmxccsplitk <= 1023 && wgmxccchunk <= 255 && wgmxcc >= 1 && wgm != 0));
  CHECK(origami::select_staggerU(problem, gpu, config, grid, 0) ==
        origami::staggerU_t{.staggerUMapping = 0, .staggerU = 0, .staggerUStrideShift = 0});
}

TEST_CASE("configs are compared, hashed and validated") {
  origami::config_t config = make_full_config(64, 1, 0, false);
  origami::config_t tagged = config;
  tagged.index = 7;
  CHECK(std::unordered_set{config, tagged, make_full_config(128, 1, 0, false)}.size() == 2);
  CHECK(origami::math::hash_combine(1, 2) != origami::math::hash_combine(2, 1));
  CHECK((config.is_valid() && config.has_tensile_params() && config.tensile().depth_u == 64));
  config.backend = std::monostate{};
  CHECK_FALSE(config.has_tensile_params());
  CHECK_THROWS_AS(origami::config_t{}.validate(), std::runtime_error);
}

TEST_CASE("types are named as AMD names them") {
  CHECK(origami::string_to_datatype(std::string("f8")) == data_type_t::Float8);
  CHECK(origami::string_to_datatype("fp16") == data_type_t::Half);
  CHECK(origami::datatype_to_bits(data_type_t::None) == -1);
  CHECK(origami::datatype_to_string(origami::int_to_data_type(7)) == "BFloat16");
  CHECK(origami::data_type_to_bytes(data_type_t::Float6) == 0.75);
  CHECK(origami::int_to_reduction_t(2) == reduction_t::parallel);
  CHECK(origami::hybrid_mode_to_string(hybrid_mode_t::dynamic) == "dynamic");
  CHECK(origami::resolve_num_cus(-1, 304) == 304);
}

}  // namespace amd_interface_test
}  // namespace
