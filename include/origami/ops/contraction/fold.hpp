// Enumerates the foldings of a contraction that need a minimal set of copies.
#pragma once

#include <cstddef>
#include <cstdint>

#include "origami/ops/contraction/folding.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

using tensor_sets_t = bounded_list_t<tensor_set_t, 8>;

/// Visits the foldings with these roles, except those that copy every tensor of a set in `sufficient_sets`. Returns
/// `sufficient_sets` with the sets that it visited.
template <class Visit>
constexpr tensor_sets_t visit_minimal_foldings(const contraction_t& contraction, const joint_modes_t& modes,
                                               layout_t kernel_layout, tensor_sets_t sufficient_sets, Visit& visit) {
  // A tensor without elements can be copied at no cost.
  tensor_set_t empty = 0;
  for (const tensor_id_t tensor_id : {tensor_a, tensor_b, tensor_d}) {
    if (get_tensor(contraction, tensor_id).modes.elements() == 0) empty |= to_tensor_set(tensor_id);
  }
  for (tensor_set_t copied = 0; copied < 2 * to_tensor_set(tensor_d); ++copied) {
    bool is_minimal = (copied & empty) == empty;
    for (const tensor_set_t subset : sufficient_sets) is_minimal = is_minimal && (copied & subset) != subset;
    if (is_minimal && visit_folding(contraction, modes, copied, kernel_layout, visit))
      sufficient_sets.push_back(copied);
  }
  return sufficient_sets;
}

/// Visits `modes` with the last 1, 2, ... modes of `group` moved to the batch.
template <class Visit>
constexpr void for_each_batching(joint_modes_t modes, const mode_group_t& group, Visit visit) {
  for (std::size_t free_count = group.size(); free_count > 1; --free_count) {
    modes.items[find_mode_index(modes, group[free_count - 1].label)].role = role_t::batch;
    visit(modes);
  }
}

constexpr bool is_same_order(const mode_group_t& lhs, const mode_group_t& rhs) {
  for (std::size_t index = 0; index < lhs.size(); ++index) {
    if (lhs[index].label != rhs[index].label) return false;
  }
  return true;
}

}  // namespace detail

/// Calls `visit(folding)` for each mapping of `contraction` to one GEMM with a minimal set of permutations; at least
/// one exists. `kernel_layout` is how the kernels write D: row-major for Triton.
template <class Visit>
constexpr void for_each_folding(const contraction_t& contraction, layout_t kernel_layout, Visit visit) {
  using namespace detail;
  const joint_modes_t modes = merge_modes(contraction);
  const tensor_sets_t sufficient_sets = visit_minimal_foldings(contraction, modes, kernel_layout, {}, visit);

  // To avoid a copy, free modes of one input can become the batch, with the other input broadcast. A single batch
  // stride cannot combine that with existing batch modes.
  if (!filter_by_role(modes, role_t::batch, tensor_d).empty()) return;
  const auto fold_batched = [&](const joint_modes_t& batched) {
    visit_minimal_foldings(contraction, batched, kernel_layout, sufficient_sets, visit);
  };
  for (const tensor_id_t input : {tensor_a, tensor_b}) {
    const role_t free = input == tensor_a ? role_t::free_in_a : role_t::free_in_b;
    const mode_group_t d_order = filter_by_role(modes, free, tensor_d);
    const mode_group_t input_order = filter_by_role(modes, free, input);
    for_each_batching(modes, d_order, fold_batched);
    if (!is_same_order(d_order, input_order)) for_each_batching(modes, input_order, fold_batched);
  }
}

/// The folding that permutes the fewest bytes, and of those the one with the smallest batch.
constexpr folding_t fold(const contraction_t& contraction, layout_t kernel_layout = layout_t::column_major) {
  folding_t best;
  std::size_t min_bytes = SIZE_MAX;
  for_each_folding(contraction, kernel_layout, [&](const folding_t& folding) {
    const std::size_t bytes = folding.copy_bytes();
    if (bytes > min_bytes || (bytes == min_bytes && folding.problem.batch >= best.problem.batch)) return;
    best = folding;
    min_bytes = bytes;
  });
  return best;
}

}  // namespace origami::inline ORIGAMI_ABI
