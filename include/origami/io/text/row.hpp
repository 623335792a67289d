// Parses the cells of a CSV row into a problem or a config. The caller splits the text into cells.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "origami/io/text/field.hpp"
#include "origami/io/text/header.hpp"

namespace origami::inline ORIGAMI_ABI::text {

using cells_t = std::span<const std::string_view>;

/// Returns `parse(cells[column])`, and rethrows its error as a column_error.
template <class Parse>
auto parse_cell(cells_t cells, std::size_t column, Parse parse) {
  try {
    return parse(cells[column]);
  } catch (const error& failure) {
    throw column_error(column, detail::get_error_message(failure));
  }
}

template <class Record>
class row_parser_t {
 public:
  /// `defaults` stand in for missing cells. A required field needs a column unless it is set in `defaults`, which
  /// means that it differs from a value-initialised record. Throws column_error.
  row_parser_t(header_t& header, const std::vector<text_field_t<Record>>& fields, const Record& defaults)
      : defaults_(defaults) {
    const std::vector<column_t> columns =
        header.bind(std::vector<field_info_t>(fields.begin(), fields.end()), &duplicates_);
    for (std::size_t index = 0; index < fields.size(); ++index) {
      text_field_t<Record> field = fields[index];
      field.is_required = field.is_required && field.format(defaults) == field.format(Record{});
      if (columns[index]) {
        bindings_.push_back({*columns[index], field});
      } else if (field.is_required) {
        throw column_error({}, "the header has no column " + std::string(field.name));
      }
    }
  }

  /// `cells` has one element for each column of the header. Throws column_error.
  [[nodiscard]] Record parse(cells_t cells, parse_context_t& context) const {
    for (const auto& [column, first_column] : duplicates_) {
      if (cells[column] == cells[first_column] || is_missing(cells[column])) continue;
      throw column_error(column, quote(cells[column]) + " differs from " + quote(cells[first_column]) + " in column " +
                                     std::to_string(first_column + 1) + ", which gives the same field");
    }
    Record record = defaults_;
    for (const binding_t& binding : bindings_) {
      if (!is_missing(cells[binding.column])) {
        parse_cell(cells, binding.column,
                   [&](std::string_view text) { binding.field.parse(record, text, binding.field.minimum, context); });
      } else if (binding.field.is_required) {
        throw column_error(binding.column, "a value is required");
      }
    }
    return record;
  }

 private:
  struct binding_t {
    std::size_t column;
    text_field_t<Record> field;
  };

  Record defaults_;
  std::vector<binding_t> bindings_;
  std::vector<duplicate_t> duplicates_;
};

}  // namespace origami::inline ORIGAMI_ABI::text
