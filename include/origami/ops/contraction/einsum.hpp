// Builds a contraction from an einsum equation.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <string_view>

#include "origami/ops/contraction/tensor.hpp"

namespace origami::inline ORIGAMI_ABI {

struct mode_extent_t {
  char label;
  std::size_t extent;
};

namespace detail {

/// `extents` holds pairs of a letter and a size.
template <class Extents>
constexpr std::size_t find_extent(char letter, const Extents& extents) {
  bool is_found = false;
  std::size_t found_extent = 0;
  for (const auto& [label, value] : extents) {
    if (label != letter) continue;
    const std::size_t extent = check_size(letter, "extent", value);
    if (is_found && extent != found_extent)
      throw_mode_error(letter, "is given two extents, ", found_extent, " and ", extent);
    is_found = true;
    found_extent = extent;
  }
  if (!is_found) throw_mode_error(letter, "is given no extent");
  return found_extent;
}

constexpr void check_equation(std::string_view equation) {
  constexpr std::size_t npos = std::string_view::npos;
  const std::size_t comma = equation.find(',');
  const std::size_t arrow = equation.find("->");
  if (equation.find("...") != npos) throw_error("einsum '", equation, "' has an ellipsis; give each mode a letter");
  if (comma >= arrow || comma != equation.rfind(',')) {
    throw_error("einsum '", equation, "' must have two inputs and one output, as in 'mk,kn->mn'");
  }
  for (std::size_t index = 0; index < equation.size(); ++index) {
    const bool is_separator = index == comma || (arrow != npos && (index == arrow || index == arrow + 1));
    if (!is_separator && !is_letter(equation[index]) && equation[index] != ' ') {
      throw_error("einsum '", equation, "' may contain only letters, a comma and '->': see character ", index + 1);
    }
  }
}

}  // namespace detail

/// Three packed tensors, from an equation such as "kab,kc->abc". Without "->", D has the letters that occur
/// once, in alphabetical order, as in NumPy. `extents` is any range of pairs, such as a std::map.
template <class Extents = std::initializer_list<mode_extent_t>>
constexpr contraction_t einsum(std::string_view equation, const Extents& extents, data_type_t dtype,
                               layout_t layout = layout_t::column_major) {
  detail::check_equation(equation);
  std::array<tensor_t, 3> tensors{{{.dtype = dtype}, {.dtype = dtype}, {.dtype = dtype}}};
  const auto append_mode = [&](tensor_t& tensor, char letter) {
    if (tensor.modes.size() == max_tensor_rank) detail::throw_error("a tensor has over ", max_tensor_rank, " modes");
    tensor.modes.push_back({.label = letter, .extent = detail::find_extent(letter, extents)});
  };
  std::size_t tensor_index = 0;
  for (const char letter : equation) {
    if (letter == ',' || letter == '>') ++tensor_index;
    if (detail::is_letter(letter)) append_mode(tensors[tensor_index], letter);
  }
  if (tensor_index < 2) {
    for (char letter = 'A'; letter <= 'z'; ++letter) {
      const std::size_t first = equation.find(letter);
      if (first != std::string_view::npos && first == equation.rfind(letter)) append_mode(tensors[2], letter);
    }
  }
  for (tensor_t& tensor : tensors) tensor.modes.pack(layout);
  return {.a = tensors[0], .b = tensors[1], .d = tensors[2]};
}

}  // namespace origami::inline ORIGAMI_ABI
