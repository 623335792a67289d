#include "output/csv_writer.hpp"

#include <csv.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "input/columns.hpp"

namespace origami::cli {
namespace {

/// Whether the text is a number as some locale prints it, without its sign: "1.5e-05", "1.234,5", "12%", "inf".
bool is_unsigned_number(std::string_view cell) {
  if (cell.ends_with('%')) cell.remove_suffix(1);
  std::string digits(cell);
  std::erase_if(digits, [](char character) { return character == '.' || character == ',' || character == ' '; });
  double value = 0;
  return !cell.starts_with('-') && text::convert_number(digits, value) != std::errc::invalid_argument;
}

/// Whether a spreadsheet would evaluate the cell.
bool is_formula(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) {
    return cell.find_first_not_of("0123456789 .,", 1) != std::string_view::npos && !is_unsigned_number(cell.substr(1));
  }
  return cell.starts_with('=') || cell.starts_with('@') || cell.starts_with('\t') || cell.starts_with('\r');
}

bool requires_quotes(std::string_view cell) {
  const auto is_special = [](unsigned char byte) { return byte == ',' || byte == '"' || byte == ';' || byte < ' '; };
  return cell.starts_with(' ') || cell.ends_with(' ') || std::ranges::any_of(cell, is_special);
}

}  // namespace

csv_writer_t::csv_writer_t(table_reader_t& table, std::span<const field_info_t> added_columns) : table_(&table) {
  const text::column_t old_prediction = table.get_header().bind(columns::predicted_us);
  const std::vector<std::string>& names = table.get_header().get_names();
  for (std::size_t column = 0; column < names.size(); ++column) {
    const auto is_match = [&](const field_info_t& added) { return text::matches_field(names[column], added); };
    if (column == old_prediction || std::ranges::any_of(added_columns, is_match)) continue;
    copied_columns_.push_back(column);
    add_cell(names[column]);
  }
  for (const field_info_t& added : added_columns) add_cell(added.name);
  add_cell(columns::predicted_us.name);
  pending_text_.back() = '\n';
}

void csv_writer_t::write_row(std::span<const std::string> added_cells, double predicted_us) {
  const text::cells_t cells = table_->get_cells();
  for (const std::size_t column : copied_columns_) add_cell(cells[column]);
  for (const std::string& cell : added_cells) add_cell(cell);
  // The model computes in float, so these digits distinguish any two of its times.
  add_cell(predicted_us == 0 ? "" : text::format_value(static_cast<float>(predicted_us)));
  end_row();
}

void csv_writer_t::add_cell(std::string_view cell) {
  if (is_formula(cell)) {
    add_cell("'" + std::string(cell));
    return;
  }
  if (requires_quotes(cell)) {
    const std::size_t start = pending_text_.size();
    pending_text_.resize(start + csv_write(nullptr, 0, cell.data(), cell.size()));
    csv_write(&pending_text_[start], pending_text_.size() - start, cell.data(), cell.size());
  } else {
    pending_text_ += cell;
  }
  pending_text_ += ',';
}

void csv_writer_t::end_row() {
  pending_text_.back() = '\n';
  if (std::fwrite(pending_text_.data(), 1, pending_text_.size(), stdout) != pending_text_.size()) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
  pending_text_.clear();
}

}  // namespace origami::cli
