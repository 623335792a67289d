// The cost of planning a launch, from a few tiles to 2^20 x 2^20 outputs.
#include <benchmark/benchmark.h>

#include <cstddef>

#include "origami/launch.hpp"

namespace {
namespace launch_bench {

using namespace origami;

/// Times `call(problem, gpu, config)` for a Stream-K kernel on an MI300X.
template <class Call>
void time_call(benchmark::State& state, Call call) {
  const auto get_dimension = [&](std::size_t index) { return static_cast<std::size_t>(state.range(index)); };
  problem_t problem{.size = {get_dimension(0), get_dimension(1), get_dimension(2)},
                    .a_transpose = transpose_t::T,
                    .a_dtype = data_type_t::BFloat16,
                    .b_dtype = data_type_t::BFloat16,
                    .d_dtype = data_type_t::BFloat16};
  hardware_t gpu = gpus::mi300x;
  config_t config{.mt = {256, 128, 64}, .occupancy = 1, .workspace_size = std::size_t{128} << 20U};
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(&problem);
    benchmark::DoNotOptimize(&gpu);
    benchmark::DoNotOptimize(&config);
    benchmark::ClobberMemory();
    auto result = call(problem, gpu, config);
    benchmark::DoNotOptimize(result);
  }
}

constexpr auto add_sizes = [](auto* benchmark) {
  benchmark->Args({512, 512, 16384})->Args({4096, 4864, 4096})->Args({8192, 8192, 8192});
  benchmark->Args({1 << 20, 1 << 20, 1 << 20});
};

void launch_plan(benchmark::State& state) {
  time_call(state, [](const auto&... inputs) { return plan_launch(inputs...); });
}

void launch_grid(benchmark::State& state) {
  time_call(state, [](const auto&... inputs) {
    return streamk::select_grid_size(inputs..., grid_selection_t::k_split_aware);
  });
}

void launch_mapping(benchmark::State& state) {
  time_call(state, [](const auto&... inputs) { return select_workgroup_mapping(inputs..., 0); });
}

/// The model alone, which every call above has to set up.
void launch_latency_alone(benchmark::State& state) {
  time_call(state, [](const auto&... inputs) { return compute_total_latency(inputs...); });
}

BENCHMARK(launch_plan)->Apply(add_sizes);
BENCHMARK(launch_grid)->Apply(add_sizes);
BENCHMARK(launch_mapping)->Apply(add_sizes);
BENCHMARK(launch_latency_alone)->Apply(add_sizes);

}  // namespace launch_bench
}  // namespace
