// One constant expression on COUNT configs, a multiple of 100. STEP names it; without STEP, only the header is parsed.
#include "origami/origami.hpp"

#ifdef STEP

namespace {

using namespace origami;

constexpr problem_t problem{.size = {4096, 3072, 2048}, .a_dtype = data_type_t::BFloat16};
// GCC 16.2 crashes on a constexpr local of a template whose type gives a std::span member a default.
constexpr moe_problem_t layer{.tokens = 64, .experts = 256, .top_k = 8, .hidden = 7168, .intermediate = 256};
constexpr const hardware_t& gpu = gpus::mi355x;

/// All are different, and all can run.
template <std::size_t Count, std::size_t WorkspaceSize = 0>
constexpr auto tiles = [] {
  bounded_list_t<config_t, Count> list;
  for (std::size_t index = 0; index < Count; ++index) {
    list.push_back({.mt = {16 * (1 + index % 10), 16 * (1 + index / 10 % 10), 16 * (1 + index / 100 % 10)},
                    .workspace_size = WorkspaceSize,
                    .split_k = static_cast<int>(WorkspaceSize > 0 ? 0 : 1 + index / 1000)});
  }
  return list;
}();

template <std::size_t Count>
constexpr bool run_select_config() {
  return select_config(problem, gpu, tiles<Count>).latency > 0;
}

template <std::size_t Count>
constexpr bool run_rank_configs() {
  return rank_configs(problem, gpu, tiles<Count>).size() == Count;
}

/// The small problem makes every kernel search for its split.
template <std::size_t Count>
constexpr bool run_rank_stream_k() {
  constexpr problem_t small_problem{.size = {384, 512, 8192}, .a_dtype = data_type_t::BFloat16};
  return rank_configs(small_problem, gpu, tiles<Count, SIZE_MAX>).size() == Count;
}

template <std::size_t Count>
constexpr bool run_select_moe() {
  return select_config(layer, gpu, tiles<Count>).latency > 0;
}

template <std::size_t Count>
constexpr auto attention_configs = [] {
  std::array<attention_config_t, Count> list;
  int index = 0;
  for (attention_config_t& config : list) {
    config = {.block_m = 16 << index % 4, .block_n = 16 << index / 4 % 4, .kv_splits = 1 + index / 16};
    ++index;
  }
  return list;
}();

template <std::size_t Count>
constexpr bool run_select_attention() {
  constexpr attention_problem_t heads{
      .q_heads = 32, .kv_heads = 8, .q_length = 4096, .kv_length = 4096, .head_dim = 128, .causal = true};
  return select_config(heads, gpu, attention_configs<Count>).latency > 0;
}

/// Enumerates Count tiles: the default 100 pairs of m and n, at several depths.
template <std::size_t Count>
constexpr bool run_candidates() {
  kernel_space_t space;
  for (int depth = 16; space.k.size() < Count / 100; depth += 16) space.k.push_back(depth);
  return !candidates<Count>(problem, gpu, space).empty();
}

static_assert(STEP<COUNT>());

}  // namespace

#endif
