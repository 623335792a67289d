// The model's predictions for specific inputs, among them those that have broken other selectors.
#include "origami/model.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cfloat>
#include <cstdint>
#include <vector>

#include "fixtures.hpp"
#include "origami/select.hpp"

namespace {
namespace model_test {

using namespace origami;
using namespace fixtures;
using doctest::Approx;
using doctest::Contains;
using enum data_type_t;

constexpr const hardware_t& mi300x = gpus::mi300x;

constexpr estimate_t explain_on_mi300x(dim3_t size, const config_t& config = big_tile) {
  return explain(make_gemm(size), mi300x, config);
}

double predict_us(const problem_t& problem, const hardware_t& gpu, const config_t& config) {
  return to_microseconds(gpu, select_config(problem, gpu, std::array{config}).latency);
}

constexpr problem_t add_scales(problem_t problem) {
  problem.a_mx_block_size = problem.b_mx_block_size = 32;
  return problem;
}

TEST_CASE("traffic counts whole lines, so it differs by layout") {
  const auto read_bytes = [](transpose_t a, transpose_t b) {
    problem_t problem = make_gemm({4096, 4096, 4096});
    problem.a_transpose = a;
    problem.b_transpose = b;
    return explain(problem, mi300x, {.mt = {256, 128, 16}}).l2_read_bytes;
  };
  using enum transpose_t;
  CHECK(read_bytes(N, T) < read_bytes(T, T));
  CHECK(read_bytes(N, T) < read_bytes(N, N));
  CHECK(read_bytes(T, T) != read_bytes(N, N));
  CHECK(read_bytes(T, T) < read_bytes(T, N));
  CHECK(read_bytes(N, N) < read_bytes(T, N));
}

TEST_CASE("scales and sub-byte types have their own sizes") {
  const auto one_tile = [](const problem_t& problem) { return explain(problem, gpus::mi355x, big_tile); };
  const dim3_t size{256, 256, 1024};
  const estimate_t fp8 = one_tile(make_gemm(size, Float8));
  CHECK(fp8.dram_read_bytes == 2 * 256 * 1024);
  CHECK(one_tile(add_scales(make_gemm(size, Float8))).dram_read_bytes == fp8.dram_read_bytes * 33 / 32);
  CHECK(one_tile(make_gemm(size, Float4)).dram_read_bytes == fp8.dram_read_bytes / 2);
  CHECK(one_tile(make_gemm(size, Float6)).dram_read_bytes == fp8.dram_read_bytes * 3 / 4);
  CHECK(one_tile(make_gemm(size, Float4)).least_lds_bytes == fp8.least_lds_bytes / 2);
  CHECK(one_tile(make_gemm(size, Float6)).least_lds_bytes == fp8.least_lds_bytes * 3 / 4);
}

TEST_CASE("a split is faster where tiles are few and k is long") {
  CHECK(explain_on_mi300x({4096, 4096, 512}).latency < explain_on_mi300x({4096, 4096, 512}, split_big_tile(2)).latency);
  CHECK(explain_on_mi300x({4096, 4096, 512}, split_big_tile(2)).latency <
        explain_on_mi300x({4096, 4096, 512}, split_big_tile(8)).latency);
  static_assert(explain_on_mi300x({256, 256, 4096}, split_big_tile(4)).latency <
                explain_on_mi300x({256, 256, 4096}).latency);
}

TEST_CASE("k is rounded up to whole steps") {
  static_assert(explain_on_mi300x({4096, 4096, 64}).steps == 1 && explain_on_mi300x({4096, 4096, 256}).steps == 4);
  static_assert(explain_on_mi300x({4096, 4096, 512}, split_big_tile(2)).steps == 4);
  CHECK(explain_on_mi300x({4096, 4096, 64}).prologue_epilogue_cycles > 0);

  const auto cycles = [](std::size_t k) { return explain_on_mi300x({4096, 4096, k}).latency; };
  const double step = cycles(1088) - cycles(1024);
  CHECK(cycles(1023) == Approx(cycles(1024)).epsilon(0.05));
  CHECK(cycles(1025) - cycles(1023) == Approx(step).epsilon(0.3));
}

TEST_CASE("one tile, or a row of them, takes a sane time") {
  for (const dim3_t size : {dim3_t{128, 128, 32}, dim3_t{64, 8192, 1024}, dim3_t{8192, 64, 1024}}) {
    CHECK(predict_us(make_gemm(size), mi300x, big_tile) > 1);
    CHECK(predict_us(make_gemm(size), mi300x, big_tile) < 100);
  }
}

TEST_CASE("the rate counts the batch") {
  problem_t problem = make_gemm({1000, 1000, 1000});
  problem.batch = 8;
  CHECK(compute_perf_gflops(mi300x, problem, mi300x.compute_clock_ghz * 1e9) == Approx(16));
}

TEST_CASE("an empty problem costs a launch") {
  problem_t no_batch = make_gemm({64, 64, 64});
  no_batch.batch = 0;
  for (const problem_t& problem : {make_gemm({0, 64, 64}), make_gemm({64, 0, 64}), make_gemm({64, 64, 0}), no_batch}) {
    CHECK(predict_us(problem, mi300x, big_tile) > 0.5);
    CHECK(predict_us(problem, mi300x, big_tile) < 50);
  }
}

TEST_CASE("a tile dimension of 0 and an empty list throw errors that name the cause") {
  CHECK_THROWS_WITH(predict_us(make_gemm({64, 64, 64}), mi300x, {.mt = {64, 0, 64}}), Contains("config.mt is 64x0x64"));
  CHECK_THROWS_WITH(select_config(make_gemm({64, 64, 64}), mi300x, std::vector<config_t>()), Contains("is empty"));
}

TEST_CASE("huge sizes do not overflow") {
  constexpr std::size_t extent = std::size_t{1} << 36U;
  constexpr double rate = compute_perf_gflops(mi300x, make_gemm({extent, extent, extent}),
                                              explain_on_mi300x({extent, extent, extent}).latency);
  static_assert(rate > 1e5 && rate < 1.31e6);
  CHECK(explain_on_mi300x({extent, extent, extent}).tiles == 0x1p56);
  CHECK(explain_on_mi300x({1U << 20U, 1U << 20U, 64}).tiles == 0x1p24);
}

TEST_CASE("an instruction that the GPU lacks is replaced by the nearest") {
  const config_t config{.mt = {256, 256, 64}, .mi = {16, 16, 32}, .occupancy = 4};
  CHECK(explain_on_mi300x({2048, 2048, 2048}, config).instruction == dim3_t{16, 16, 16});
  CHECK(predict_us(make_gemm({2048, 2048, 2048}), mi300x, config) > 20);
  CHECK(predict_us(make_gemm({2048, 2048, 2048}), mi300x, config) < 200);
}

TEST_CASE("a type without an instruction takes the path that a kernel would") {
  CHECK(explain(make_gemm({4096, 4096, 4096}, Float4), mi300x, big_tile).instruction_dtype == Float8);
  CHECK(explain(make_gemm({4096, 4096, 4096}, Double), gpus::all[0], {.mt = {64, 64, 8}}).instruction ==
        dim3_t{1, 1, 1});
  CHECK(explain_on_mi300x({4096, 4096, 4096}, {.mt = {64, 64, 64}, .mi = {1, 1, 64}}).matrix_cycles >
        4 * explain_on_mi300x({4096, 4096, 4096}, {.mt = {64, 64, 64}}).matrix_cycles);
}

TEST_CASE("tiles that are all over LDS are ranked, but none is selected") {
  const problem_t problem = make_gemm({1024, 1024, 1024});
  const std::vector<config_t> tiles{{.mt = {256, 256, 128}}, {.mt = {128, 128, 256}}, {.mt = {64, 64, 512}}};
  const auto ranking = rank_configs(problem, mi300x, tiles);
  REQUIRE(ranking.size() == 3);
  for (const prediction_result_t& result : ranking) CHECK(result.latency == DBL_MAX);
  CHECK(select_topk_configs(problem, mi300x, tiles, 2).size() == 2);
  CHECK_THROWS_WITH(select_config(problem, mi300x, tiles), Contains("over LDS"));
}

TEST_CASE("a wasteful tile can still run") {
  static_assert(select_config(make_gemm({128, 4096, 4096}), mi300x, std::array{big_tile}).config.mt == big_tile.mt);
}

TEST_CASE("LDS buffers are a fact about the kernel") {
  constexpr problem_t problem = make_gemm({128, 36864, 7168}, BFloat16);
  constexpr auto explain_with = [](family_t family, int stages, int lds_bytes = 0,
                                   const problem_t& gemm = make_gemm({128, 36864, 7168}, BFloat16)) {
    return explain(gemm, gpus::mi350x,
                   {.mt = {128, 256, 128}, .stages = stages, .lds_bytes = lds_bytes, .family = family});
  };
  using enum family_t;
  static_assert(explain_with(generic, 2).rejection == rejection_t::lds &&
                explain_with(generic, 2).least_lds_bytes == 196'608);
  CHECK(explain_with(triton, 2).rejection == rejection_t::lds);
  CHECK(explain_with(triton, 0).rejection == rejection_t::lds);
  CHECK(explain_with(tensile, 2).rejection == rejection_t::none);
  CHECK(explain_with(ck, 2).rejection == rejection_t::none);
  CHECK(explain_with(generic, 2, 100'000).rejection == rejection_t::none);
  CHECK(explain_with(tensile, 0, 200'000).rejection == rejection_t::lds);

  const config_t deep{.mt = {256, 256, 256}, .stages = 2, .family = generic};
  CHECK(explain(add_scales(make_gemm(problem.size, Float4)), gpus::mi355x, deep).rejection == rejection_t::none);
  CHECK(explain(add_scales(make_gemm(problem.size, Float8)), gpus::mi355x, deep).rejection == rejection_t::lds);
}

TEST_CASE(
    "a kernel of the Triton target and unknown stages has its default two, or one and no pipeline if two do not fit") {
  const auto cycles = [](std::size_t depth, int stages) {
    const config_t config{.mt = {256, 256, depth}, .target = target_t::triton, .stages = stages};
    return explain(make_gemm({4096, 4096, 4096}), gpus::mi355x, config).latency;
  };
  CHECK(cycles(64, 0) == cycles(64, 2));
  CHECK(cycles(128, 0) == cycles(128, 1));
  CHECK(cycles(128, 0) > 1.2 * cycles(64, 0));
}

TEST_CASE("occupancy is derived unless it is positive, and the sign of wgm counts") {
  const auto explain_with = [](int occupancy, int wgm) {
    return explain_on_mi300x({32768, 4096, 8192},
                             {.mt = {64, 64, 32}, .occupancy = occupancy, .workgroup_mapping = wgm});
  };
  CHECK(explain_with(0, 0).latency == explain_with(-1, 0).latency);
  CHECK(explain_with(0, 0).occupancy > 1);
  CHECK(explain_with(1, 0).occupancy == 1);
  CHECK(explain_with(0, -2).l2_hit_a != explain_with(0, 2).l2_hit_a);
}

TEST_CASE("a share of the chip takes longer") {
  problem_t problem = make_gemm({8192, 8192, 8192});
  const double whole_chip_us = predict_us(problem, mi300x, big_tile);
  const auto with_cus = [&](std::size_t cus) {
    return predict_us(problem, hardware_t::get_hardware_for_arch(mi300x.arch, cus, 65536, 4U << 20U, 2'100'000),
                      big_tile);
  };
  CHECK(with_cus(80) > 1.5 * whole_chip_us);
  CHECK(with_cus(38) > 1.5 * with_cus(80));
  CHECK(with_cus(38) < 10 * whole_chip_us);
  problem.num_cus = 76;
  CHECK(predict_us(problem, mi300x, big_tile) > 1.5 * whole_chip_us);
}

TEST_CASE("a large GEMM on 200 CUs takes the large tile") {
  hardware_t gpu = gpus::mi355x;
  gpu.N_CU = 200;
  const std::array tiles{config_t{.mt = {128, 128, 64}}, big_tile};
  CHECK(select_config(make_gemm({8192, 8192, 8192}), gpu, tiles).config.mt == big_tile.mt);
}

TEST_CASE("callers' extreme settings get ordinary latencies") {
  const problem_t problem = make_gemm({4096, 4096, 4096});
  const double baseline_us = predict_us(problem, mi300x, big_tile);
  const config_t unlimited_workspace{
      .mt = big_tile.mt, .workspace_size = SIZE_MAX, .workspace_size_per_elem_c = SIZE_MAX};
  CHECK(predict_us(problem, mi300x, unlimited_workspace) == Approx(baseline_us).epsilon(0.2));

  hardware_t gpu = mi300x;
  gpu.lds_capacity = gpu.L2_capacity = std::size_t{1} << 40U;
  CHECK(predict_us(problem, gpu, big_tile) == Approx(baseline_us).epsilon(0.2));
  gpu = mi300x;
  gpu.N_CU = 1;
  CHECK(predict_us(problem, gpu, big_tile) > 100 * baseline_us);
  CHECK(predict_us(problem, gpu, big_tile) < 304 * baseline_us);
}

}  // namespace model_test
}  // namespace
