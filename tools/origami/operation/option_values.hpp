// The problem and the config that the options give, which are also the defaults for the cells of a file.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "operation/operation.hpp"
#include "origami/io/text/row.hpp"
#include "output/messages.hpp"

namespace origami::cli {

template <class Problem>
class option_values_t {
 public:
  using config_type = problem_config_t<Problem>;

  const query_t& query;
  const std::vector<text::text_field_t<Problem>> problem_fields = text::make_problem_fields<Problem>();
  const std::vector<text::text_field_t<config_type>> config_fields = text::make_config_fields<Problem>();
  Problem problem = fields_t<Problem>::default_problem;
  config_type config = fields_t<Problem>::default_config;

  /// Throws usage_error for an invalid value, or an option of another operation.
  explicit option_values_t(const query_t& source)
      : query(source),
        header_(source.field_names),
        problem_columns_(bind_options(problem_fields)),
        config_columns_(bind_options(config_fields)) {
    for (std::size_t index = 0; index < query.field_names.size(); ++index) {
      if (header_.is_read(index)) continue;
      throw usage_error(concatenate(get_option(index), " does not apply to ", Problem::operation::name));
    }
    if constexpr (requires { config.target; }) {
      if (query.is_row_major) {
        config.target = target_t::triton;
        config.family = family_t::triton;
      }
    }
    apply_options(problem, problem_fields, problem_columns_);
    config = override_config(config);
  }

  /// The resolved problem. Throws usage_error if a required option is missing.
  [[nodiscard]] Problem get_required_problem() const {
    for (std::size_t index = 0; index < problem_fields.size(); ++index) {
      if (!problem_fields[index].is_required || problem_columns_[index]) continue;
      throw usage_error(get_option_name(get_preferred_name(problem_fields[index])) + " is required");
    }
    return resolve_defaults(problem);
  }

  /// The storage of the list-valued fields of `problem`.
  [[nodiscard]] const text::list_storage_t& get_lists() const { return context_.lists; }

  [[nodiscard]] bool has_config_options() const {
    return std::ranges::any_of(config_columns_, &text::column_t::has_value);
  }

  /// `base` with the fields that the options set.
  [[nodiscard]] config_type override_config(config_type base) const {
    apply_options(base, config_fields, config_columns_);
    return base;
  }

 private:
  [[nodiscard]] std::string get_option(std::size_t index) const { return get_option_name(query.field_names[index]); }

  template <class Record>
  std::vector<text::column_t> bind_options(const std::vector<text::text_field_t<Record>>& fields) {
    try {
      return header_.bind(std::vector<field_info_t>(fields.begin(), fields.end()));
    } catch (const text::column_error& duplicate) {
      throw usage_error(get_option(*duplicate.column) + " sets the same field as an earlier option");
    }
  }

  template <class Record>
  void apply_options(Record& record, const std::vector<text::text_field_t<Record>>& fields,
                     const std::vector<text::column_t>& columns) const {
    for (std::size_t index = 0; index < fields.size(); ++index) {
      if (!columns[index]) continue;
      const std::string& value = query.field_values[*columns[index]];
      parse_option(get_option(*columns[index]), [&] {
        fields[index].parse(record, value, fields[index].minimum, context_);
        if (!context_.unknown_family.empty()) text::throw_unknown_enumerator<family_t>(value, "a family");
      });
    }
  }

  text::header_t header_;
  std::vector<text::column_t> problem_columns_;
  std::vector<text::column_t> config_columns_;
  mutable text::parse_context_t context_;
};

}  // namespace origami::cli
