// The validated modes of a contraction, each with its role in the GEMM.
#pragma once

#include <array>
#include <cstddef>

#include "origami/ops/contraction/tensor.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// An index into per-tensor arrays, and a bit position in a tensor_set_t.
enum tensor_id_t : unsigned { tensor_a, tensor_b, tensor_d };

using tensor_set_t = unsigned;

constexpr tensor_set_t to_tensor_set(tensor_id_t tensor_id) { return 1U << tensor_id; }
constexpr bool contains_tensor(tensor_set_t set, tensor_id_t tensor_id) {
  return (set & to_tensor_set(tensor_id)) != 0;
}

constexpr const char* get_tensor_name(tensor_id_t tensor_id) {
  return tensor_id == tensor_a ? "A" : tensor_id == tensor_b ? "B" : "D";
}

constexpr const tensor_t& get_tensor(const contraction_t& contraction, tensor_id_t tensor_id) {
  if (tensor_id == tensor_d) return contraction.d;
  return tensor_id == tensor_a ? contraction.a : contraction.b;
}

/// The value of a role is the set of tensors that contain such a mode.
enum class role_t : tensor_set_t {
  none = 0,
  summed = to_tensor_set(tensor_a) | to_tensor_set(tensor_b),
  free_in_a = to_tensor_set(tensor_a) | to_tensor_set(tensor_d),
  free_in_b = to_tensor_set(tensor_b) | to_tensor_set(tensor_d),
  batch = to_tensor_set(tensor_a) | to_tensor_set(tensor_b) | to_tensor_set(tensor_d),
};

struct joint_mode_t {
  int label = 0;
  std::size_t extent = 1;
  tensor_set_t tensors = 0;
  std::array<std::size_t, 3> strides = {};  ///< 0 in a tensor that lacks the mode.
  role_t role = role_t::none;               ///< Follows from `tensors`, but a free mode may become the batch.
};

using joint_modes_t = bounded_list_t<joint_mode_t, 3 * max_tensor_rank>;
using mode_group_t = bounded_list_t<joint_mode_t, max_tensor_rank>;

/// Keeps `list` sorted by `key`. Unlike std::sort it is stable, and does not need <algorithm>.
template <class List, class Key>
constexpr void insert_sorted(List& list, const typename List::value_type& item, Key key) {
  std::size_t index = list.size();
  list.push_back(item);
  for (; index > 0 && key(item) < key(list.items[index - 1]); --index) list.items[index] = list.items[index - 1];
  list.items[index] = item;
}

/// By ascending stride, without the modes of extent 0 or 1.
constexpr mode_list_t sort_by_stride(const mode_list_t& modes) {
  mode_list_t sorted;
  for (const tensor_mode_t& mode : modes) {
    if (mode.extent > 1) insert_sorted(sorted, mode, [](const tensor_mode_t& each) { return each.stride; });
  }
  return sorted;
}

constexpr void check_tensor(const tensor_t& tensor, const char* name) {
  if (datatype_to_bits(tensor.dtype) < 0) throw_error("tensor ", name, " has no dtype");
  std::size_t element_count = 1;
  for (const tensor_mode_t& mode : tensor.modes) {
    element_count = math::saturating_multiply(element_count, get_padded_extent(mode.extent));
    const std::size_t span = math::saturating_multiply(mode.stride, get_padded_extent(mode.extent));
    if (element_count > max_tensor_span || (mode.extent > 1 && span > max_tensor_span)) {
      throw_mode_error(mode.label, "takes tensor ", name, " past 2^56 elements");
    }
  }
}

/// Two elements of D must not share an address.
constexpr void check_output(const tensor_t& d) {
  if (d.modes.elements() == 0) return;
  std::size_t last_offset = 0;
  for (const tensor_mode_t& mode : sort_by_stride(d.modes)) {
    if (mode.stride <= last_offset) throw_mode_error(mode.label, "has stride ", mode.stride, ", so D overlaps itself");
    last_offset += mode.stride * (mode.extent - 1);
  }
}

/// Returns modes.size() if no mode has `label`.
constexpr std::size_t find_mode_index(const joint_modes_t& modes, int label) {
  std::size_t index = 0;
  while (index < modes.size() && modes[index].label != label) ++index;
  return index;
}

constexpr void merge_mode(joint_modes_t& modes, const tensor_mode_t& mode, tensor_id_t tensor_id) {
  const std::size_t index = find_mode_index(modes, mode.label);
  if (index == modes.size()) modes.push_back({.label = mode.label, .extent = mode.extent});
  joint_mode_t& joint = modes.items[index];
  if (joint.extent != mode.extent) {
    throw_mode_error(mode.label, "has extent ", joint.extent, ", but ", mode.extent, " in ",
                     get_tensor_name(tensor_id));
  }
  if (tensor_id == tensor_d && contains_tensor(joint.tensors, tensor_id)) throw_mode_error(mode.label, "is in D twice");
  joint.tensors |= to_tensor_set(tensor_id);
  joint.strides[tensor_id] += mode.stride;  // A mode repeated in an input addresses its diagonal.
  joint.role = mode.extent == 1 ? role_t::none : static_cast<role_t>(joint.tensors);
}

/// Each label once. A mode of extent 1 has no role, since its strides are irrelevant.
constexpr joint_modes_t merge_modes(const contraction_t& contraction) {
  joint_modes_t modes;
  for (const tensor_id_t tensor_id : {tensor_a, tensor_b, tensor_d}) {
    check_tensor(get_tensor(contraction, tensor_id), get_tensor_name(tensor_id));
    for (const tensor_mode_t& mode : get_tensor(contraction, tensor_id).modes) merge_mode(modes, mode, tensor_id);
  }
  check_output(contraction.d);
  for (const joint_mode_t& mode : modes) {
    for (const tensor_id_t tensor_id : {tensor_a, tensor_b, tensor_d}) {
      if (mode.tensors != to_tensor_set(tensor_id) || mode.extent == 1) continue;
      throw_mode_error(mode.label, "is only in ", get_tensor_name(tensor_id),
                       ", but a GEMM needs each mode in two tensors");
    }
  }
  return modes;
}

/// The modes of one role, sorted by their strides in one tensor.
constexpr mode_group_t filter_by_role(const joint_modes_t& modes, role_t role, tensor_id_t tensor_id) {
  const auto stride = [tensor_id](const joint_mode_t& mode) { return mode.strides[tensor_id]; };
  mode_group_t group;
  for (const joint_mode_t& mode : modes) {
    if (mode.role == role) insert_sorted(group, mode, stride);
  }
  return group;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
