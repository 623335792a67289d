// AMD's attention interface, which reads problem_t and config_t as attention.
#include "origami/attention.hpp"

#include <doctest/doctest.h>

#include <cfloat>
#include <cstddef>
#include <tuple>
#include <vector>

namespace {
namespace amd_attention_test {

using namespace origami;

constexpr data_type_t half = data_type_t::Half;
constexpr problem_t problem{.size = {2048, 4096, 128}, .batch = 2, .q_heads = 16, .a_dtype = half};
constexpr attention_problem_t native{
    .batch = 2, .q_heads = 16, .kv_heads = 16, .q_length = 2048, .kv_length = 4096, .head_dim = 128, .type = half};
constexpr config_t tile{.mt = {128, 64, 64}};

TEST_CASE("model_t::attention ranks the caller's configs with the attention model") {
  const std::vector<config_t> configs{
      {.mt = {16, 16, 64}, .index = 1}, {.mt = {128, 64, 64}, .occupancy = 1, .index = 2}, {.mt = {512, 64, 64}}};
  const std::vector<prediction_result_t> ranking = rank_configs(problem, gpus::mi300x, configs, model_t::attention);
  REQUIRE(ranking.size() == 2);
  CHECK(ranking[0].config.index == 2);
  CHECK(ranking[0].latency ==
        explain(native, gpus::mi300x, {.block_m = 128, .block_n = 64, .waves_per_eu = 1}).latency);
  CHECK(select_config(problem, gpus::mi300x, configs, model_t::attention).latency == ranking[0].latency);
  CHECK(select_topk_configs(problem, gpus::mi300x, configs, 1, model_t::attention).size() == 1);
  CHECK(select_config(problem, gpus::mi300x, configs, model_t::gemm).latency != ranking[0].latency);
}

TEST_CASE("AMD's attention tiles need neither powers of two nor room for a pipeline") {
  for (const config_t& config : {config_t{.mt = {96, 64, 64}}, config_t{.mt = {128, 256, 64}}}) {
    CHECK(select_config(problem, gpus::mi300x, {config}, model_t::attention).latency < DBL_MAX);
  }
  CHECK(attention::check_lds_capacity(gpus::mi300x, {128, 256, 128}, half));
  CHECK(!attention::check_lds_capacity(gpus::mi300x, {512, 64, 128}, half));
  CHECK(attention::check_rf_capacity(gpus::mi300x, {256, 64, 128}, half));
  CHECK(!attention::check_rf_capacity(gpus::mi300x, {1024, 64, 256}, half));
}

TEST_CASE("AMD's attention steps describe the same prediction") {
  const hardware_t& gpu = gpus::mi300x;
  const attention_estimate_t estimate = explain(native, gpu, {128, 64});
  CHECK(attention::compute_total_latency(problem, gpu, tile, gpu.N_CU) == estimate.latency);
  CHECK(attention::compute_total_latency(problem, gpu, tile, 38) > 4 * estimate.latency);
  CHECK(attention::compute_total_latency(problem, gpu, {.mt = {128, 512, 64}}, 0) < DBL_MAX);
  CHECK(attention::compute_memory_latency(problem, gpu, tile, 0, 1) == estimate.memory_cycles());
  CHECK(attention::compute_timestep_latency(problem, gpu, tile, 0, 1) * estimate.rounds ==
        doctest::Approx(estimate.latency - estimate.launch_cycles));
  // Two products of 128 x 64 x 128, at a peak of 2,048 multiply-adds a cycle.
  constexpr std::size_t peak_cycles = 1024;
  CHECK(attention::compute_mt_compute_latency(problem, gpu, tile) >= peak_cycles);
  CHECK(attention::compute_mt_compute_latency(problem, gpu, tile) < 5 * peak_cycles);
  CHECK(attention::compute_number_matrix_instructions({128, 64, 60}, {16, 16, 16}) == 128);

  const auto [workgroups, active_cus, rounds, split] =
      attention::compute_cu_occupancy(problem, gpu, tile, grid_selection_t::data_parallel, 0, 4);
  CHECK(workgroups == 2 * 16 * 16 * 4);
  CHECK(active_cus == gpu.N_CU);
  CHECK(rounds == math::safe_ceil_div(workgroups, gpu.N_CU * estimate.occupancy));
  CHECK(split == 4);

  // The 16 query tiles of a head run on 8 XCDs, whose misses the last-level cache merges.
  CHECK(attention::estimate_l2_hit(problem, gpu, tile, 1) == doctest::Approx(0.5).epsilon(0.05));
  CHECK(attention::estimate_mall_hit(problem, gpu, tile, 0, 1) == doctest::Approx(0.85).epsilon(0.05));
}

}  // namespace amd_attention_test
}  // namespace
