// The subcommands that read problems from a table: `select FILE`, `predict` and `calibrate`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "input/columns.hpp"
#include "input/gpu_columns.hpp"
#include "input/number_columns.hpp"
#include "operation/selection.hpp"
#include "output/csv_writer.hpp"

namespace origami::cli {

/// Reads each row's GPU, problem and kernel.
template <class Problem>
class measurement_parser_t {
 public:
  measurement_parser_t(const option_values_t<Problem>& options, table_reader_t& table)
      : table_(table),
        problem_parser_(table.get_header(), options.problem_fields, options.problem),
        config_parser_(table.get_header(), options.config_fields, options.config),
        gpu_columns_(table.get_header(), options.query.gpu) {}

  measurement_t<Problem> parse_row() {
    const text::cells_t cells = table_.get_cells();
    const hardware_t& gpu = gpu_columns_.parse_gpu(table_);
    const Problem problem = resolve_defaults(problem_parser_.parse(cells, table_.get_context()));
    return {.gpu = &gpu,
            .problem = problem,
            .config = text::complete_config(config_parser_.parse(cells, table_.get_context()), problem)};
  }

 private:
  table_reader_t& table_;
  text::row_parser_t<Problem> problem_parser_;
  text::row_parser_t<problem_config_t<Problem>> config_parser_;
  gpu_columns_t gpu_columns_;
};

template <class Problem>
void write_predictions(const option_values_t<Problem>& options, table_reader_t& table) {
  measurement_parser_t parser(options, table);
  table.get_header().bind(columns::pool);
  time_column_t times(table.get_header());
  csv_writer_t writer(table, {});
  while (table.read_row()) {
    const measurement_t<Problem> row = parser.parse_row();
    times.parse_time(table);  // Detects a shifted or malformed row, although the value is unused.
    const auto estimate = explain(row.problem, *row.gpu, row.config, options.query.profile);
    writer.write_row({}, estimate.rejection == rejection_t::none ? to_microseconds(*row.gpu, estimate.latency) : 0);
    table.get_context().lists.clear();
  }
}

/// The table's parse context owns the lists of the returned problems.
template <class Problem>
std::vector<measurement_t<Problem>> read_measurements(const option_values_t<Problem>& options, table_reader_t& table) {
  constexpr std::size_t max_row_count = 10'000'000;
  measurement_parser_t parser(options, table);
  const text::column_t pool_column = table.get_header().bind(columns::pool);
  time_column_t times(table.get_header());
  std::map<std::string, std::size_t> pool_indices;
  std::vector<measurement_t<Problem>> rows;
  while (table.read_row()) {
    if (rows.size() == max_row_count) throw error("the file exceeds the limit of 10 million rows");
    measurement_t<Problem> row = parser.parse_row();
    row.time_us = times.parse_time(table);
    row.pool = pool_indices.try_emplace(std::string(table.get_cell(pool_column)), pool_indices.size()).first->second;
    rows.push_back(row);
  }
  times.check_separators(table);
  return rows;
}

/// The most recently used prepared selectors, one for each GPU, family and class of problems that share kernels.
template <class Problem>
class selector_cache_t {
 public:
  explicit selector_cache_t(const option_values_t<Problem>& options) : options_(options), kernel_list_(options) {}

  choice_t<problem_config_t<Problem>> select_kernel(const Problem& problem, const hardware_t& gpu, family_t family,
                                                    const text::list_storage_t& lists) {
    const profile_t profile = options_.query.profile;
    const auto match = std::ranges::find_if(entries_, [&](const entry_t& entry) {
      return entry.gpu == &gpu && entry.family == family &&
             Problem::operation::has_same_kernels(entry.selector.problem(), problem);
    });
    if (match != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, match);
    } else {
      if (entries_.size() == capacity) entries_.pop_back();
      const auto kernels = kernel_list_.get_kernels(problem, gpu, family);
      entries_.push_front({&gpu, family, lists, basic_selector_t(problem, gpu, std::span(kernels), profile)});
    }
    const auto& selector = entries_.front().selector;
    return finalize_choice(problem, gpu, std::span(selector.configs()), selector.select_index(problem), profile);
  }

 private:
  static constexpr std::size_t capacity = 256;

  struct entry_t {
    const hardware_t* gpu;
    family_t family;
    text::list_storage_t lists;  ///< Of the selector's copy of the problem.
    basic_selector_t<typename Problem::operation> selector;
  };

  const option_values_t<Problem>& options_;
  kernel_list_t<Problem> kernel_list_;
  std::list<entry_t> entries_;
};

template <class Problem>
void write_selections(const option_values_t<Problem>& options, table_reader_t& table) {
  text::header_t& header = table.get_header();
  text::parse_context_t& context = table.get_context();
  const text::row_parser_t parser(header, options.problem_fields, options.problem);
  gpu_columns_t gpu_columns(header, options.query.gpu);
  const text::column_t family_column = header.bind(config_fields::family.info);
  header.bind(std::array{columns::calls, columns::weight});  // A workload's own columns, which are copied.
  const auto parse_family = [&context](std::string_view name) { return text::parse_value<family_t>(name, 0, context); };

  selector_cache_t selectors(options);
  csv_writer_t writer(table, std::vector<field_info_t>(options.config_fields.begin(), options.config_fields.end()));
  std::vector<std::string> cells;
  while (table.read_row()) {
    const hardware_t& gpu = gpu_columns.parse_gpu(table);
    const Problem problem = resolve_defaults(parser.parse(table.get_cells(), context));
    const family_t family = table.parse_optional(family_column, parse_family).value_or(family_t::none);
    const auto choice = selectors.select_kernel(problem, gpu, family, context.lists);
    cells.clear();
    for (const auto& field : options.config_fields) cells.push_back(field.format(choice.config));
    writer.write_row(cells, to_microseconds(gpu, choice.latency));
    context.lists.clear();
  }
}

}  // namespace origami::cli
