// The closed form of routing, against the binomial distribution and against sampled routing.
#include "origami/ops/grouped_gemm/routing.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

namespace {
namespace routing_test {

using namespace origami;

constexpr moe_problem_t make_layer(std::size_t tokens, std::size_t experts, std::size_t top_k) {
  return {.tokens = tokens, .experts = experts, .top_k = top_k, .hidden = 1024, .intermediate = 256};
}

float count_row_tiles(const moe_problem_t& layer, float block_m) {
  return detail::count_row_tiles(detail::compute_routing(layer), block_m);
}

double compute_binomial_row_tiles(const moe_problem_t& layer, double block_m) {
  const auto tokens = static_cast<double>(layer.tokens);
  const auto experts = static_cast<double>(layer.experts);
  const double probability = static_cast<double>(layer.top_k) / experts;
  double tiles = 0;
  for (std::size_t count = 1; count <= layer.tokens; ++count) {
    const auto rows = static_cast<double>(count);
    const double log_choices = std::lgamma(tokens + 1) - std::lgamma(rows + 1) - std::lgamma(tokens - rows + 1);
    tiles += std::ceil(rows / block_m) *
             std::exp(log_choices + rows * std::log(probability) + (tokens - rows) * std::log1p(-probability));
  }
  return experts * tiles;
}

/// Each token takes the top_k experts of largest log popularity plus Gumbel noise.
std::vector<std::size_t> sample_group_sizes(const moe_problem_t& layer, std::mt19937& engine) {
  std::normal_distribution<double> normal(0, layer.skew);
  std::extreme_value_distribution<double> gumbel;
  std::vector<double> log_popularities(layer.experts);
  std::ranges::generate(log_popularities, [&] { return normal(engine); });
  std::vector<std::size_t> sizes(layer.experts);
  std::vector<std::pair<double, std::size_t>> scores(layer.experts);
  for (std::size_t token = 0; token < layer.tokens; ++token) {
    for (std::size_t expert = 0; expert < layer.experts; ++expert) {
      scores[expert] = {log_popularities[expert] + gumbel(engine), expert};
    }
    std::ranges::nth_element(scores, scores.begin() + static_cast<std::ptrdiff_t>(layer.top_k), std::greater());
    for (std::size_t rank = 0; rank < layer.top_k; ++rank) ++sizes[scores[rank].second];
  }
  return sizes;
}

TEST_CASE("uniform routing is within 3% of the binomial expectation") {
  for (const auto& [experts, top_k] : {std::pair{8U, 2U}, {256U, 8U}, {16U, 8U}, {128U, 1U}}) {
    for (std::size_t tokens = 1; tokens < 4000; tokens += 1 + tokens / 3) {
      const moe_problem_t layer = make_layer(tokens, experts, top_k);
      CAPTURE(experts);
      CAPTURE(tokens);
      CHECK(detail::compute_routing(layer).active_experts ==
            doctest::Approx(compute_binomial_row_tiles(layer, 1e9)).epsilon(1e-4));
      for (const float block_m : {16.F, 48.F, 128.F}) {
        CHECK(count_row_tiles(layer, block_m) / compute_binomial_row_tiles(layer, block_m) ==
              doctest::Approx(1).epsilon(0.03).scale(0));
      }
    }
  }
}

TEST_CASE("routing is exact when every token visits every expert") {
  for (const std::size_t tokens : {1U, 15U, 16U, 17U, 32U, 33U, 4096U, 4097U}) {
    CHECK(count_row_tiles(make_layer(tokens, 4, 4), 16) == 4 * std::ceil(static_cast<float>(tokens) / 16));
  }
}

TEST_CASE("given group sizes are counted exactly for any block_m") {
  const std::vector<std::size_t> sizes{0, 1, 16, 17, 300, 0, 257, 49};
  moe_problem_t layer = make_layer(320, 8, 2);
  layer.group_sizes = sizes;
  CHECK(detail::compute_routing(layer).active_experts == 6);
  for (const std::size_t block_m : {8U, 16U, 32U, 48U, 64U, 128U, 256U, 512U}) {
    std::size_t expected = 0;
    for (const std::size_t size : sizes) expected += (size + block_m - 1) / block_m;
    CHECK(count_row_tiles(layer, static_cast<float>(block_m)) == static_cast<float>(expected));
  }
}

TEST_CASE("skewed routing is within 5% of sampled routing") {
  constexpr int sample_count = 12;
  std::mt19937 engine(1);
  for (const std::size_t tokens : {8U, 40U, 150U}) {
    moe_problem_t layer = make_layer(tokens, 64, 6);
    layer.skew = 1;
    double mean_row_tiles = 0;
    for (int sample = 0; sample < sample_count; ++sample) {
      const std::vector<std::size_t> sizes = sample_group_sizes(layer, engine);
      moe_problem_t sampled = layer;
      sampled.group_sizes = sizes;
      mean_row_tiles += count_row_tiles(sampled, 16) / sample_count;
    }
    CAPTURE(tokens);
    CHECK(count_row_tiles(layer, 16) == doctest::Approx(mean_row_tiles).epsilon(0.05));
  }
}

TEST_CASE("expert parallelism leaves a GPU its share of the rows and of the active experts") {
  const detail::routing_t whole = detail::compute_routing(make_layer(10, 128, 8));
  moe_problem_t shard = make_layer(10, 4, 8);
  shard.global_experts = 128;
  const detail::routing_t part = detail::compute_routing(shard);
  CHECK(part.rows == doctest::Approx(whole.rows / 32));
  CHECK(part.active_experts == doctest::Approx(whole.active_experts / 32));
}

}  // namespace routing_test
}  // namespace
