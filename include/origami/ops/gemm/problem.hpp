// The GEMM to be run.
#pragma once

#include <cstddef>
#include <cstdint>

#include "origami/hardware/data_type.hpp"
#include "origami/hardware/dim3.hpp"
#include "origami/model/limits.hpp"

namespace origami::inline ORIGAMI_ABI {

/// In the column-major BLAS sense: k is the contiguous axis of A when T, and of B when N.
enum class transpose_t { T, N, Count };

/// `cold`: the operands are in no cache. `warm`: the previous launch used the same buffers.
enum class cache_state_t : std::uint8_t { cold, warm };

struct gemm_operation_t;

enum class model_t : std::uint32_t { gemm, attention, count, none = 0xFFFFFFFF };

/// D[m, n] = op(A)[m, k] op(B)[k, n], `batch` times. Callers initialise fields by name, so their order is fixed.
struct problem_t {
  using operation = gemm_operation_t;

  dim3_t size = {0, 0, 0};
  std::size_t batch = 1;
  std::size_t num_cus = 0;  ///< The CUs that the GEMM may use; 0, or more than the GPU has, means all.
  std::size_t q_heads = 32;
  transpose_t a_transpose = transpose_t::N;
  transpose_t b_transpose = transpose_t::N;
  data_type_t a_dtype = data_type_t::None;
  data_type_t b_dtype = data_type_t::None;
  data_type_t c_dtype = data_type_t::None;
  data_type_t d_dtype = data_type_t::None;
  data_type_t mi_dtype = data_type_t::None;  ///< A hint at the matrix instruction's input type.
  std::size_t a_mx_block_size = 0;           ///< Elements along k that share one scale; 0 for none.
  std::size_t b_mx_block_size = 0;
  std::size_t lda = 0;  ///< The leading dimension of A, in elements; 0 if A is packed. Likewise ldb and ldd.
  std::size_t ldb = 0;
  std::size_t ldd = 0;
  double beta = 0;    ///< The epilogue reads C unless this is 0.
  bool bias = false;  ///< Whether the epilogue adds a bias vector.
  cache_state_t cache = cache_state_t::cold;

  constexpr bool operator==(const problem_t&) const = default;
};

}  // namespace origami::inline ORIGAMI_ABI
