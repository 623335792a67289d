// Splits the lines of one CSV row into cells, with libcsv.
#pragma once

#include <csv.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace origami::cli {

class csv_splitter_t {
 public:
  enum class state_t { complete, inside_quotes, stray_quote };

  csv_splitter_t() { csv_init(&parser_, CSV_STRICT | CSV_REPALL_NL); }
  csv_splitter_t(const csv_splitter_t&) = delete;
  csv_splitter_t& operator=(const csv_splitter_t&) = delete;
  ~csv_splitter_t() { csv_free(&parser_); }

  [[nodiscard]] char get_delimiter() const { return static_cast<char>(parser_.delim_char); }
  void set_delimiter(char delimiter) { csv_set_delim(&parser_, static_cast<unsigned char>(delimiter)); }

  void start_row() {
    characters_.clear();
    cell_ends_.clear();
    is_complete_ = false;
  }

  /// `line` has no terminator.
  state_t add_line(std::string_view line) {
    const bool is_valid = parse_text(line) && parse_text("\n");
    cells_.resize(cell_ends_.size());
    for (std::size_t index = 0, begin = 0; index < cells_.size(); begin = cell_ends_[index++]) {
      cells_[index] = {characters_.data() + begin, cell_ends_[index] - begin};
    }
    if (!is_valid) return state_t::stray_quote;
    return is_complete_ ? state_t::complete : state_t::inside_quotes;
  }

  /// The cells that are complete so far.
  [[nodiscard]] std::span<const std::string_view> get_cells() const { return cells_; }

 private:
  bool parse_text(std::string_view text) {
    const auto end_cell = [](void* characters, std::size_t length, void* self) {
      auto& splitter = *static_cast<csv_splitter_t*>(self);
      if (length > 0) splitter.characters_.append(static_cast<const char*>(characters), length);
      splitter.cell_ends_.push_back(splitter.characters_.size());
    };
    const auto end_row = [](int /*terminator*/, void* self) {
      static_cast<csv_splitter_t*>(self)->is_complete_ = true;
    };
    return csv_parse(&parser_, text.data(), text.size(), end_cell, end_row, this) == text.size();
  }

  csv_parser parser_{};
  std::string characters_;
  std::vector<std::size_t> cell_ends_;
  std::vector<std::string_view> cells_;
  bool is_complete_ = false;
};

}  // namespace origami::cli
