// Reads a CSV file row by row, as spreadsheets and scripts save it.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "input/csv_splitter.hpp"
#include "input/line_reader.hpp"
#include "origami/io/text/row.hpp"

namespace origami::cli {

/// The header is the leading line that names the most known columns, and its most frequent delimiter (comma, semicolon
/// or tab) applies to every row. Blank rows are skipped. Failures throw with the input's name, the line and the cause.
class table_reader_t {
 public:
  table_reader_t(read_function_t read, std::string name, std::span<const field_info_t> known_columns);

  /// "-" is standard input.
  table_reader_t(const std::string& path, std::span<const field_info_t> known_columns)
      : table_reader_t(open_input(path), get_input_name(path), known_columns) {}

  [[nodiscard]] const std::string& get_name() const { return name_; }
  [[nodiscard]] text::header_t& get_header() { return header_; }
  [[nodiscard]] text::parse_context_t& get_context() { return context_; }
  [[nodiscard]] bool has_semicolons() const { return splitter_.get_delimiter() == ';'; }
  [[nodiscard]] std::size_t get_line_number() const { return row_line_number_; }

  /// One for each column of the header.
  [[nodiscard]] text::cells_t get_cells() const { return splitter_.get_cells().first(header_.get_names().size()); }
  [[nodiscard]] std::string_view get_cell(text::column_t column) const { return column ? get_cells()[*column] : ""; }

  /// `parse(cell)`; empty if the cell or the column is missing.
  template <class Parse>
  auto parse_optional(text::column_t column, Parse parse) const {
    return text::is_missing(get_cell(column)) ? std::nullopt
                                              : std::optional(text::parse_cell(get_cells(), *column, parse));
  }

  /// Moves to the next row; false at the end. Before the first row, it names the unread columns on standard error.
  bool read_row();

  /// Consumes rows until one has a value in any of `columns`; false if none has.
  bool find_row_with_value(std::span<const std::size_t> columns);

  /// Returns `action()`, and rethrows an origami::error with the current location.
  template <class Action>
  decltype(auto) locate_errors(Action action) const {
    try {
      return action();
    } catch (const text::column_error& failure) {
      throw_error(failure.column, failure.what());
    } catch (const error& failure) {
      throw_error({}, detail::get_error_message(failure));
    }
  }

  [[noreturn]] void throw_error(text::column_t column, std::string_view cause) const;

 private:
  void read_header(std::span<const field_info_t> known_columns);
  bool read_cells();
  std::optional<std::string_view> read_input_line();
  std::optional<std::string_view> read_line();
  void split_row(std::string_view first_line);
  void print_unread_columns() const;
  void print_unknown_family();

  line_reader_t lines_;
  std::deque<std::string> lookahead_lines_;  ///< Read during the search for the header, and not yet consumed.
  std::string current_lookahead_line_;
  std::string name_;
  csv_splitter_t splitter_;
  text::header_t header_;
  text::parse_context_t context_;
  std::size_t line_count_ = 0;
  std::size_t row_line_number_ = 0;
  bool has_rows_ = false;
  bool has_printed_family_ = false;
};

}  // namespace origami::cli
