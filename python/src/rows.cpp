#include "rows.hpp"

#include <algorithm>

namespace origami::python {
namespace {

std::vector<row_format_t>& get_row_formats() {
  static std::vector<row_format_t> formats;
  return formats;
}

class row_parser_t {
 public:
  row_parser_t(std::vector<std::string> names, bool has_config, bool is_row_major, bool is_comma_decimal)
      : header_(std::move(names)) {
    const row_format_t& format = *std::ranges::max_element(get_row_formats(), {}, [this](const row_format_t& each) {
      return text::compute_match_score(header_, each.problem_fields);
    });
    operation_ = format.operation;
    tile_columns_ = header_.find_required_columns(format.config_fields);
    context_.is_comma_decimal = is_comma_decimal;
    try {
      parser_ = format.make_parser(header_, {has_config, is_row_major});
    } catch (const text::column_error& failure) {
      raise_column_error(failure);
    }
  }

  nb::tuple parse(const std::vector<std::string_view>& cells) {
    if (cells.size() != header_.get_names().size()) {
      raise_value_error("the row has {} cells, but the header has {}", cells.size(), header_.get_names().size());
    }
    try {
      return parser_->parse(cells, context_);
    } catch (const text::column_error& failure) {
      raise_column_error(failure);
    }
  }

  [[nodiscard]] std::string_view get_operation() const { return operation_; }
  [[nodiscard]] const std::vector<std::size_t>& get_tile_columns() const { return tile_columns_; }
  [[nodiscard]] const std::string& get_unknown_family() const { return context_.unknown_family; }

  [[nodiscard]] std::vector<std::string> list_unread_columns() const {
    std::vector<std::string> names;
    for (std::size_t column = 0; column < header_.get_names().size(); ++column) {
      if (!header_.is_read(column)) names.push_back(header_.get_names()[column]);
    }
    return names;
  }

 private:
  [[noreturn]] void raise_column_error(const text::column_error& failure) const {
    if (!failure.column) raise_value_error("{}", failure.what());
    raise_value_error("column {} ({}): {}", *failure.column + 1, header_.get_names()[*failure.column], failure.what());
  }

  text::header_t header_;
  text::parse_context_t context_;
  std::string_view operation_;
  std::vector<std::size_t> tile_columns_;
  std::shared_ptr<const operation_parser_t> parser_;
};

}  // namespace

void register_row_format(row_format_t format) { get_row_formats().push_back(std::move(format)); }

void bind_row_parser(nb::module_& module) {
  nb::class_<row_parser_t>(module, "row_parser_t",
                           "Parses CSV rows as the origami command does. The header selects the operation.")
      .def(nb::init<std::vector<std::string>, bool, bool, bool>(), "header"_a, nb::kw_only(), "has_config"_a = true,
           "row_major"_a = false, "is_comma_decimal"_a = false,
           "ValueError if a required column is missing. `row_major` is the command's --row-major.")
      .def("parse", &row_parser_t::parse, "cells"_a,
           nb::sig("def parse(self, cells: collections.abc.Sequence[str]) -> tuple[typing.Any, typing.Any]"),
           "The problem with its defaults resolved, and the config or None. ValueError names an invalid cell's column.")
      .def_prop_ro("operation", &row_parser_t::get_operation, "Such as 'gemm'.")
      .def_prop_ro("tile_columns", &row_parser_t::get_tile_columns,
                   "The indices of the columns that a config requires.")
      .def_prop_ro("unread_columns", &row_parser_t::list_unread_columns, "The columns that `parse` ignores.")
      .def_prop_ro("unknown_family", &row_parser_t::get_unknown_family,
                   "The last family name that was read as generic because it is unknown; empty if none was.");
}

}  // namespace origami::python
