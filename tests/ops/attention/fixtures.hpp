// Problems and kernels that the attention tests share.
#pragma once

#include <array>
#include <cstddef>

#include "origami/attention.hpp"

namespace attention_fixtures {

inline constexpr origami::attention_problem_t llama{
    .batch = 4, .q_heads = 32, .kv_heads = 8, .q_length = 4096, .kv_length = 4096, .head_dim = 128, .causal = true};

inline constexpr std::array test_gpus{&origami::gpus::h200, &origami::gpus::mi300x, &origami::gpus::mi355x,
                                      &origami::gpus::rx9070xt};

/// With llama's heads, they run on each of test_gpus.
inline constexpr auto kernels = std::to_array<origami::attention_config_t>({
    {.block_m = 128, .block_n = 64, .waves = 8, .stages = 2},
    {.block_m = 64, .block_n = 32, .waves = 4, .stages = 1, .packed_heads = 4},
    {.block_m = 16, .block_n = 64, .waves = 4, .stages = 2, .kv_splits = 16, .packed_heads = 4},
    {.block_m = 32, .block_n = 16, .waves = 2, .stages = 3, .kv_splits = 3, .packed_heads = 2},
});

constexpr origami::attention_problem_t with_size(std::size_t q_length, std::size_t kv_length, std::size_t batch = 1) {
  return origami::attention_operation_t::resize(llama, {q_length, kv_length}, batch);
}

constexpr origami::attention_problem_t with_mask(origami::attention_problem_t problem, bool causal,
                                                 std::size_t window = 0) {
  problem.causal = causal;
  problem.window = window;
  return problem;
}

constexpr origami::attention_problem_t with_head_dim(std::size_t head_dim, std::size_t v_head_dim = 0) {
  origami::attention_problem_t problem = llama;
  problem.head_dim = head_dim;
  problem.v_head_dim = v_head_dim;
  return problem;
}

inline double predict_us(const origami::attention_problem_t& problem, const origami::hardware_t& gpu,
                         const origami::attention_config_t& config) {
  return origami::to_microseconds(gpu, origami::explain(problem, gpu, config).latency);
}

}  // namespace attention_fixtures
