// The cost of selecting a mixture-of-experts or grouped GEMM kernel among 200, with a new size on every call.
#include <benchmark/benchmark.h>

#include <cstddef>
#include <random>
#include <vector>

#include "origami/moe.hpp"

namespace {
namespace moe_bench {

using namespace origami;

constexpr std::size_t config_count = 200;
constexpr moe_problem_t layer{.experts = 256, .top_k = 8, .hidden = 7168, .intermediate = 256};

/// A uniform sample of the default candidates.
template <class Problem>
std::vector<config_t> sample_candidates(const Problem& problem) {
  const auto all = candidates(problem, gpus::h200);
  std::vector<config_t> configs;
  configs.reserve(config_count);
  for (std::size_t index = 0; index < config_count; ++index) configs.push_back(all[index * all.size() / config_count]);
  return configs;
}

/// Times `select(tokens)`, with token counts that are about log-uniform from 1 to 16,384.
template <class Select>
void time_token_counts(benchmark::State& state, Select select) {
  std::size_t call_count = 0;
  for ([[maybe_unused]] auto iteration : state) {
    ++call_count;
    auto result = select(1 + (call_count * 2654435761U % 16384 >> call_count % 14));
    benchmark::DoNotOptimize(result);
  }
}

void select_moe(benchmark::State& state) {
  const std::vector<config_t> configs = sample_candidates(layer);
  time_token_counts(state, [&](std::size_t tokens) {
    return select_index(moe_operation_t::resize(layer, tokens), gpus::h200, configs);
  });
}

void select_moe_prepared(benchmark::State& state) {
  const basic_selector_t selector(layer, gpus::h200, sample_candidates(layer));
  time_token_counts(state, [&](std::size_t tokens) { return selector.select_index(tokens); });
}

/// The argument is the number of experts.
void select_moe_prepared_with_sizes(benchmark::State& state) {
  moe_problem_t problem = layer;
  problem.experts = static_cast<std::size_t>(state.range(0));
  problem.tokens = 4 * problem.experts;
  std::mt19937 engine(1);
  std::vector<std::size_t> sizes(problem.experts);
  for (std::size_t row = 0; row < problem.tokens * problem.top_k; ++row) ++sizes[engine() % sizes.size()];
  problem.group_sizes = sizes;
  const basic_selector_t selector(layer, gpus::h200, sample_candidates(layer));
  time_token_counts(state, [&](std::size_t /*tokens*/) { return selector.select_index(problem); });
}

/// The argument is the number of groups.
void select_grouped_prepared(benchmark::State& state) {
  std::mt19937 engine(1);
  std::vector<dim3_t> sizes(static_cast<std::size_t>(state.range(0)));
  for (dim3_t& size : sizes) size = {4096, engine() % 1024, 2048};
  const basic_selector_t selector(grouped_problem_t{}, gpus::h200, sample_candidates(grouped_problem_t{}));
  time_token_counts(state, [&](std::size_t tokens) {
    sizes[0].n = tokens;
    return selector.select_index(sizes);
  });
}

BENCHMARK(select_moe);
BENCHMARK(select_moe_prepared);
BENCHMARK(select_moe_prepared_with_sizes)->Arg(8)->Arg(256)->Arg(2048);
BENCHMARK(select_grouped_prepared)->Arg(8)->Arg(256)->Arg(2048);

}  // namespace moe_bench
}  // namespace
