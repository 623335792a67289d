// The GPU that each row of a table names.
#pragma once

#include <cstddef>
#include <string>

#include "input/table_reader.hpp"
#include "origami/hardware.hpp"

namespace origami::cli {

class gpu_columns_t {
 public:
  /// A non-null `override` is the GPU of every row, and the columns are then not read.
  gpu_columns_t(text::header_t& header, const hardware_t* override);

  /// The column `gpu` takes precedence over `arch`.
  const hardware_t& parse_gpu(const table_reader_t& table);

 private:
  text::column_t gpu_column_;
  text::column_t arch_column_;
  text::column_t cus_column_;
  const hardware_t* gpu_;  ///< The override, or the GPU of the previous row.
  std::string previous_name_;
  std::size_t previous_cus_ = 0;
};

}  // namespace origami::cli
