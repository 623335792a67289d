// Tensors, and the contraction of two into a third.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <string_view>
#include <type_traits>

#include "origami/bounded_list.hpp"
#include "origami/error.hpp"
#include "origami/hardware/data_type.hpp"
#include "origami/math.hpp"

namespace origami::inline ORIGAMI_ABI {

inline constexpr std::size_t max_tensor_rank = 32;
inline constexpr std::size_t max_tensor_span = std::size_t{1} << 56U;  ///< In elements.

/// Whether the first mode varies fastest, as in hipTensor and BLAS, or the last, as in NumPy and Triton.
enum class layout_t { column_major, row_major };

struct tensor_mode_t {
  int label = 0;  ///< A letter, or any number.
  std::size_t extent = 1;
  std::size_t stride = 0;  ///< In elements.
};

namespace detail {

constexpr bool is_letter(int label) { return (label >= 'a' && label <= 'z') || (label >= 'A' && label <= 'Z'); }

template <class... Parts>
constexpr void throw_mode_error(int label, Parts... parts) {
  const auto letter = static_cast<char>(label);
  if (is_letter(label)) throw_error("mode '", std::string_view(&letter, 1), "' ", parts...);
  throw_error("mode ", label, " ", parts...);
}

/// At least 1, so that an empty mode does not zero the strides after it.
constexpr std::size_t get_padded_extent(std::size_t extent) { return extent > 0 ? extent : 1; }

template <class Integer>
constexpr std::size_t check_size(int label, const char* field_name, Integer value) {
  if constexpr (std::is_signed_v<Integer>) {
    if (value < 0) throw_mode_error(label, "has a negative ", field_name, ", ", value);
  }
  return static_cast<std::size_t>(value);
}

}  // namespace detail

struct mode_list_t : bounded_list_t<tensor_mode_t, max_tensor_rank> {
  /// Assigns the strides of a packed tensor.
  constexpr void pack(layout_t layout = layout_t::column_major) {
    std::size_t stride = 1;
    for (std::size_t index = 0; index < count; ++index) {
      tensor_mode_t& mode = items[layout == layout_t::column_major ? index : count - 1 - index];
      mode.stride = stride;
      stride = math::saturating_multiply(stride, detail::get_padded_extent(mode.extent));
    }
  }

  /// The product of the extents.
  [[nodiscard]] constexpr std::size_t elements() const {
    std::size_t product = 1;
    for (const tensor_mode_t& mode : *this) product = math::saturating_multiply(product, mode.extent);
    return product;
  }
};

struct tensor_t {
  data_type_t dtype = data_type_t::None;
  mode_list_t modes = {};

  /// Excludes the padding that its strides may add.
  [[nodiscard]] constexpr std::size_t bytes() const {
    const auto bits = static_cast<std::size_t>(datatype_to_bits(dtype));
    return math::safe_ceil_div(math::saturating_multiply(modes.elements(), bits), 8);
  }
};

/// A tensor as hipTensor describes one. `labels` is text or a range of numbers. Without strides it is column-major.
template <class Labels = std::initializer_list<int>, class Extents = std::initializer_list<std::size_t>,
          class Strides = std::initializer_list<std::size_t>>
constexpr tensor_t make_tensor(data_type_t dtype, const Labels& labels, const Extents& extents,
                               const Strides& strides = {}) {
  if constexpr (std::is_convertible_v<const Labels&, const char*>) {
    return make_tensor(dtype, std::string_view(labels), extents, strides);
  } else {
    const std::size_t rank = std::size(labels);
    if (rank > max_tensor_rank) detail::throw_error("a tensor has ", rank, " modes, over ", max_tensor_rank);
    const bool is_packed = std::empty(strides);
    if (std::size(extents) != rank) detail::throw_error(rank, " modes are given ", std::size(extents), " extents");
    if (!is_packed && std::size(strides) != rank) {
      detail::throw_error(rank, " modes are given ", std::size(strides), " strides");
    }
    tensor_t tensor{.dtype = dtype};
    auto extent = std::begin(extents);
    auto stride = std::begin(strides);
    for (const auto given_label : labels) {
      const auto label = static_cast<int>(+given_label);
      tensor.modes.push_back({.label = label,
                              .extent = detail::check_size(label, "extent", *extent++),
                              .stride = is_packed ? 0 : detail::check_size(label, "stride", *stride++)});
    }
    if (is_packed) tensor.modes.pack();
    return tensor;
  }
}

/// D = A x B, summed over the modes that D lacks.
struct contraction_t {
  tensor_t a;
  tensor_t b;
  tensor_t d;
  data_type_t mi_dtype = data_type_t::None;  ///< As in problem_t; hipTensor's compute type.
  std::size_t num_cus = 0;                   ///< As in problem_t.
};

}  // namespace origami::inline ORIGAMI_ABI
