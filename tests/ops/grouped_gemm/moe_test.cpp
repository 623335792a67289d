// Mixture-of-experts layers: properties of the prediction, candidates, selection and bad input.
#include "origami/moe.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <vector>

#include "origami/dispatch.hpp"
#include "origami/kernel_set.hpp"

namespace {
namespace moe_test {

using namespace origami;
using enum data_type_t;

constexpr moe_problem_t deepseek{.tokens = 64, .experts = 256, .top_k = 8, .hidden = 7168, .intermediate = 256};
constexpr moe_problem_t mixtral{.tokens = 64, .experts = 8, .top_k = 2, .hidden = 4096, .intermediate = 3584};
constexpr std::array test_gpus{&gpus::h200, &gpus::a100, &gpus::mi300x, &gpus::mi355x, &gpus::rx9070xt};

/// Two times that are equal on paper may differ by this much.
constexpr double rounding_error = 1e-6;

constexpr config_t make_triton(dim3_t tile, int waves = 4, int stages = 2, int group_m = 1) {
  return {.mt = tile,
          .workgroup_mapping = group_m,
          .target = target_t::triton,
          .waves = waves,
          .stages = stages,
          .family = family_t::triton};
}

constexpr std::array kernels{make_triton({16, 64, 128}), make_triton({64, 128, 64}),
                             make_triton({128, 128, 64}, 8, 2, 16)};

constexpr moe_problem_t with_types(moe_problem_t layer, data_type_t a_type, data_type_t b_type,
                                   std::size_t scale_block) {
  layer.a_type = a_type;
  layer.b_type = b_type;
  layer.scale_block = scale_block;
  return layer;
}

constexpr moe_problem_t with_tokens(const moe_problem_t& layer, std::size_t tokens) {
  return moe_operation_t::resize(layer, tokens);
}

double predict_us(const moe_problem_t& layer, const hardware_t& gpu, const config_t& config) {
  return to_microseconds(gpu, explain(layer, gpu, config).latency);
}

TEST_CASE("more tokens never lower a layer's time") {
  moe_problem_t skewed = deepseek;
  skewed.skew = 1;
  for (const hardware_t* gpu : test_gpus) {
    for (const moe_problem_t& layer : {deepseek, mixtral, skewed}) {
      for (const config_t& config : kernels) {
        const basic_selector_t selector(layer, *gpu, std::vector{config});
        double previous = 0;
        for (std::size_t tokens = 0; tokens < 40000; tokens += 1 + tokens / 24) {
          const double latency = selector.select_index(tokens).latency;
          CAPTURE(tokens);
          REQUIRE(latency >= previous * (1 - rounding_error));
          previous = latency;
        }
      }
    }
  }
}

TEST_CASE("no layer beats the matrix peak or the DRAM time of its active weights") {
  for (const hardware_t* gpu : test_gpus) {
    const auto configs = candidates(deepseek, *gpu);
    for (const moe_problem_t& base : {deepseek, mixtral}) {
      for (const std::size_t tokens : {1U, 100U, 3000U, 100000U}) {
        const moe_problem_t layer = with_tokens(base, tokens);
        const moe_estimate_t best = explain(layer, *gpu, select_config(layer, *gpu, configs).config);
        const auto expert_elements = static_cast<double>(3 * layer.hidden * layer.intermediate);
        const double flops = 2 * expert_elements * static_cast<double>(tokens * layer.top_k);
        const double time_us = to_microseconds(*gpu, best.latency);
        CHECK(time_us > flops / gpu->peak_tflops(BFloat16) / 1e6);
        CHECK(time_us > 2 * expert_elements * best.active_experts / gpu->dram_gb_per_s / 1e3);
      }
    }
  }
}

TEST_CASE("one expert with top-1 costs about what the dense GEMM does") {
  for (const hardware_t* gpu : test_gpus) {
    for (const auto& [tokens, config] : {std::pair{16U, kernels[0]}, {512U, kernels[1]}, {4096U, kernels[2]}}) {
      const moe_problem_t layer{
          .tokens = tokens, .experts = 1, .top_k = 1, .hidden = 4096, .intermediate = 4096, .stage = moe_stage_t::up};
      const problem_t dense{.size = {tokens, 8192, 4096}, .a_transpose = transpose_t::T, .a_dtype = BFloat16};
      const double ratio = explain(layer, *gpu, config).latency / explain(dense, *gpu, config).latency;
      CAPTURE(gpu->name.view());
      CAPTURE(tokens);
      CHECK(ratio > 1 / 1.3);
      CHECK(ratio < 1.3);
    }
  }
}

TEST_CASE("a layer is the sum of its stages, and a gate doubles the up stage's columns") {
  moe_problem_t up = mixtral;
  moe_problem_t down = mixtral;
  up.stage = moe_stage_t::up;
  down.stage = moe_stage_t::down;
  const double up_us = predict_us(up, gpus::h200, kernels[1]);
  CHECK(predict_us(mixtral, gpus::h200, kernels[1]) ==
        doctest::Approx(up_us + predict_us(down, gpus::h200, kernels[1])));
  up.gated = false;
  up.intermediate *= 2;
  CHECK(predict_us(up, gpus::h200, kernels[1]) == up_us);
}

TEST_CASE("explain reports the active experts and the padding of given group sizes") {
  const std::array<std::size_t, 8> sizes{100, 0, 0, 27, 1, 0, 0, 0};
  moe_problem_t layer = mixtral;
  layer.group_sizes = sizes;
  const moe_estimate_t estimate = explain(layer, gpus::h200, kernels[1]);
  CHECK(estimate.active_experts == 3);
  CHECK(estimate.row_tiles == 4);
  CHECK(estimate.padding_waste == doctest::Approx(0.5));
  CHECK(estimate.tiles == 4 * (56 + 32));
  CHECK(estimate.dram_read_bytes >= 3. * 3 * 4096 * 3584 * 2);
  CHECK(estimate.latency < explain(mixtral, gpus::h200, kernels[1]).latency);
  CHECK(explain(deepseek, gpus::h200, make_triton({16, 128, 128}, 4, 3)).bottleneck() == "dram");
}

TEST_CASE("zero tokens cost only the launches") {
  const moe_estimate_t estimate = explain(with_tokens(deepseek, 0), gpus::h200, kernels[0]);
  CHECK(estimate.active_experts == 0);
  CHECK(estimate.padding_waste == 0);
  CHECK(estimate.latency > 0);
  CHECK(to_microseconds(gpus::h200, estimate.latency) < 15);
}

TEST_CASE("unset types are resolved") {
  moe_problem_t layer = with_types(deepseek, Int8, None, 0);
  layer.d_type = None;
  CHECK(resolve_defaults(layer) == with_types(deepseek, Int8, Int8, 0));
  CHECK(resolve_defaults(with_types(deepseek, None, Int4, 128)) == with_types(deepseek, BFloat16, Int4, 128));
  CHECK(resolve_defaults(with_types(deepseek, None, Half, 0)).a_type == Half);
}

TEST_CASE("narrower weights make a memory-bound layer faster") {
  const auto select_latency = [](const moe_problem_t& layer) {
    return select_config(layer, gpus::mi355x, candidates(layer, gpus::mi355x)).latency;
  };
  const double bf16 = select_latency(deepseek);
  const double f8 = select_latency(with_types(deepseek, Float8, Float8, 0));
  CHECK(f8 < 0.7 * bf16);
  CHECK(select_latency(with_types(deepseek, Float4, Float4, 32)) < 0.8 * f8);
  CHECK(select_latency(with_types(deepseek, BFloat16, Int4, 128)) < bf16);
}

TEST_CASE("default candidates are Triton kernels that the servers accept") {
  for (const hardware_t* gpu : {&gpus::h100, &gpus::l4, &gpus::b200, &gpus::mi300x, &gpus::rx9070xt}) {
    for (const moe_problem_t& layer :
         {deepseek, with_types(deepseek, Float8, Float8, 128), with_types(deepseek, Float8, Float8, 64),
          with_types(deepseek, Int8, Int8, 0), with_types(deepseek, Half, Int4, 0)}) {
      const auto configs = candidates(layer, *gpu);
      const auto is_legal = [&](const config_t& config) {
        return config.family == family_t::triton && std::has_single_bit(config.mt.mnk()) &&
               std::has_single_bit(static_cast<unsigned>(config.waves)) && config.stages > 0 &&
               config.workgroup_mapping > 0 && config.split_k <= 1 && layer.scale_block % config.mt.k == 0;
      };
      REQUIRE(!configs.empty());
      CHECK(std::ranges::all_of(configs, is_legal));
      CHECK(rank_configs(layer, *gpu, configs).size() == configs.size());
    }
  }
}

TEST_CASE("a caller's kernel space is kept") {
  const kernel_space_t space{
      .m = {128}, .n = {32}, .k = {64}, .waves = {4}, .base = {.workgroup_mapping = 8, .stages = 3}};
  const auto configs = candidates(deepseek, gpus::h200, space);
  REQUIRE(configs.size() == 1);
  config_t expected = make_triton({128, 32, 64}, 4, 3, 8);
  expected.mi = configs[0].mi;
  CHECK(configs[0] == expected);
}

TEST_CASE("a block-scaled layer on H100 has a legal config for every token count and stage") {
  moe_problem_t layer =
      with_types({.experts = 16, .top_k = 8, .hidden = 4096, .intermediate = 1536}, Float8, Float8, 128);
  const auto configs = candidates(layer, gpus::h100);
  for (const moe_stage_t stage : {moe_stage_t::up, moe_stage_t::down}) {
    for (std::size_t tokens = 1; tokens <= 4096; tokens *= 4) {
      layer.stage = stage;
      layer.tokens = tokens;
      const config_t best = select_config(layer, gpus::h100, configs).config;
      CHECK(128 % best.mt.k == 0);
      CHECK(explain(layer, gpus::h100, best).lds_bytes <= gpus::h100.lds_capacity);
    }
  }
}

TEST_CASE("block_m follows the rows of an expert, not the token count") {
  const moe_problem_t layer = with_types(
      {.tokens = 116, .experts = 512, .top_k = 10, .hidden = 2048, .intermediate = 256, .stage = moe_stage_t::down},
      Float8, Float8, 128);
  // Measured on an H200: 76 and 124 us.
  const double short_us = predict_us(layer, gpus::h200, make_triton({16, 128, 128}, 4, 3));
  CHECK(short_us == doctest::Approx(76).epsilon(0.15));
  CHECK(predict_us(layer, gpus::h200, make_triton({64, 128, 128}, 4, 3)) > 1.2 * short_us);
}

TEST_CASE("a block-scaled kernel is rejected for its LDS or for a step that spans scales") {
  const moe_problem_t layer = with_types(deepseek, Float8, Float8, 128);
  for (const int stages : {2, 3, 4}) {
    const moe_estimate_t estimate = explain(layer, gpus::mi300x, make_triton({64, 128, 128}, 4, stages));
    CHECK(estimate.lds_bytes == 24576 * (stages - 1));
    CHECK(estimate.rejection == (stages == 4 ? rejection_t::lds : rejection_t::none));
  }
  const config_t deep = make_triton({16, 64, 256});
  CHECK(explain(layer, gpus::mi300x, deep).latency == DBL_MAX);
  CHECK(explain(layer, gpus::mi300x, config_t{.mt = deep.mt}).latency == DBL_MAX);
  CHECK(explain(with_types(deepseek, BFloat16, Int4, 128), gpus::mi300x, deep).latency < DBL_MAX);
}

TEST_CASE("every way to select a layer's kernel gives the same bits") {
  constexpr auto constant = select_config(deepseek, gpus::h200, candidates(deepseek, gpus::h200));
  const auto configs = candidates(deepseek, gpus::h200);
  const basic_selector_t selector(deepseek, gpus::h200, configs);
  CHECK(selector.select(deepseek.tokens).latency == constant.latency);
  CHECK(selector.select(deepseek.tokens).config == constant.config);

  const std::array<std::size_t, 8> sizes{60, 0, 3, 27, 1, 0, 17, 20};
  moe_problem_t given = mixtral;
  given.group_sizes = sizes;
  for (const moe_problem_t& layer : {given, with_tokens(mixtral, 1), with_tokens(mixtral, 700),
                                     with_tokens(deepseek, 3), with_tokens(deepseek, 9000)}) {
    const auto expected = rank_configs(layer, gpus::h200, configs).front();
    CHECK(selector.select(layer).config == expected.config);
    CHECK(selector.select(layer).latency == expected.latency);
    CHECK(explain(layer, gpus::h200, expected.config).latency == expected.latency);
  }

  static constexpr moe_problem_t skewed{
      .tokens = 500, .experts = 64, .top_k = 6, .hidden = 2048, .intermediate = 1408, .skew = 0.7};
  constexpr double skewed_latency = explain(skewed, gpus::mi300x, kernels[1]).latency;
  CHECK(explain(skewed, gpus::mi300x, kernels[1]).latency == skewed_latency);
}

TEST_CASE("the lower bound of a prepared selector never exceeds the prediction") {
  for (const hardware_t* gpu : test_gpus) {
    for (const moe_problem_t& base : {deepseek, mixtral}) {
      for (const std::size_t tokens : {0U, 1U, 30U, 500U, 20000U}) {
        for (config_t config : kernels) {
          config.split_k = tokens == 30 ? 3 : 0;
          const auto compute_ratio = [](const auto& model, const auto& kernel, const auto& shape) {
            return detail::to_double(model.compute_lower_bound_ns(kernel, shape) / predict_ns(model, kernel, shape));
          };
          CHECK(detail::with_kernel<moe_operation_t, detail::native_lanes_t>(with_tokens(base, tokens), *gpu, config,
                                                                             {}, compute_ratio) <= 1 + rounding_error);
        }
      }
    }
  }
}

TEST_CASE("dispatch and kernel sets take layers") {
  const auto get_block_m = [](auto chosen) { return chosen.value.mt.m; };
  CHECK(dispatch<kernels>(with_tokens(mixtral, 1), gpus::mi300x, get_block_m) == 16);
  CHECK(dispatch<kernels>(with_tokens(mixtral, 8192), gpus::mi300x, get_block_m) == 128);
  const std::vector<basic_weighted_problem_t<moe_problem_t>> workload{{with_tokens(mixtral, 1), 100},
                                                                      {with_tokens(mixtral, 8192), 1}};
  auto indices = kernel_sets(workload, gpus::mi300x, kernels, 2).back().indices;
  std::ranges::sort(indices);
  CHECK(indices == decltype(indices){0, 2});
}

TEST_CASE("a bad layer gets an error that names the field") {
  const auto check_error = [](auto change, const char* expected) {
    moe_problem_t layer = mixtral;
    change(layer);
    CHECK_THROWS_WITH_AS(select_config(layer, gpus::h200, kernels), doctest::Contains(expected), error);
  };
  const std::vector<std::size_t> too_few(7, 16);
  const std::vector<std::size_t> low_sum(8, 15);
  const std::vector<std::size_t> wrapping_sum{SIZE_MAX, 129, 0, 0, 0, 0, 0, 0};
  check_error([](auto& layer) { layer.top_k = 9; }, "top_k 9 exceeds experts 8");
  check_error([](auto& layer) { layer.top_k = 0; }, "top_k is 0");
  check_error([](auto& layer) { layer.experts = 0; }, "experts is 0");
  check_error([](auto& layer) { layer.global_experts = 4; }, "global_experts is 4");
  check_error([](auto& layer) { layer.hidden = 0; }, "hidden is 0");
  check_error([](auto& layer) { layer.intermediate = SIZE_MAX; }, "intermediate is");
  check_error([](auto& layer) { layer.tokens = SIZE_MAX; }, "tokens is");
  check_error([](auto& layer) { layer.skew = -1; }, "skew is");
  check_error([&](auto& layer) { layer.group_sizes = too_few; }, "group_sizes has 7 entries");
  check_error([&](auto& layer) { layer.group_sizes = low_sum; }, "group_sizes is 120");
  check_error([&](auto& layer) { layer.group_sizes = wrapping_sum; }, "group_sizes exceeds");
  CHECK_THROWS_WITH_AS(explain(mixtral, gpus::h200, make_triton({0, 64, 64})), doctest::Contains("config.mt"), error);
}

TEST_CASE("the largest layer has a finite time") {
  constexpr moe_problem_t layer{max_group_dimension, max_groups, max_groups, max_group_dimension, max_group_dimension};
  const double latency = explain(layer, gpus::h200, kernels[0]).latency;
  CHECK(latency > 1e25);
  CHECK(latency < DBL_MAX);
}

}  // namespace moe_test
}  // namespace
