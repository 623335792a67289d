// Properties of attention's predicted time and tile counts, on every test GPU and kernel.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <random>
#include <vector>

#include "ops/attention/fixtures.hpp"

namespace {
namespace attention_property_test {

using namespace origami;
using namespace attention_fixtures;

/// Two values that are equal in exact arithmetic may differ by this factor.
constexpr double rounding_factor = 1 + 1e-5;

/// Log-uniform from 1 to 2^max_exponent.
std::size_t draw_size(std::mt19937& engine, unsigned max_exponent) {
  return 1 + engine() % (std::size_t{1} << engine() % (max_exponent + 1));
}

/// Calls `check(problem, gpu, config)` on random problems with every kind of mask.
template <class Check>
void for_each_sample(Check check) {
  std::mt19937 engine(1);
  for (const hardware_t* gpu : test_gpus) {
    for (const attention_config_t& config : kernels) {
      for (int index = 0; index < 40; ++index) {
        const std::size_t q_length = draw_size(engine, 14);
        const std::size_t kv_length = index % 3 == 0 ? q_length : draw_size(engine, 17);
        const std::size_t batch = draw_size(engine, 7);
        const std::size_t window = index % 2 == 0 ? draw_size(engine, 13) : 0;
        const attention_problem_t problem = with_mask(with_size(q_length, kv_length, batch), index % 5 != 0, window);
        INFO(gpu->name.view(), ", block_m ", config.block_m, ", batch ", batch, ", q_length ", q_length, ", kv_length ",
             kv_length, ", causal ", problem.causal, ", window ", window);
        check(problem, *gpu, config);
      }
    }
  }
}

/// The keys that query `query` sees are [begin, end).
struct key_range_t {
  std::size_t begin;
  std::size_t end;
};

key_range_t get_visible_keys(const attention_problem_t& problem, std::size_t query) {
  const std::size_t later_queries = problem.causal ? problem.q_length - 1 - query : 0;
  const std::size_t end = problem.kv_length - std::min(later_queries, problem.kv_length);
  return {problem.window > 0 && problem.window < end ? end - problem.window : 0, end};
}

/// The tiles that a kernel visits, by a loop over its query tiles.
double count_tiles(const attention_problem_t& problem, const attention_config_t& config) {
  const auto block_m = static_cast<std::size_t>(config.block_m);
  const auto block_n = static_cast<std::size_t>(config.block_n);
  const auto packed_heads = static_cast<std::size_t>(config.packed_heads);
  std::size_t tile_count = 0;
  for (std::size_t row = 0; row < problem.q_length * packed_heads; row += block_m) {
    const std::size_t last_query = std::min((row + block_m - 1) / packed_heads, problem.q_length - 1);
    tile_count += math::safe_ceil_div(get_visible_keys(problem, last_query).end, block_n) -
                  get_visible_keys(problem, row / packed_heads).begin / block_n;
  }
  const auto total = tile_count * problem.batch * problem.q_heads / packed_heads;
  return static_cast<double>(total);
}

TEST_CASE("attention's closed form matches a loop over the tiles") {
  for (const attention_config_t& config : kernels) {
    for (const attention_problem_t& problem :
         {llama, with_mask(llama, false), with_mask(llama, true, 1024), with_size(1, 5000), with_size(1000, 1000),
          with_size(512, 9000), with_size(4096, 1024), with_mask(with_size(256, 8192), true, 2048)}) {
      INFO("block_m ", config.block_m, ", q_length ", problem.q_length, ", window ", problem.window);
      CHECK(explain(problem, gpus::h200, config).evaluated_tiles ==
            doctest::Approx(count_tiles(problem, config)).epsilon(0.02));
    }
  }
}

TEST_CASE("a causal mask or a window never raises the tile count or the time") {
  for_each_sample([](const attention_problem_t& problem, const hardware_t& gpu, const attention_config_t& config) {
    const attention_estimate_t masked = explain(problem, gpu, config);
    const attention_estimate_t unwindowed = explain(with_mask(problem, problem.causal), gpu, config);
    const attention_estimate_t unmasked = explain(with_mask(problem, false), gpu, config);
    REQUIRE(masked.evaluated_tiles <= unwindowed.evaluated_tiles * rounding_factor);
    REQUIRE(unwindowed.evaluated_tiles <= unmasked.evaluated_tiles * rounding_factor);
    REQUIRE(masked.latency <= unmasked.latency * rounding_factor);
  });
}

TEST_CASE("a longer sequence or a larger batch never lowers attention's time") {
  for_each_sample([](const attention_problem_t& problem, const hardware_t& gpu, const attention_config_t& config) {
    const basic_selector_t selector(problem, gpu, std::vector{config});
    const auto [batch, q_length, kv_length] = std::array{problem.batch, problem.q_length, problem.kv_length};
    const double latency = selector.select_index(problem).latency / rounding_factor;
    for (const std::size_t step : {1U, 5U, 16U, 70U, 1000U}) {
      CAPTURE(step);
      REQUIRE(selector.select_index({q_length + step, kv_length}, batch).latency >= latency);
      REQUIRE(selector.select_index({q_length, kv_length + step}, batch).latency >= latency);
      REQUIRE(selector.select_index({q_length + step, kv_length + step}, batch).latency >= latency);
      REQUIRE(selector.select_index({q_length, kv_length}, batch + step).latency >= latency);
    }
  });
}

TEST_CASE("attention never beats the matrix peak or the DRAM time of the visible K and V") {
  for_each_sample([](const attention_problem_t& problem, const hardware_t& gpu, const attention_config_t& config) {
    std::size_t pair_count = 0;
    for (std::size_t query = 0; query < problem.q_length; ++query) {
      const key_range_t keys = get_visible_keys(problem, query);
      pair_count += keys.end - keys.begin;
    }
    const auto flops = static_cast<double>(4 * pair_count * problem.batch * problem.q_heads * problem.head_dim);
    const std::size_t key_count = problem.kv_length - get_visible_keys(problem, 0).begin;
    const auto bytes = static_cast<double>(4 * key_count * problem.batch * problem.kv_heads * problem.head_dim);
    const double time_us = predict_us(problem, gpu, config);
    REQUIRE(attention_operation_t::count_flops(problem) == flops);
    REQUIRE(time_us > flops / (gpu.peak_tflops(problem.type) * 1e6));
    REQUIRE(time_us > bytes / (gpu.dram_gb_per_s * 1e3));
  });
}

TEST_CASE("attention's lower bound is at most its time") {
  for_each_sample([](const attention_problem_t& problem, const hardware_t& gpu, const attention_config_t& config) {
    const auto check_bound = [](const auto& model, const auto& kernel, const auto& shape) {
      using detail::get_first_lane;
      REQUIRE(get_first_lane(model.compute_lower_bound_ns(kernel, shape)) <=
              get_first_lane(detail::predict_ns(model, kernel, shape)));
    };
    detail::with_kernel<attention_operation_t, detail::native_lanes_t>(problem, gpu, config, {}, check_bound);
  });
}

TEST_CASE("attention's time is finite and proportional at the largest sizes") {
  constexpr std::size_t length = std::size_t{1} << 24U;
  const attention_config_t& config = kernels[0];
  CHECK(predict_us(with_size(length, length), gpus::h200, config) /
            predict_us(with_size(length / 2, length / 2), gpus::h200, config) ==
        doctest::Approx(4).epsilon(0.02));

  constexpr auto extent = static_cast<std::size_t>(max_attention_extent);
  const attention_problem_t largest{.batch = max_attention_batch,
                                    .q_heads = extent,
                                    .kv_heads = extent,
                                    .q_length = max_attention_length,
                                    .kv_length = max_attention_length,
                                    .head_dim = 512};
  const attention_config_t smallest{.block_m = 1, .block_n = 1, .stages = 1, .kv_splits = max_kv_splits};
  for (const bool causal : {false, true}) {
    const attention_estimate_t estimate = explain(with_mask(largest, causal), gpus::mi300x, smallest);
    CHECK(estimate.rejection == rejection_t::none);
    CHECK(std::isfinite(estimate.loop_cycles));
  }
}

}  // namespace attention_property_test
}  // namespace
