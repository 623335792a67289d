// The real-valued columns, in which "1.234" may mean 1234: times, weights and call counts.
#pragma once

#include <cstddef>
#include <string>

#include "input/table_reader.hpp"

namespace origami::cli {

class time_column_t {
 public:
  explicit time_column_t(text::header_t& header);

  /// 0 for an untimed row.
  double parse_time(const table_reader_t& table);

  /// After the last row. In a file with semicolons, "1.234" is a decimal if every time has a decimal point, or if
  /// another time has a point that cannot be a thousands separator. Otherwise this throws.
  void check_separators(const table_reader_t& table) const;

 private:
  text::column_t column_;
  std::string ambiguous_cell_;  ///< The first one.
  std::size_t ambiguous_line_number_ = 0;
  bool has_decimal_point_ = false;
  bool has_cell_without_point_ = false;
};

class weight_columns_t {
 public:
  explicit weight_columns_t(text::header_t& header);

  /// Whether a weight has yet to be multiplied by the problem's latency.
  [[nodiscard]] bool counts_calls() const { return calls_column_.has_value(); }

  /// The product of `weight` and `calls`, each 1 if missing.
  [[nodiscard]] double parse_weight(const table_reader_t& table) const;

 private:
  text::column_t weight_column_;
  text::column_t calls_column_;
};

}  // namespace origami::cli
