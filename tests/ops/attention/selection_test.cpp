// Attention's candidates, its selection through every interface, and bad input.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "ops/attention/fixtures.hpp"
#include "origami/dispatch.hpp"
#include "origami/kernel_set.hpp"

namespace {
namespace attention_selection_test {

using namespace origami;
using namespace attention_fixtures;
using doctest::Contains;

attention_config_t select_default(const attention_problem_t& problem, const hardware_t& gpu) {
  return select_config(problem, gpu, candidates(problem, gpu)).config;
}

TEST_CASE("more KV splits are faster for one long sequence") {
  const attention_problem_t decode{
      .q_heads = 40, .kv_heads = 8, .q_length = 1, .kv_length = 60877, .head_dim = 256, .causal = true};
  const auto predict_with_splits = [&](int kv_splits) {
    return predict_us(decode, gpus::h200, {16, 64, 4, 3, kv_splits, 5});
  };
  // An H200 measures 1,233, 162 and 137 us.
  CHECK(predict_with_splits(1) > 4 * predict_with_splits(8));
  CHECK(predict_with_splits(8) == doctest::Approx(162).epsilon(0.25));
  CHECK(predict_with_splits(64) == doctest::Approx(137).epsilon(0.25));
  CHECK(predict_with_splits(64) < predict_with_splits(8));
  CHECK(explain(decode, gpus::h200, {16, 64, 4, 3, 64, 5}).steps == 15);
}

TEST_CASE("selection packs and splits a decode, and leaves a prefill whole") {
  for (const hardware_t* gpu : test_gpus) {
    INFO(gpu->name.view());
    const attention_config_t decode = select_default(with_size(1, 32768), *gpu);
    CHECK(decode.packed_heads == 4);
    CHECK(decode.kv_splits >= 4);
    CHECK(decode.block_m <= 64);
    const attention_config_t prefill = select_default(llama, *gpu);
    CHECK(prefill.kv_splits == 1);
    CHECK(prefill.block_m >= 64);
  }
  attention_problem_t single_head = with_size(1, 1 << 22);
  single_head.kv_heads = 1;
  CHECK(select_default(single_head, gpus::mi300x).kv_splits > 128);
}

TEST_CASE("an FP8 KV cache shortens a decode that DRAM bounds") {
  const attention_problem_t wide = with_size(1, 16384, 64);
  attention_problem_t narrow = wide;
  narrow.kv_type = data_type_t::Float8;
  const attention_estimate_t estimate = explain(wide, gpus::h200, select_default(wide, gpus::h200));
  CHECK(estimate.bottleneck() == "dram");
  CHECK(explain(narrow, gpus::h200, select_default(narrow, gpus::h200)).latency < 0.9 * estimate.latency);
}

TEST_CASE("every GPU has attention candidates for every head size, and all of them run") {
  for (const hardware_t* gpu : test_gpus) {
    for (attention_problem_t problem :
         {with_head_dim(32), with_head_dim(80), with_head_dim(192, 128), with_head_dim(512), with_head_dim(576, 512)}) {
      INFO(gpu->name.view(), ", head_dim ", problem.head_dim);
      problem.kv_heads = 1;
      const auto configs = candidates(problem, *gpu);
      REQUIRE(!configs.empty());
      const auto ranking = rank_configs(problem, *gpu, configs);
      CHECK(ranking.size() == configs.size());
      CHECK(explain(problem, *gpu, ranking.back().config).rejection == rejection_t::none);
    }
  }
}

TEST_CASE("attention's candidates are independent of the size, and follow the space") {
  CHECK(std::ranges::equal(candidates(llama, gpus::h200), candidates(with_size(0, 0, 0), gpus::h200)));

  const attention_space_t space{.block_m = {48, 64},
                                .block_n = {32, 1024},
                                .kv_splits = {1, 3},
                                .packed_heads = {2, 3},
                                .base = {.waves = 4, .stages = 2, .index = 7}};
  const auto configs = candidates(llama, gpus::h200, space);
  CHECK(std::ranges::equal(configs, std::array<attention_config_t, 2>{{{64, 32, 4, 2, 1, 2}, {64, 32, 4, 2, 3, 2}}}));
  CHECK(configs[0].index == 7);
  const auto is_split = [](const attention_config_t& config) { return config.kv_splits > 1; };
  CHECK(candidates(llama, gpus::h200, space, is_split).size() == 1);
}

TEST_CASE("attention selection gives the same bits at compile time, at run time and prepared") {
  constexpr auto expected = select_config(llama, gpus::mi300x, candidates(llama, gpus::mi300x));
  auto configs = candidates(llama, gpus::mi300x);
  std::reverse(configs.items, configs.items + configs.count);
  const auto actual = select_config(llama, gpus::mi300x, configs);
  CHECK(actual.latency == expected.latency);
  CHECK(actual.config == expected.config);
  CHECK(explain(llama, gpus::mi300x, actual.config).latency == expected.latency);

  const basic_selector_t selector(llama, gpus::mi300x, configs);
  for (const attention_problem_t& problem :
       {llama, with_size(1, 70000), with_size(4, 900, 96), with_size(77, 77),
        with_mask(with_size(300, 5000), true, 128), with_mask(llama, false), with_head_dim(64)}) {
    const selection_t unprepared = select_index(problem, gpus::mi300x, configs);
    CHECK(selector.select_index(problem).index == unprepared.index);
    CHECK(selector.select_index(problem).latency == unprepared.latency);
  }
}

TEST_CASE("a kernel set covers prefill and decode, and dispatch launches the matching kernel") {
  static constexpr std::array<basic_weighted_problem_t<attention_problem_t>, 2> workload{
      {{llama, 1}, {with_size(1, 32768), 1}}};
  static constexpr auto chosen = choose_kernels<2>(workload, gpus::h200, kernels);
  const auto get_splits = [](auto kernel) { return decltype(kernel)::value.kv_splits; };
  CHECK(dispatch<chosen>(llama, gpus::h200, get_splits) == 1);
  CHECK(dispatch<chosen>(with_size(1, 32768), gpus::h200, get_splits) == 16);
}

TEST_CASE("a bad attention problem gets an error that names the field") {
  const auto explain_with = [](auto attention_problem_t::* field, auto value) {
    attention_problem_t problem = llama;
    problem.*field = value;
    return explain(problem, gpus::h200, kernels[0]);
  };
  using problem = attention_problem_t;
  CHECK_THROWS_WITH(explain_with(&problem::q_heads, 30U),
                    Contains("q_heads is 30, not a multiple of problem.kv_heads 8"));
  CHECK_THROWS_WITH(explain_with(&problem::q_heads, 0U), Contains("problem.q_heads is 0"));
  CHECK_THROWS_WITH(explain_with(&problem::kv_heads, 0U), Contains("problem.kv_heads is 0"));
  CHECK_THROWS_WITH(explain_with(&problem::head_dim, 0U), Contains("problem.head_dim is 0"));
  CHECK_THROWS_WITH(explain_with(&problem::v_head_dim, 20000U), Contains("problem.v_head_dim is 20000"));
  CHECK_THROWS_WITH(explain_with(&problem::batch, 0U), Contains("problem.batch is 0"));
  CHECK_THROWS_WITH(explain_with(&problem::q_length, 0U), Contains("problem.q_length is 0"));
  CHECK_THROWS_WITH(explain_with(&problem::kv_length, max_attention_length + 1), Contains("problem.kv_length is"));
  CHECK_THROWS_WITH(explain_with(&problem::type, data_type_t::None), Contains("problem.type is none"));
  CHECK_THROWS_WITH(explain_with(&problem::kv_type, data_type_t::ComplexFloat), Contains("problem.kv_type is c32"));
  CHECK_THROWS_WITH(candidates(with_head_dim(0), gpus::h200), Contains("problem.head_dim is 0"));
}

TEST_CASE("a bad attention config gets an error that names the field") {
  CHECK_THROWS_WITH(explain(llama, gpus::h200, {0, 64}), Contains("config.block_m is 0"));
  CHECK_THROWS_WITH(explain(llama, gpus::h200, {64, -1}), Contains("config.block_n is -1"));
  CHECK_THROWS_WITH(explain(llama, gpus::h200, {64, 64, -4}), Contains("config.waves is -4"));
  CHECK_THROWS_WITH(explain(llama, gpus::h200, {64, 64, 4, 2, 0}), Contains("config.kv_splits is 0"));
  CHECK_THROWS_WITH(explain(llama, gpus::h200, {64, 64, 4, 2, 1, 0}), Contains("config.packed_heads is 0"));
  CHECK_THROWS_WITH(candidates(llama, gpus::h200, {.packed_heads = {0}}), Contains("space.packed_heads is 0"));
  const std::vector<attention_config_t> too_large{{64, 64, 8, 2}};
  CHECK_THROWS_WITH(select_config(with_head_dim(512), gpus::h100, too_large), Contains("327680"));
}

}  // namespace attention_selection_test
}  // namespace
