// The attention inputs that the model accepts. Within these limits its arithmetic does not overflow.
#pragma once

#include <cstddef>

#include "origami/model/limits.hpp"
#include "origami/numeric/scalar.hpp"
#include "origami/ops/attention/config.hpp"
#include "origami/ops/attention/problem.hpp"

namespace origami::inline ORIGAMI_ABI {

inline constexpr std::size_t max_attention_length = std::size_t{1} << 31U;
inline constexpr std::size_t max_attention_batch = std::size_t{1} << 24U;
/// The limit of head counts, head sizes and tile dimensions.
inline constexpr int max_attention_extent = 1 << 14;
inline constexpr int max_kv_splits = 1 << 16;

namespace detail {

constexpr void check_attention_type(const char* field, data_type_t type) {
  if (datatype_to_bits(type) <= 0 || type == data_type_t::ComplexFloat || type == data_type_t::ComplexDouble) {
    throw_error(field, " is ", name_of(type), ", but attention needs a real type");
  }
}

/// Checks the fields of a resolved problem that determine its kernels.
constexpr void check_attention_heads(const attention_problem_t& problem) {
  check_range("problem.q_heads", problem.q_heads, 1, max_attention_extent);
  check_range("problem.kv_heads", problem.kv_heads, 1, max_attention_extent);
  if (problem.q_heads % problem.kv_heads != 0) {
    throw_error("problem.q_heads is ", problem.q_heads, ", not a multiple of problem.kv_heads ", problem.kv_heads);
  }
  check_range("problem.head_dim", problem.head_dim, 1, max_attention_extent);
  check_range("problem.v_head_dim", problem.v_head_dim, 1, max_attention_extent);
  check_attention_type("problem.type", problem.type);
  check_attention_type("problem.kv_type", problem.kv_type);
}

constexpr void check_attention_size(const attention_problem_t& problem) {
  check_range("problem.batch", problem.batch, 1, max_attention_batch);
  check_range("problem.q_length", problem.q_length, 1, max_attention_length);
  check_range("problem.kv_length", problem.kv_length, 1, max_attention_length);
}

[[gnu::noinline]] constexpr void check_attention_config_fields(const attention_config_t& config) {
  check_range("config.block_m", config.block_m, 1, max_attention_extent);
  check_range("config.block_n", config.block_n, 1, max_attention_extent);
  check_range("config.packed_heads", config.packed_heads, 1, max_attention_extent);
  check_range("config.kv_splits", config.kv_splits, 1, max_kv_splits);
  check_range("config.waves", config.waves, 0, max_attention_extent);
  check_range("config.stages", config.stages, 0, max_attention_extent);
}

/// One comparison accepts nearly every valid config.
ORIGAMI_INLINE void check_attention_config(const attention_config_t& config) {
  const unsigned bits = (static_cast<unsigned>(config.block_m) - 1) | (static_cast<unsigned>(config.block_n) - 1) |
                        (static_cast<unsigned>(config.packed_heads) - 1) |
                        (static_cast<unsigned>(config.kv_splits) - 1) |
                        static_cast<unsigned>(config.waves | config.stages);
  if (bits >= max_attention_extent) check_attention_config_fields(config);
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
