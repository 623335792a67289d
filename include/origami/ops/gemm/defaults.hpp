// The one resolver of a GEMM's defaults, for C++, Python and the command.
#pragma once

#include "origami/ops/gemm/problem.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

/// `type` if it names a type. hipBLASLt sends None for those that it cannot name.
constexpr data_type_t get_type_or(data_type_t type, data_type_t otherwise) {
  return type >= data_type_t{} && type < data_type_t::Count ? type : otherwise;
}

}  // namespace detail

/// The output type of a product whose caller gives none.
constexpr data_type_t get_default_output_type(data_type_t a_type, data_type_t b_type) {
  using enum data_type_t;
  const data_type_t input_type = datatype_to_bits(a_type) >= datatype_to_bits(b_type) ? a_type : b_type;
  if (input_type == Int8 || input_type == Int4 || input_type == Int8x4) return Int32;
  if (input_type == XFloat32) return Float;
  return datatype_to_bits(input_type) < 16 ? BFloat16 : input_type;
}

/// The problem with the types of A, B, C and D set.
constexpr problem_t resolve_defaults(problem_t problem) {
  using detail::get_type_or;
  problem.a_dtype =
      get_type_or(problem.a_dtype, get_type_or(problem.b_dtype, get_type_or(problem.mi_dtype, data_type_t::Half)));
  problem.b_dtype = get_type_or(problem.b_dtype, problem.a_dtype);
  problem.d_dtype = get_type_or(
      problem.d_dtype, get_type_or(problem.c_dtype, get_default_output_type(problem.a_dtype, problem.b_dtype)));
  problem.c_dtype = get_type_or(problem.c_dtype, problem.d_dtype);
  return problem;
}

}  // namespace origami::inline ORIGAMI_ABI
