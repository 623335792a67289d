// A contraction as one strided batched GEMM.
#pragma once

#include <cstddef>

#include "origami/ops/contraction/modes.hpp"
#include "origami/ops/gemm/problem.hpp"

namespace origami::inline ORIGAMI_ABI {

/// One tensor as a GEMM operand. Strides are in elements.
struct folded_tensor_t {
  bool needs_permutation = false;  ///< The GEMM works on a copy: made before it for A and B, copied back after for D.
  tensor_t tensor = {};            ///< What the GEMM works on: the caller's tensor, or the copy.
  std::size_t leading_dimension = 1;
  std::size_t batch_stride = 0;  ///< 0 where every GEMM of the batch reads the same matrix.

  [[nodiscard]] constexpr std::size_t copy_bytes() const { return needs_permutation ? tensor.bytes() : 0; }
};

struct folding_t {
  problem_t problem = {};
  bool swaps_operands = false;  ///< Tensor B is the GEMM's A, and tensor A its B.
  folded_tensor_t a = {};       ///< Named after the contraction's tensors, swapped or not.
  folded_tensor_t b = {};
  folded_tensor_t d = {};
  mode_list_t m_modes = {};  ///< Fastest first: m is the sum of each mode's index times its stride here.
  mode_list_t n_modes = {};
  mode_list_t k_modes = {};
  mode_list_t batch_modes = {};

  /// The memory that the permuted copies need.
  [[nodiscard]] constexpr std::size_t copy_bytes() const { return a.copy_bytes() + b.copy_bytes() + d.copy_bytes(); }
};

namespace detail {

/// A group of modes fused into one dimension.
struct fused_dimension_t {
  std::size_t extent = 1;
  std::size_t stride = 0;
  bool is_fusable = true;  ///< Whether `stride` addresses every mode of the group.
};

constexpr fused_dimension_t fuse_modes(const mode_group_t& group, tensor_id_t tensor_id) {
  fused_dimension_t dimension{.stride = group.empty() ? 0 : group[0].strides[tensor_id]};
  for (const joint_mode_t& mode : group) {
    if (mode.strides[tensor_id] != math::saturating_multiply(dimension.stride, dimension.extent))
      dimension.is_fusable = false;
    dimension.extent *= get_padded_extent(mode.extent);
  }
  return dimension;
}

/// Whether BLAS can take a matrix with `inner` as its contiguous dimension.
constexpr bool is_blas_matrix(fused_dimension_t inner, fused_dimension_t outer) {
  return inner.is_fusable && outer.is_fusable && (inner.extent == 1 || inner.stride == 1) &&
         (outer.extent == 1 || outer.stride >= inner.extent);
}

struct operand_view_t {
  folded_tensor_t folded;
  std::size_t padded_leading_dimension;  ///< 0 if the matrix is packed, as in problem_t.
  bool is_first_contiguous;
  bool is_valid;
};

/// Appends the modes of `group` to `copy`, and updates their strides in `group`.
constexpr void append_packed(mode_list_t& copy, mode_group_t& group, tensor_id_t tensor_id) {
  for (std::size_t index = 0; index < group.size(); ++index) {
    joint_mode_t& mode = group.items[index];
    if (!contains_tensor(mode.tensors, tensor_id)) continue;
    copy.push_back({.label = mode.label, .extent = mode.extent});
    copy.pack();
    mode.strides[tensor_id] = copy[copy.size() - 1].stride;
  }
}

/// A tensor as matrices of the `first` by the `second` modes. A copy has `first` contiguous.
constexpr operand_view_t make_operand_view(const tensor_t& tensor, tensor_id_t tensor_id, bool is_copied,
                                           mode_group_t first, mode_group_t second, mode_group_t batch) {
  folded_tensor_t folded{.needs_permutation = is_copied && tensor.modes.elements() > 0, .tensor = tensor};
  if (is_copied) {
    folded.tensor.modes = mode_list_t();
    for (mode_group_t* group : {&first, &second, &batch}) append_packed(folded.tensor.modes, *group, tensor_id);
  }
  const fused_dimension_t first_dimension = fuse_modes(first, tensor_id);
  const fused_dimension_t second_dimension = fuse_modes(second, tensor_id);
  const fused_dimension_t batch_dimension = fuse_modes(batch, tensor_id);
  // A vector is valid in both orientations; prefer the one that is contiguous along it.
  const bool is_first_contiguous = is_blas_matrix(first_dimension, second_dimension) &&
                                   (second_dimension.extent == 1 || !is_blas_matrix(second_dimension, first_dimension));
  const fused_dimension_t inner = is_first_contiguous ? first_dimension : second_dimension;
  const fused_dimension_t outer = is_first_contiguous ? second_dimension : first_dimension;
  folded.leading_dimension = outer.extent > 1 ? outer.stride : inner.extent;
  folded.batch_stride = batch_dimension.stride;
  return {folded, folded.leading_dimension == inner.extent ? 0 : folded.leading_dimension, is_first_contiguous,
          batch_dimension.is_fusable && is_blas_matrix(inner, outer)};
}

/// The modes of `role`, ordered by a tensor that is not copied, since a copy can have any order.
constexpr mode_group_t order_modes(const joint_modes_t& modes, role_t role, tensor_set_t copied) {
  tensor_set_t in_place = ~copied;
  for (const joint_mode_t& mode : modes) {
    if (mode.role == role) in_place &= mode.tensors;
  }
  for (const tensor_id_t tensor_id : {tensor_d, tensor_a, tensor_b}) {
    if (contains_tensor(in_place, tensor_id)) return filter_by_role(modes, role, tensor_id);
  }
  return filter_by_role(modes, role, role == role_t::free_in_b ? tensor_b : tensor_a);
}

constexpr mode_list_t to_packed_modes(const mode_group_t& group) {
  mode_list_t modes;
  for (const joint_mode_t& mode : group) modes.push_back({.label = mode.label, .extent = mode.extent});
  modes.pack();
  return modes;
}

/// Visits the folding that copies the tensors in `copied`. Returns false if the strides of the others prevent it.
template <class Visit>
constexpr bool visit_folding(const contraction_t& contraction, const joint_modes_t& modes, tensor_set_t copied,
                             layout_t kernel_layout, Visit& visit) {
  const mode_group_t a_modes = order_modes(modes, role_t::free_in_a, copied);
  const mode_group_t b_modes = order_modes(modes, role_t::free_in_b, copied);
  const mode_group_t summed = order_modes(modes, role_t::summed, copied);
  const mode_group_t batch = order_modes(modes, role_t::batch, copied);
  const auto make_view = [&](tensor_id_t tensor_id, const mode_group_t& first, const mode_group_t& second) {
    return make_operand_view(get_tensor(contraction, tensor_id), tensor_id, contains_tensor(copied, tensor_id), first,
                             second, batch);
  };
  const operand_view_t a = make_view(tensor_a, summed, a_modes);
  const operand_view_t b = make_view(tensor_b, summed, b_modes);
  const operand_view_t d = kernel_layout == layout_t::column_major ? make_view(tensor_d, a_modes, b_modes)
                                                                   : make_view(tensor_d, b_modes, a_modes);
  if (!a.is_valid || !b.is_valid || !d.is_valid) return false;

  // If D's layout is the opposite of `kernel_layout`, the GEMM computes its transpose.
  const bool swaps_operands = !d.is_first_contiguous;
  const operand_view_t& left = swaps_operands ? b : a;
  const operand_view_t& right = swaps_operands ? a : b;
  folding_t folding{.swaps_operands = swaps_operands,
                    .a = a.folded,
                    .b = b.folded,
                    .d = d.folded,
                    .m_modes = to_packed_modes(swaps_operands ? b_modes : a_modes),
                    .n_modes = to_packed_modes(swaps_operands ? a_modes : b_modes),
                    .k_modes = to_packed_modes(summed),
                    .batch_modes = to_packed_modes(batch)};
  folding.problem = {.size = {folding.m_modes.elements(), folding.n_modes.elements(), folding.k_modes.elements()},
                     .batch = folding.batch_modes.elements(),
                     .num_cus = contraction.num_cus,
                     .a_transpose = left.is_first_contiguous ? transpose_t::T : transpose_t::N,
                     .b_transpose = right.is_first_contiguous ? transpose_t::N : transpose_t::T,
                     .a_dtype = left.folded.tensor.dtype,
                     .b_dtype = right.folded.tensor.dtype,
                     .c_dtype = contraction.d.dtype,
                     .d_dtype = contraction.d.dtype,
                     .mi_dtype = contraction.mi_dtype,
                     .lda = left.padded_leading_dimension,
                     .ldb = right.padded_leading_dimension,
                     .ldd = d.padded_leading_dimension};
  visit(folding);
  return true;
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
