// Prints kernels as an aligned table.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "output/record.hpp"

namespace origami::cli {

struct kernel_row_t {
  const record_t* config;
  std::string value;  ///< The last column.
};

/// The columns are the tile, the waves, the stages, the split, and any other field in which the rows differ.
void print_kernel_table(std::span<const kernel_row_t> rows, std::string_view value_heading);

}  // namespace origami::cli
