#include "input/table_reader.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>
#include <stdexcept>
#include <utility>
#include <vector>

#include "output/messages.hpp"

namespace origami::cli {
namespace {

char find_delimiter(std::string_view line) {
  return std::ranges::max({',', ';', '\t'}, {}, [line](char delimiter) { return std::ranges::count(line, delimiter); });
}

bool is_blank_or_comment(std::string_view line) {
  const std::size_t first = line.find_first_not_of(",;\t \"");
  return first == std::string_view::npos || line[first] == '#';
}

std::size_t count_known_columns(std::string_view line, std::span<const field_info_t> known_columns) {
  csv_splitter_t splitter;
  splitter.set_delimiter(find_delimiter(line));
  splitter.add_line(line);
  std::set<std::string_view> names;
  for (const std::string_view cell : splitter.get_cells()) {
    const auto is_match = [cell](const field_info_t& column) { return text::matches_field(cell, column); };
    if (const auto match = std::ranges::find_if(known_columns, is_match); match != known_columns.end()) {
      names.insert(match->name);
    }
  }
  return names.size();
}

std::size_t count_cells_before_padding(text::cells_t cells) {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

}  // namespace

table_reader_t::table_reader_t(read_function_t read, std::string name, std::span<const field_info_t> known_columns)
    : lines_(std::move(read)), name_(std::move(name)) {
  read_header(known_columns);
}

bool table_reader_t::read_row() {
  if (!has_rows_) print_unread_columns();
  print_unknown_family();
  return read_cells();
}

bool table_reader_t::find_row_with_value(std::span<const std::size_t> columns) {
  while (read_cells()) {
    if (!std::ranges::all_of(columns, [this](std::size_t column) { return text::is_missing(get_cell(column)); }))
      return true;
  }
  return false;
}

bool table_reader_t::read_cells() {
  const std::size_t column_count = header_.get_names().size();
  while (const auto line = read_line()) {
    split_row(*line);
    const text::cells_t cells = splitter_.get_cells();
    const std::size_t used_count = count_cells_before_padding(cells);
    if (used_count == 0) continue;
    if (cells.size() < column_count || used_count > column_count) {
      throw_error({}, std::format("the row has {} cells, but the header has {}", cells.size(), column_count));
    }
    has_rows_ = true;
    return true;
  }
  if (!has_rows_) throw std::runtime_error(name_ + ": the file has a header but no rows");
  return false;
}

void table_reader_t::throw_error(text::column_t column, std::string_view cause) const {
  const std::string column_text =
      column ? std::format(", column {} ({})", *column + 1, text::quote(header_.get_names()[*column])) : "";
  throw std::runtime_error(std::format("{}, line {}{}: {}", name_, row_line_number_, column_text, cause));
}

void table_reader_t::read_header(std::span<const field_info_t> known_columns) {
  constexpr std::size_t max_title_lines = 1000;
  constexpr std::size_t conclusive_count = 3;  // A data row can match fewer: its transpose N is also a column name.
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::size_t best_count = 0;
  std::size_t header_index = 0;
  while (lookahead_lines_.size() < max_title_lines) {
    row_line_number_ = lookahead_lines_.size() + 1;
    auto line = read_input_line();
    if (!line) break;
    if (line->starts_with(byte_order_mark)) line->remove_prefix(byte_order_mark.size());
    lookahead_lines_.emplace_back(*line);
    if (is_blank_or_comment(*line)) continue;
    const std::size_t count = count_known_columns(*line, known_columns);
    if (count > best_count) {
      best_count = count;
      header_index = lookahead_lines_.size() - 1;
    } else if (best_count >= conclusive_count) {
      break;
    }
  }
  if (lookahead_lines_.empty()) throw std::runtime_error(name_ + ": the file is empty");
  if (best_count == 0) throw std::runtime_error(name_ + ": no header line names a known column, such as m or mt_m");

  for (std::size_t index = 0; index < header_index; ++index) read_line();
  const std::string_view line = *read_line();
  splitter_.set_delimiter(find_delimiter(line));
  context_.is_comma_decimal = has_semicolons();
  split_row(line);
  const text::cells_t cells = splitter_.get_cells();
  header_ = text::header_t(std::ranges::to<std::vector<std::string>>(cells.first(count_cells_before_padding(cells))));
}

std::optional<std::string_view> table_reader_t::read_input_line() {
  const auto line = lines_.read_line();
  if (!line) return line;
  if (line->contains('\0')) throw_error({}, "this is UTF-16 or binary data; save the file as CSV in UTF-8");
  if (line->size() > line_reader_t::max_line_bytes) throw_error({}, "the line is longer than 1 MiB");
  return line;
}

std::optional<std::string_view> table_reader_t::read_line() {
  row_line_number_ = line_count_ + 1;
  std::optional<std::string_view> line;
  if (lookahead_lines_.empty()) {
    line = read_input_line();
  } else {
    current_lookahead_line_ = std::move(lookahead_lines_.front());
    lookahead_lines_.pop_front();
    line = current_lookahead_line_;
  }
  if (line) ++line_count_;
  row_line_number_ = line_count_;
  return line;
}

void table_reader_t::split_row(std::string_view first_line) {
  using enum csv_splitter_t::state_t;
  const std::size_t first_line_number = row_line_number_;
  splitter_.start_row();
  auto state = splitter_.add_line(first_line);
  for (std::size_t byte_count = 0; state == inside_quotes && byte_count <= line_reader_t::max_line_bytes;) {
    const auto line = read_line();
    if (!line) break;
    state = splitter_.add_line(*line);
    byte_count += line->size() + 1;
  }
  row_line_number_ = first_line_number;
  if (state == complete) return;
  const std::size_t index = splitter_.get_cells().size();
  throw_error(index < header_.get_names().size() ? text::column_t(index) : std::nullopt,
              state == inside_quotes ? "a quote is never closed"
                                     : "the cell contains an unescaped quote; double it and quote the cell");
}

void table_reader_t::print_unread_columns() const {
  std::string list;
  for (std::size_t column = 0; column < header_.get_names().size(); ++column) {
    if (header_.is_read(column)) continue;
    const std::string& name = header_.get_names()[column];
    list += (list.empty() ? "" : ", ") + (name.empty() ? std::format("column {}", column + 1) : text::quote(name));
  }
  if (!list.empty()) print_note(std::format("{}: columns that are not read: {}", name_, list));
}

void table_reader_t::print_unknown_family() {
  if (context_.unknown_family.empty() || std::exchange(has_printed_family_, true)) return;
  print_note(std::format("{}, line {}: the family {} is unknown, and is evaluated as generic", name_, row_line_number_,
                         text::quote(context_.unknown_family)));
}

}  // namespace origami::cli
