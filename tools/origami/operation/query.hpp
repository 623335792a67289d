// What the command line says, before an operation is chosen.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "origami/hardware.hpp"
#include "origami/model/constants.hpp"
#include "origami/ops/contraction/einsum.hpp"

namespace origami::cli {

struct einsum_query_t {
  static constexpr std::array stride_options{"--a-strides", "--b-strides", "--d-strides"};

  std::optional<std::string> equation;
  std::vector<mode_extent_t> extents;
  std::array<std::vector<std::size_t>, 3> strides;  ///< Of A, B and D; empty if packed.
};

struct query_t {
  const hardware_t* gpu = nullptr;  ///< Null if the rows of a file name their GPUs.
  std::vector<profile_entry_t> profile;
  /// The options that name fields, as a table of one row: `--top-k 8` is the column top_k with the cell "8".
  std::vector<std::string> field_names;
  std::vector<std::string> field_values;
  bool is_row_major = false;
  std::vector<std::string> tiles;
  std::optional<std::string> tiles_path;
  einsum_query_t einsum;
};

/// "-m" for m, "--top-k" for top_k.
inline std::string get_option_name(std::string_view field_name) {
  std::string option(field_name.size() == 1 ? "-" : "--");
  for (const char character : field_name) option += character == '_' ? '-' : character;
  return option;
}

}  // namespace origami::cli
