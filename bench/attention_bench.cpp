// The cost of selecting an attention kernel among 100, with a new size on every call.
#include <benchmark/benchmark.h>

#include <cstddef>
#include <vector>

#include "origami/attention.hpp"

namespace {
namespace attention_bench {

using namespace origami;

constexpr std::size_t config_count = 100;
constexpr attention_problem_t heads{.q_heads = 32, .kv_heads = 8, .head_dim = 128, .causal = true};

/// A uniform sample of the default candidates.
std::vector<attention_config_t> sample_candidates() {
  const auto all = candidates(heads, gpus::h200);
  std::vector<attention_config_t> configs;
  configs.reserve(config_count);
  for (std::size_t index = 0; index < config_count; ++index) configs.push_back(all[index * all.size() / config_count]);
  return configs;
}

/// Times `select(problem)` on prefill and decode problems in turn. The argument is the largest length.
template <class Select>
void time_problems(benchmark::State& state, Select select) {
  const auto max_length = static_cast<std::size_t>(state.range(0));
  std::size_t call_count = 0;
  for ([[maybe_unused]] auto iteration : state) {
    ++call_count;
    const std::size_t length = max_length - (call_count * 2654435761U & (max_length - 1));
    const bool is_decode = call_count % 2 == 0;
    auto result = select(attention_operation_t::resize(heads, {is_decode ? 1 : length, length}, 1 + call_count % 16));
    benchmark::DoNotOptimize(result);
  }
}

void select_attention(benchmark::State& state) {
  const std::vector<attention_config_t> configs = sample_candidates();
  time_problems(state, [&](const attention_problem_t& problem) { return select_index(problem, gpus::h200, configs); });
}

void select_attention_prepared(benchmark::State& state) {
  const basic_selector_t selector(heads, gpus::h200, sample_candidates());
  time_problems(state, [&](const attention_problem_t& problem) { return selector.select_index(problem); });
}

void list_attention_candidates(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    attention_problem_t problem = heads;
    benchmark::DoNotOptimize(problem);
    auto configs = candidates(problem, gpus::h200);
    benchmark::DoNotOptimize(configs);
  }
}

BENCHMARK(select_attention)->Arg(1 << 12)->Arg(1 << 24);
BENCHMARK(select_attention_prepared)->Arg(1 << 12)->Arg(1 << 24);
BENCHMARK(list_attention_candidates);

}  // namespace attention_bench
}  // namespace
