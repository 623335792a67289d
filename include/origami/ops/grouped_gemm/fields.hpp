// The field tables of grouped_problem_t and moe_problem_t.
#pragma once

#include <array>
#include <string_view>

#include "origami/ops/gemm/fields.hpp"
#include "origami/ops/grouped_gemm/dense.hpp"
#include "origami/ops/grouped_gemm/estimate.hpp"

namespace origami::inline ORIGAMI_ABI {

template <>
inline constexpr std::array<std::string_view, 3> enumerator_names<moe_stage_t>{"layer", "up", "down"};

template <>
struct fields_t<grouped_problem_t> {
  static constexpr field_table_t problem{
      field_t<&grouped_problem_t::sizes>{
          {.name = "sizes", .description = "MxNxK of each group, separated by spaces", .is_required = true}},
      field_t<&grouped_problem_t::trans_a>{
          {.name = "trans_a", .description = "T if k is the contiguous axis of A, else N"}},
      field_t<&grouped_problem_t::trans_b>{
          {.name = "trans_b", .description = "N if k is the contiguous axis of B, else T"}},
      field_t<&grouped_problem_t::a_type>{{.name = "a_type", .aliases = "type dtype", .description = "The type of A"}},
      field_t<&grouped_problem_t::b_type>{{.name = "b_type", .description = "The type of B"}},
      field_t<&grouped_problem_t::d_type>{
          {.name = "d_type", .aliases = "out_type out_dtype", .description = "The type of D"}},
      field_t<&grouped_problem_t::scale_block>{{.name = "scale_block",
                                                .aliases = "mx_block",
                                                .unit = "elements",
                                                .description = "Elements along k that share a scale"}},
  };

  static constexpr auto config = fields_t<problem_t>::config;

  static constexpr field_table_t estimate{
      field_t<&grouped_estimate_t::active_groups>{
          {.name = "active_groups", .description = "Groups that have any output"}},
      field_t<&grouped_estimate_t::padding_waste>{
          {.name = "padding_waste", .description = "The share of the tiles' multiply-adds outside the groups"}},
  };

  static constexpr grouped_problem_t default_problem{
      .a_type = data_type_t::None, .b_type = data_type_t::None, .d_type = data_type_t::None};
  static constexpr config_t default_config = fields_t<problem_t>::default_config;

  static constexpr config_t complete_config(const config_t& kernel, const grouped_problem_t& grouped) {
    return fields_t<problem_t>::complete_config(kernel, detail::to_dense_problem(grouped));
  }
};

template <>
struct fields_t<moe_problem_t> {
  static constexpr field_table_t problem{
      field_t<&moe_problem_t::tokens>{
          {.name = "tokens", .aliases = "num_tokens", .description = "Tokens before routing", .is_required = true}},
      field_t<&moe_problem_t::experts>{
          {.name = "experts", .aliases = "num_experts", .description = "Experts on this GPU", .is_required = true}},
      field_t<&moe_problem_t::top_k>{
          {.name = "top_k", .aliases = "topk", .description = "Experts of each token", .is_required = true}},
      field_t<&moe_problem_t::hidden>{
          {.name = "hidden", .aliases = "hidden_size", .description = "The width of a token", .is_required = true}},
      field_t<&moe_problem_t::intermediate>{{.name = "intermediate",
                                             .aliases = "intermediate_size",
                                             .description = "The width of one expert, after tensor parallelism",
                                             .is_required = true}},
      field_t<&moe_problem_t::stage>{{.name = "stage", .description = "up, down, or layer for the sum of both"}},
      field_t<&moe_problem_t::a_type>{
          {.name = "a_type", .aliases = "type dtype", .description = "The type of the activations"}},
      field_t<&moe_problem_t::b_type>{
          {.name = "b_type", .aliases = "weight_type", .description = "The type of the weights"}},
      field_t<&moe_problem_t::d_type>{
          {.name = "d_type", .aliases = "out_type out_dtype", .description = "The type of the output"}},
      field_t<&moe_problem_t::scale_block>{{.name = "scale_block",
                                            .aliases = "mx_block",
                                            .unit = "elements",
                                            .description = "Elements along k that share a scale"}},
      field_t<&moe_problem_t::group_sizes>{
          {.name = "group_sizes", .unit = "rows", .description = "The rows of each expert, separated by spaces"}},
      field_t<&moe_problem_t::skew>{
          {.name = "skew", .description = "The standard deviation of the experts' log popularity"}},
      field_t<&moe_problem_t::gated>{{.name = "gated", .description = "Whether the up stage also computes a gate"}},
      field_t<&moe_problem_t::global_experts>{
          {.name = "global_experts", .description = "With expert parallelism, the experts on all GPUs"}},
  };

  static constexpr field_table_t config{
      config_fields::family,
      field_t<&config_t::mt, &dim3_t::m>{{.name = "block_m",
                                          .aliases = "block_size_m mt_m",
                                          .description = "Rows of a tile",
                                          .is_required = true,
                                          .minimum = 1}},
      field_t<&config_t::mt, &dim3_t::n>{{.name = "block_n",
                                          .aliases = "block_size_n mt_n",
                                          .description = "Output columns of a tile",
                                          .is_required = true,
                                          .minimum = 1}},
      field_t<&config_t::mt, &dim3_t::k>{
          {.name = "block_k", .aliases = "block_size_k mt_k", .description = "The depth of one step", .minimum = 1}},
      config_fields::waves,
      config_fields::stages,
      field_t<&config_t::workgroup_mapping>{{.name = "group_m",
                                             .aliases = "group_size_m wgm",
                                             .member = "workgroup_mapping",
                                             .unit = "tiles",
                                             .description = "Row tiles that are dispatched together"}},
      config_fields::split_k,
      config_fields::waves_per_eu,
      config_fields::kpack,
  };

  static constexpr field_table_t estimate{
      field_t<&moe_estimate_t::active_experts>{{.name = "active_experts", .description = "Experts that have any row"}},
      field_t<&moe_estimate_t::row_tiles>{
          {.name = "row_tiles", .description = "The sum over experts of ceil(rows / block_m)"}},
      field_t<&moe_estimate_t::padding_waste>{
          {.name = "padding_waste", .description = "The share of the tiles' rows that is padding"}},
  };

  static constexpr moe_problem_t default_problem{
      .a_type = data_type_t::None, .b_type = data_type_t::None, .d_type = data_type_t::None};
  static constexpr config_t default_config{.target = target_t::triton, .family = family_t::triton};

  static constexpr config_t complete_config(const config_t& kernel, const moe_problem_t& layer) {
    return fields_t<problem_t>::complete_config(kernel, detail::to_dense_problem(layer));
  }
};

}  // namespace origami::inline ORIGAMI_ABI
