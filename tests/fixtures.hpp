// Problems and kernels that several tests of the model use.
#pragma once

#include "origami/types.hpp"

namespace fixtures {

inline constexpr origami::config_t big_tile{.mt = {256, 256, 64}};

constexpr origami::config_t split_big_tile(int parts) { return {.mt = big_tile.mt, .split_k = parts}; }

/// With k contiguous in both operands.
constexpr origami::problem_t make_gemm(origami::dim3_t size, origami::data_type_t type = origami::data_type_t::Half) {
  return {.size = size, .a_transpose = origami::transpose_t::T, .a_dtype = type, .b_dtype = type};
}

}  // namespace fixtures
