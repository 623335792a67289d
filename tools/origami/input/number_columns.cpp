#include "input/number_columns.hpp"

#include <format>
#include <stdexcept>
#include <string_view>

#include "input/columns.hpp"

namespace origami::cli {

time_column_t::time_column_t(text::header_t& header) : column_(header.bind(columns::time_us)) {}

double time_column_t::parse_time(const table_reader_t& table) {
  const auto parse = [&table](std::string_view cell) {
    const double time_us = text::parse_real(cell, table.has_semicolons());
    if (time_us <= 0) text::throw_parse_error(cell, "is not a positive number such as 1234.5");
    return time_us;
  };
  const double time_us = table.parse_optional(column_, parse).value_or(0);
  if (time_us == 0 || !table.has_semicolons()) return time_us;
  const std::string_view cell = table.get_cell(column_);
  if (!cell.contains('.')) {
    has_cell_without_point_ = true;
  } else if (!text::has_thousands_pattern(cell)) {
    has_decimal_point_ = true;
  } else if (ambiguous_cell_.empty()) {
    ambiguous_cell_ = cell;
    ambiguous_line_number_ = table.get_line_number();
  }
  return time_us;
}

void time_column_t::check_separators(const table_reader_t& table) const {
  if (ambiguous_cell_.empty() || has_decimal_point_ || !has_cell_without_point_) return;
  throw std::runtime_error(std::format("{}, line {}: time_us {} {}", table.get_name(), ambiguous_line_number_,
                                       text::quote(ambiguous_cell_), text::ambiguous_separator));
}

weight_columns_t::weight_columns_t(text::header_t& header)
    : weight_column_(header.bind(columns::weight)), calls_column_(header.bind(columns::calls)) {}

double weight_columns_t::parse_weight(const table_reader_t& table) const {
  const auto parse_factor = [&table](text::column_t column, bool is_count) {
    const auto parse = [&](std::string_view cell) {
      // In a file with semicolons "1,500" is a plausible weight of 1.5, but as a count it may as well be 1500.
      if (table.has_semicolons() && text::has_thousands_pattern(cell) && (is_count || cell.contains('.'))) {
        text::throw_parse_error(cell, text::ambiguous_separator);
      }
      const double factor = text::parse_real(cell, table.has_semicolons());
      if (factor < 0) text::throw_parse_error(cell, "is not 0 or more");
      return factor;
    };
    return table.parse_optional(column, parse).value_or(1);
  };
  return parse_factor(weight_column_, false) * parse_factor(calls_column_, true);
}

}  // namespace origami::cli
