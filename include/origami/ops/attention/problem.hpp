// The forward attention to be run.
#pragma once

#include <concepts>
#include <cstddef>

#include "origami/hardware/data_type.hpp"

namespace origami::inline ORIGAMI_ABI {

struct attention_operation_t;

/// softmax(Q K^T) V for each query head of `batch` sequences of equal length.
/// Callers initialise fields by name, so their order is fixed.
struct attention_problem_t {
  using operation = attention_operation_t;

  std::size_t batch = 1;
  std::size_t q_heads = 0;
  std::size_t kv_heads = 0;  ///< A divisor of q_heads.
  std::size_t q_length = 0;
  std::size_t kv_length = 0;
  std::size_t head_dim = 0;                  ///< Of Q and K.
  std::size_t v_head_dim = 0;                ///< Of V and the output; 0 for head_dim.
  data_type_t type = data_type_t::BFloat16;  ///< Of Q, and of the inputs of both products.
  data_type_t kv_type = data_type_t::None;   ///< Of K and V in memory; None for `type`.
  bool causal = false;                       ///< Whether a query sees no later key; the last query sees the last key.
  std::size_t window = 0;                    ///< Keys visible to a query; 0 for all.

  constexpr bool operator==(const attention_problem_t&) const = default;
};

/// The lengths that a prepared selector varies.
struct attention_size_t {
  std::size_t q_length = 0;
  std::size_t kv_length = 0;
};

/// The problem with v_head_dim and kv_type set.
template <std::same_as<attention_problem_t> Problem>
constexpr Problem resolve_defaults(Problem problem) {
  if (problem.v_head_dim == 0) problem.v_head_dim = problem.head_dim;
  if (problem.kv_type == data_type_t::None) problem.kv_type = problem.type;
  return problem;
}

}  // namespace origami::inline ORIGAMI_ABI
