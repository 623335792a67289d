// Triton's limits and resource usage. Byte counts, layouts and spills are what its compiler reports.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cstddef>
#include <utility>
#include <vector>

#include "origami/candidates.hpp"
#include "origami/hardware.hpp"
#include "origami/model.hpp"
#include "origami/select.hpp"

namespace {
namespace triton_test {

using namespace origami;
using doctest::Contains;
using enum data_type_t;
using gpus::h200;
using gpus::mi300x;
using gpus::mi355x;

constexpr problem_t make_problem(data_type_t type = BFloat16, std::size_t scale_block = 0, std::size_t k = 4096) {
  return {.size = {4096, 4096, k},
          .a_transpose = transpose_t::T,
          .a_dtype = type,
          .a_mx_block_size = scale_block,
          .b_mx_block_size = scale_block};
}

constexpr config_t make_config(dim3_t tile, int waves = 4, int stages = 2) {
  return {.mt = tile, .target = target_t::triton, .waves = waves, .stages = stages, .family = family_t::triton};
}

constexpr problem_t bf16 = make_problem();
constexpr problem_t scaled_f8 = make_problem(Float8, 128);

rejection_t get_rejection(const problem_t& problem, const hardware_t& gpu, const config_t& config) {
  return explain(problem, gpu, config).rejection;
}

std::vector<config_t> list_candidates(const problem_t& problem, const hardware_t& gpu, kernel_space_t space = {}) {
  space.base.target = target_t::triton;
  const auto configs = candidates(problem, gpu, space);
  return {configs.begin(), configs.end()};
}

TEST_CASE("Triton needs tile dimensions and a wave count that are powers of two") {
  for (const config_t& config :
       {make_config({96, 128, 64}), make_config({128, 128, 48}), make_config({128, 128, 64}, 3)}) {
    CHECK(get_rejection(bf16, h200, config) == rejection_t::power_of_two);
    CHECK(get_rejection(bf16, mi300x, config) == rejection_t::power_of_two);
  }
  CHECK_THROWS_WITH(select_config(bf16, h200, std::array{make_config({96, 128, 64})}), Contains("96x128x64 with 4"));
  static_assert(explain(bf16, h200, make_config({96, 128, 64})).latency == DBL_MAX);
}

TEST_CASE("the Triton target alone imposes none of Triton's limits") {
  CHECK(explain(bf16, mi300x, {.mt = {224, 256, 64}, .target = target_t::triton}).latency < DBL_MAX);
  CHECK(explain(scaled_f8, h200, {.mt = {64, 64, 256}, .target = target_t::triton}).latency < DBL_MAX);
}

TEST_CASE("tile k is at least 32 bytes on NVIDIA GPUs, and has no minimum on AMD GPUs") {
  for (const auto& [type, min_k] : {std::pair{Float8, 32U}, {Int8, 32U}, {Half, 16U}, {Float, 8U}, {Double, 4U}}) {
    CHECK(get_rejection(make_problem(type), h200, make_config({1, 1, min_k})) == rejection_t::none);
    CHECK(get_rejection(make_problem(type), h200, make_config({64, 64, min_k / 2})) == rejection_t::tile_k);
    CHECK(get_rejection(make_problem(type), mi300x, make_config({64, 64, 1})) == rejection_t::none);
  }
  CHECK_THROWS_WITH(select_config(bf16, h200, std::array{make_config({64, 64, 8})}), Contains("minimum of 16"));
}

TEST_CASE("tile k divides a scale block that is applied in software") {
  constexpr problem_t mx = make_problem(Float8, 32);
  CHECK(get_rejection(mx, h200, make_config({16, 32, 64})) == rejection_t::scale_block);
  CHECK(get_rejection(mx, h200, make_config({16, 32, 32})) == rejection_t::none);
  CHECK(get_rejection(mx, mi355x, make_config({32, 32, 256})) == rejection_t::none);
  CHECK(get_rejection(scaled_f8, mi355x, make_config({32, 32, 256})) == rejection_t::scale_block);
  CHECK_THROWS_WITH(select_config(scaled_f8, h200, std::array{make_config({64, 64, 256})}),
                    Contains("tile k 256 does not divide the scale block 128"));
}

TEST_CASE("Triton has no E4M3 before sm_89, and no FNUZ encoding on NVIDIA GPUs") {
  CHECK(get_rejection(make_problem(Float8), gpus::a100, make_config({64, 64, 64})) == rejection_t::data_type);
  CHECK(get_rejection(make_problem(BFloat8), gpus::a100, make_config({64, 64, 64})) == rejection_t::none);
  CHECK(get_rejection(make_problem(Float8_fnuz), h200, make_config({64, 64, 64})) == rejection_t::data_type);
}

TEST_CASE("LDS bytes follow the target's pipeline") {
  const auto get_bytes = [](const problem_t& problem, const hardware_t& gpu, const config_t& config) {
    return explain(problem, gpu, config).lds_bytes;
  };
  CHECK(get_bytes(make_problem(Half), mi300x, make_config({256, 256, 128}, 8, 1)) == 65'536);
  CHECK(get_bytes(scaled_f8, mi300x, make_config({64, 128, 128}, 4, 2)) == 24'576);
  CHECK(get_bytes(scaled_f8, mi300x, make_config({64, 128, 128}, 4, 3)) == 49'152);
  CHECK(get_bytes(scaled_f8, mi300x, make_config({64, 128, 128}, 4, 4)) == 73'728);
  CHECK(get_bytes(scaled_f8, mi300x, make_config({128, 256, 128}, 4, 2)) == 50'176);
  CHECK(get_bytes(bf16, h200, make_config({128, 128, 64}, 4, 1)) == 32'768);
  CHECK(get_bytes(bf16, h200, make_config({128, 128, 64}, 4, 3)) == 98'304);
  CHECK(get_bytes(bf16, h200, make_config({32, 128, 64}, 4, 3)) == 40'960);
  CHECK(get_bytes(bf16, gpus::a100, make_config({128, 128, 64}, 4, 3)) == 65'536);
  CHECK(get_bytes(make_problem(Float), mi355x, make_config({64, 64, 32})) == 32'768);
  CHECK(get_rejection(make_problem(Half), mi300x, make_config({256, 256, 128}, 8, 1)) == rejection_t::none);
  CHECK(get_rejection(scaled_f8, mi300x, make_config({64, 128, 128}, 4, 4)) == rejection_t::lds);
  // Its two buffers are exactly the capacity before they are padded.
  CHECK(get_rejection(bf16, mi355x, make_config({256, 64, 128}, 8, 2)) == rejection_t::lds);
}

TEST_CASE("a kernel that gives no stages has Triton's default, and is rejected if that does not fit") {
  CHECK(explain(bf16, h200, make_config({128, 128, 64}, 4, 0)).lds_bytes == 98'304);
  CHECK(get_rejection(bf16, h200, make_config({128, 256, 128}, 8, 0)) == rejection_t::lds);
  CHECK(get_rejection(bf16, mi355x, make_config({128, 256, 128}, 8, 0)) == rejection_t::lds);
  CHECK(get_rejection(bf16, mi355x, make_config({128, 256, 128}, 8, 1)) == rejection_t::none);
}

TEST_CASE("a misaligned operand loses its pipeline, and takes more registers") {
  constexpr problem_t misaligned = make_problem(BFloat16, 0, 1894);
  constexpr config_t config = make_config({128, 128, 64}, 4, 3);
  CHECK(explain(misaligned, h200, config).lds_bytes == 32'768);
  CHECK(explain(misaligned, mi300x, config).lds_bytes == 16'384);
  CHECK(explain(misaligned, gpus::rx9070xt, config).lds_bytes == 65'536);
  CHECK(explain(misaligned, h200, config).spilled_registers > 0);
  CHECK(explain(bf16, h200, config).spilled_registers == 0);
}

TEST_CASE("waves are laid out as Triton does") {
  const auto get_layout = [](const hardware_t& gpu, dim3_t tile, int waves) {
    const estimate_t estimate = explain(bf16, gpu, make_config(tile, waves));
    return std::array{estimate.waves_m, estimate.waves_n};
  };
  using layout_t = std::array<std::size_t, 2>;
  CHECK(get_layout(mi300x, {128, 128, 64}, 8) == layout_t{2, 4});
  CHECK(get_layout(mi300x, {256, 128, 64}, 4) == layout_t{2, 2});
  CHECK(get_layout(mi300x, {32, 128, 64}, 8) == layout_t{8, 1});
  CHECK(get_layout(h200, {128, 256, 64}, 8) == layout_t{8, 1});
  CHECK(get_layout(h200, {64, 256, 64}, 8) == layout_t{4, 2});
  CHECK(get_layout(h200, {32, 128, 64}, 4) == layout_t{1, 4});
}

TEST_CASE("a kernel that spills still runs, unless one instruction exceeds the limit") {
  const estimate_t estimate = explain(bf16, h200, make_config({256, 256, 32}, 8));
  CHECK(estimate.rejection == rejection_t::none);
  CHECK(estimate.registers == 255);
  CHECK(estimate.spilled_registers > 0);
  CHECK(get_rejection(bf16, h200, make_config({256, 256, 64}, 16)) == rejection_t::registers);
}

TEST_CASE("software rescaling takes a second accumulator") {
  constexpr config_t config = make_config({128, 128, 128});
  for (const hardware_t& gpu : {h200, gpus::rx9070xt}) {
    CHECK(explain(make_problem(Float8), gpu, config).spilled_registers == 0);
    CHECK(explain(scaled_f8, gpu, config).spilled_registers > 0);
  }
}

TEST_CASE("waves_per_eu limits registers and occupancy") {
  const auto explain_with = [](int waves_per_eu, int waves = 4) {
    config_t config = make_config({128, 128, 32}, waves);
    config.waves_per_eu = waves_per_eu;
    return explain(bf16, mi300x, config);
  };
  CHECK(explain_with(8).registers == 64);
  CHECK(explain_with(8).spilled_registers > 0);
  CHECK(explain_with(0).occupancy > 1);
  CHECK(explain_with(1).occupancy == 1);
  CHECK(explain_with(1, 8).occupancy == explain_with(0, 8).occupancy);
}

TEST_CASE("the instruction is the one that Triton emits") {
  constexpr config_t config = make_config({128, 128, 32});
  CHECK(explain(bf16, mi300x, config).instruction == dim3_t{32, 32, 8});
  CHECK(explain(make_problem(Float8_fnuz), mi300x, config).instruction_dtype == Float8);
  CHECK(explain(make_problem(Float8_fnuz), mi355x, config).instruction_dtype == Half);
  problem_t f32 = make_problem(Float);
  CHECK(explain(f32, mi300x, config).instruction_dtype == XFloat32);
  CHECK(explain(f32, mi355x, config).instruction_dtype == Float);
  f32.mi_dtype = Float;
  CHECK(explain(f32, mi300x, config).instruction_dtype == Float);
}

TEST_CASE("generated Triton kernels are legal, explicit and free of spills") {
  for (const hardware_t& gpu : {mi300x, mi355x, gpus::rx9070xt, h200, gpus::b200}) {
    for (const problem_t& problem : {bf16, scaled_f8, make_problem(Float8, 32), make_problem(Double)}) {
      INFO(gpu.name.view(), " ", name_of(problem.a_dtype), " ", problem.a_mx_block_size);
      const std::vector<config_t> configs = list_candidates(problem, gpu);
      CHECK(configs.size() > 50);
      CHECK(std::ranges::all_of(configs, [&](const config_t& config) {
        const estimate_t estimate = explain(problem, gpu, config);
        return config.family == family_t::triton && config.stages > 1 &&
               std::has_single_bit(config.mt.mnk() * static_cast<std::size_t>(config.waves)) &&
               (problem.a_mx_block_size != 128 || config.mt.k <= 128) && estimate.rejection == rejection_t::none &&
               estimate.spilled_registers == 0;
      }));
    }
  }
}

TEST_CASE("the default Triton space has the common large kernels") {
  const auto contains = [](const hardware_t& gpu, dim3_t tile, int waves, int stages) {
    return std::ranges::any_of(list_candidates(bf16, gpu), [&](const config_t& config) {
      return config.mt == tile && config.waves == waves && config.stages == stages;
    });
  };
  CHECK(contains(h200, {128, 256, 64}, 8, 3));
  CHECK(contains(gpus::a100, {128, 256, 64}, 8, 3));
  CHECK(contains(mi300x, {256, 256, 64}, 8, 2));
}

TEST_CASE("a given Triton space omits what cannot run, and gets one stage where two do not fit") {
  const auto configs = list_candidates(bf16, mi300x, {.m = {96, 64}, .n = {32}, .k = {512}, .waves = {3, 8}});
  REQUIRE(configs.size() == 1);
  CHECK((configs[0].mt == dim3_t{64, 32, 512} && configs[0].waves == 8 && configs[0].stages == 1));
  CHECK(list_candidates(bf16, h200, {.m = {256}, .n = {256}, .waves = {4, 8}}).empty());
}

TEST_CASE("the default Triton space is listed and ranked in one constant expression") {
  constexpr prediction_result_t best =
      select_config(bf16, h200, candidates(bf16, h200, {.base = {.target = target_t::triton}}));
  CHECK(best.config == select_config(bf16, h200, list_candidates(bf16, h200)).config);
}

}  // namespace triton_test
}  // namespace
