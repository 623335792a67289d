// Writes CSV to standard output: the rows of an input table, each followed by computed cells.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/table_reader.hpp"

namespace origami::cli {

class csv_writer_t {
 public:
  /// The output has the columns of `table`, then `added_columns`, then predicted_us. An input column that gives one of
  /// the latter is dropped.
  csv_writer_t(table_reader_t& table, std::span<const field_info_t> added_columns);

  /// Writes the table's current row, preceded by the header if it is the first. `predicted_us` is empty if 0.
  void write_row(std::span<const std::string> added_cells, double predicted_us);

 private:
  void add_cell(std::string_view cell);
  void end_row();

  const table_reader_t* table_;
  std::vector<std::size_t> copied_columns_;
  std::string pending_text_;
};

}  // namespace origami::cli
