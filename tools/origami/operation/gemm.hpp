// What the command adds for GEMM alone: tensor contractions and the names of kernel sets.
#pragma once

#include <algorithm>
#include <span>
#include <string>

#include "operation/selection.hpp"
#include "origami/contraction.hpp"

namespace origami::cli {

/// `types` gives the data types and the CU budget.
contraction_t make_contraction(const einsum_query_t& query, const problem_t& types, layout_t layout);

/// A template, so that only GEMM's shard compiles it.
template <gemm_problem Problem>
report_t select_contraction_kernel(const option_values_t<Problem>& options, std::size_t top_count) {
  const query_t& query = options.query;
  for (const auto& field : options.problem_fields) {
    const auto is_given = [&field](const std::string& name) { return text::matches_field(name, field); };
    if (field.name.ends_with("_type") || field.name == "max_cus") continue;
    if (std::ranges::any_of(query.field_names, is_given))
      throw usage_error("--einsum excludes " + get_option_name(field.name));
  }
  if (options.problem.a_dtype == data_type_t::None) throw usage_error("--type is required");
  const layout_t layout = query.is_row_major ? layout_t::row_major : layout_t::column_major;
  const contraction_t contraction = make_contraction(query.einsum, resolve_defaults(options.problem), layout);
  const auto kernels = kernel_list_t(options).get_kernels(fold(contraction, layout).problem, *query.gpu);
  const contraction_result_t result = select_contraction(contraction, *query.gpu, std::span(kernels), query.profile);
  report_t report = make_report(options, resolve_defaults(result.folding.problem), std::span(kernels), top_count);
  report.contraction = result;
  return report;
}

/// The types and the layout: "f8_to_bf16_tn".
std::string get_gemm_set_name(const problem_t& problem);

}  // namespace origami::cli
