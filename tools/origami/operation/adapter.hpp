// Implements operation_t for any problem type that has field tables.
#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>
#include <type_traits>

#include "operation/kernel_sets.hpp"
#include "operation/operation.hpp"
#include "operation/rows.hpp"

namespace origami::cli {

template <class Problem>
class adapter_t final : public operation_t {
 public:
  adapter_t() {
    name = Problem::operation::name;
    const auto erase_type = [](const auto& field) {
      return option_field_t{static_cast<const field_info_t&>(field), field.kind};
    };
    for (const auto& field : text::make_problem_fields<Problem>()) problem_fields.push_back(erase_type(field));
    for (const auto& field : text::make_config_fields<Problem>()) config_fields.push_back(erase_type(field));
  }

  [[nodiscard]] report_t select_kernel(const query_t& query, std::size_t top_count) const override {
    const option_values_t<Problem> options(query);
    if constexpr (gemm_problem<Problem>) {
      if (query.einsum.equation) return select_contraction_kernel(options, top_count);
    }
    return select_from_options(options, top_count);
  }

  void select_rows(const query_t& query, table_reader_t& table) const override {
    table.locate_errors([&] { write_selections(option_values_t<Problem>(query), table); });
  }

  void predict_rows(const query_t& query, table_reader_t& table) const override {
    table.locate_errors([&] { write_predictions(option_values_t<Problem>(query), table); });
  }

  std::size_t add_samples(const query_t& query, table_reader_t& table, const sample_options_t& sample_options,
                          sample_set_t& samples) const override {
    const option_values_t<Problem> options(query);
    table.get_context().lists.append_range(options.get_lists());
    const auto rows = table.locate_errors([&] { return read_measurements(options, table); });
    try {
      return samples.add(std::span(rows), sample_options);
    } catch (const error& failure) {
      throw std::runtime_error(table.get_name() + ": " + detail::get_error_message(failure));
    }
  }

  [[nodiscard]] kernel_report_t select_kernel_sets(const query_t& query, table_reader_t& table,
                                                   const kernel_set_options_t& set_options) const override {
    const option_values_t<Problem> options(query);
    const kernel_list_t kernel_list(options);
    const auto weights = table.locate_errors([&] { return weight_columns_t(table.get_header()); });
    const auto workload = table.locate_errors([&] { return read_workload(options, table, weights); });
    kernel_report_t report{
        .operation = name, .gpu = query.gpu, .uses_config_t = std::is_same_v<problem_config_t<Problem>, config_t>};
    for (auto& [set_name, problems] : split_workload<Problem>(workload)) {
      report.sets[set_name] = select_kernel_set(options, kernel_list, problems, weights.counts_calls(), set_options);
    }
    return report;
  }
};

}  // namespace origami::cli
