// The model's public steps.
#include "origami/gemm.hpp"

#include <doctest/doctest.h>

#include "fixtures.hpp"

namespace {
namespace gemm_test {

using namespace origami;
using namespace fixtures;
using doctest::Approx;
using enum data_type_t;

constexpr const hardware_t& mi300x = gpus::mi300x;

static_assert(calculate_work_utilization(make_gemm({4096, 4096, 1024}), big_tile) == 1);
static_assert(calculate_output_utilization(make_gemm({128, 256, 1}), big_tile) == 0.5);
static_assert(calculate_output_utilization(make_gemm({2, 256, 1}), {.mt = {2, 256, 64}}, 8) == 0.25);
static_assert(calculate_work_utilization(make_gemm({0, 0, 0}), big_tile) == 1);

static_assert(round_elements_to_128B(65, 16) == 128 && round_elements_to_128B(64, 16) == 64);
static_assert(round_elements_to_128B(1, 4) == 256 && round_elements_to_128B(1, 6) == 512);
static_assert(round_elements_to_128B(0, 16) == 0 && round_elements_to_128B(7, 0) == 7);

static_assert(arithmetic_intensity(3, 3, 3, 2) == 1 && emulated_tf32_arithmetic_intensity(3, 3, 3, 2) == 3);
static_assert(arithmetic_intensity(0, 0, 0, 2) == 0 && emulated_tf32_arithmetic_intensity(8, 8, 8, 0) == 0);

static_assert(gemm::check_lds_capacity(mi300x, {256, 256, 64}, Half, Half));
static_assert(!gemm::check_lds_capacity(mi300x, {256, 256, 128}, Half, Half));
static_assert(gemm::compute_total_latency(make_gemm({512, 512, 512}), mi300x, big_tile, false, true) ==
              explain(make_gemm({512, 512, 512}), mi300x, big_tile).latency);

TEST_CASE("work utilisation counts the padding in all three dimensions") {
  CHECK(calculate_work_utilization(make_gemm({4351, 3839, 959}), big_tile) == Approx(0.998).epsilon(0.0005));
  CHECK(calculate_work_utilization(make_gemm({4097, 4097, 1025}), big_tile) == Approx(0.835).epsilon(0.0005));
  CHECK_THROWS_WITH(calculate_work_utilization(make_gemm({1, 1, 1}), {}), doctest::Contains("config.mt is 0x0x0"));
}

TEST_CASE("CU occupancy counts workgroups, CUs and rounds") {
  const auto [workgroups, active_cus, rounds, split] =
      compute_cu_occupancy(make_gemm({8192, 8192, 64}), mi300x, big_tile);
  CHECK(workgroups == 1024);
  CHECK(active_cus == 304);
  CHECK(rounds == 4);
  CHECK(split == 1);
  CHECK(compute_cu_occupancy(make_gemm({512, 512, 4096}), mi300x, split_big_tile(4)).active_cus == 16);
}

TEST_CASE("more CUs draw more bandwidth, and never more than the peak") {
  CHECK(compute_mem_bw_from_occupancy(mi300x, 0) == 0);
  CHECK(compute_mem_bw_from_occupancy(mi300x, 50) < compute_mem_bw_from_occupancy(mi300x, 150));
  CHECK(compute_mem_bw_from_occupancy(mi300x, 150) < compute_mem_bw_from_occupancy(mi300x, 304));
  CHECK(compute_mem_bw_from_occupancy(mi300x, 304) <= 1);
}

TEST_CASE("memory time rises with the problem") {
  const auto cycles = [](dim3_t size) { return compute_memory_latency(make_gemm(size), mi300x, big_tile); };
  CHECK(cycles({512, 512, 256}) < cycles({2048, 2048, 1024}));
  CHECK(cycles({2048, 2048, 1024}) < cycles({8192, 8192, 2048}));
}

TEST_CASE("a tile takes longer than its one k step") {
  const problem_t problem = make_gemm({4096, 4096, 64});
  const double step = compute_tile_latency(make_gemm({4096, 4096, 128}), mi300x, big_tile) -
                      compute_tile_latency(problem, mi300x, big_tile);
  CHECK(step > 0);
  CHECK(compute_tile_latency(problem, mi300x, big_tile) > 1.5 * step);
}

TEST_CASE("caches serve what tiles share") {
  const problem_t large = make_gemm({16384, 16384, 1024});
  CHECK(estimate_l2_hit(make_gemm({256, 256, 4096}), mi300x, big_tile) == Approx(0));
  CHECK(estimate_l2_hit(large, mi300x, big_tile) > 0.5);
  CHECK(estimate_l2_hit(large, mi300x, big_tile) < 1);
  CHECK(compute_l2_hit_rate_global(large, mi300x, big_tile, mi300x.L2_capacity) ==
        estimate_l2_hit(large, mi300x, big_tile));
  CHECK(compute_l2_hit_rate_global(large, mi300x, big_tile, 1U << 30U) >
        compute_l2_hit_rate_global(large, mi300x, big_tile, 1U << 10U));
  CHECK(estimate_mall_hit(large, mi300x, big_tile) > 0.5);
  CHECK(estimate_mall_hit(large, gpus::h200, big_tile) == 0);
}

TEST_CASE("only a type without an instruction is converted") {
  problem_t tf32 = make_gemm({4096, 4096, 4096}, Float);
  tf32.mi_dtype = XFloat32;
  const config_t tile{.mt = {128, 128, 32}};
  CHECK(compute_cvt_overhead(tf32, mi300x, tile) == 0);
  CHECK(compute_cvt_overhead(tf32, gpus::mi355x, tile) > 0);
  CHECK(compute_cvt_overhead(make_gemm({4096, 4096, 4096}, Float4), mi300x, tile) > 0);
  CHECK(compute_cvt_overhead(make_gemm({4096, 4096, 4096}, Float4), gpus::mi355x, tile) == 0);
}

}  // namespace gemm_test
}  // namespace
