// Converts between the cells of a CSV row and the problem and config of any operation, through the field tables.
#pragma once

#include <memory>
#include <utility>

#include "origami/io/text/row.hpp"
#include "record.hpp"
#include "selection.hpp"

namespace origami::python {

struct row_options_t {
  bool has_config;
  bool is_row_major;
};

/// Parses rows of one operation, whose types it hides.
class operation_parser_t {
 public:
  virtual ~operation_parser_t() = default;

  /// The pair (problem, config). The config is None unless row_options_t::has_config was set.
  [[nodiscard]] virtual nb::tuple parse(text::cells_t cells, text::parse_context_t& context) const = 0;
};

struct row_format_t {
  std::string_view operation;
  std::vector<field_info_t> problem_fields;
  std::vector<field_info_t> config_fields;
  std::unique_ptr<operation_parser_t> (*make_parser)(text::header_t& header, row_options_t options);
};

/// Lets Python's row_parser_t recognize the operation's header.
void register_row_format(row_format_t format);

template <class Bound>
class typed_parser_t final : public operation_parser_t {
 public:
  using Problem = problem_type_t<Bound>;
  using Config = problem_config_t<Problem>;

  typed_parser_t(text::header_t& header, row_options_t options)
      : problem_parser_(header, text::make_problem_fields<Problem>(), fields_t<Problem>::default_problem) {
    Config defaults = fields_t<Problem>::default_config;
    if constexpr (std::is_same_v<Config, config_t>) {
      if (options.is_row_major) {
        defaults.target = target_t::triton;
        defaults.family = family_t::triton;
      }
    }
    if (options.has_config) config_parser_.emplace(header, text::make_config_fields<Problem>(), defaults);
  }

  [[nodiscard]] nb::tuple parse(text::cells_t cells, text::parse_context_t& context) const override {
    context.lists.clear();
    Bound bound{};
    Problem& problem = bound;
    problem = resolve_defaults(problem_parser_.parse(cells, context));
    if constexpr (!std::is_same_v<Bound, Problem>) {
      if (!context.lists.empty()) bound.list_storage = context.lists.front();
    }
    std::optional<Config> config;
    if (config_parser_) config = text::complete_config(config_parser_->parse(cells, context), problem);
    return nb::make_tuple(std::move(bound), std::move(config));
  }

 private:
  text::row_parser_t<Problem> problem_parser_;
  std::optional<text::row_parser_t<Config>> config_parser_;
};

template <class Record>
void format_cells(nb::dict& cells, const std::vector<text::text_field_t<Record>>& fields, const Record& record) {
  for (const auto& field : fields) cells[nb::cast(field.name)] = field.format(record);
}

template <class Bound>
void bind_rows(nb::module_& module) {
  using Problem = problem_type_t<Bound>;
  const auto problem_fields = text::make_problem_fields<Problem>();
  const auto config_fields = text::make_config_fields<Problem>();
  register_row_format({.operation = Problem::operation::name,
                       .problem_fields = {problem_fields.begin(), problem_fields.end()},
                       .config_fields = {config_fields.begin(), config_fields.end()},
                       .make_parser = [](text::header_t& header, row_options_t options) {
                         return std::unique_ptr<operation_parser_t>(
                             std::make_unique<typed_parser_t<Bound>>(header, options));
                       }});
  module.def(
      "format_row",
      [problem_fields, config_fields](const Bound& problem, const std::optional<problem_config_t<Problem>>& config) {
        nb::dict cells;
        format_cells<Problem>(cells, problem_fields, resolve_defaults(static_cast<const Problem&>(problem)));
        if (config) format_cells(cells, config_fields, *config);
        return nb::typed<nb::dict, nb::str, nb::str>(cells);
      },
      "problem"_a, "config"_a = nb::none(), "The cells of a CSV row, by column name. row_parser_t reads them back.");
}

}  // namespace origami::python
