// The field tables of attention_problem_t, attention_config_t and attention_estimate_t.
#pragma once

#include "origami/model/fields.hpp"
#include "origami/ops/attention/operation.hpp"

namespace origami::inline ORIGAMI_ABI {

template <>
struct fields_t<attention_problem_t> {
  static constexpr field_table_t problem{
      field_t<&attention_problem_t::batch>{
          {.name = "batch", .aliases = "batch_size", .description = "Sequences in one launch", .minimum = 1}},
      field_t<&attention_problem_t::q_heads>{{.name = "q_heads",
                                              .aliases = "num_attention_heads",
                                              .description = "Query heads",
                                              .is_required = true,
                                              .minimum = 1}},
      field_t<&attention_problem_t::kv_heads>{{.name = "kv_heads",
                                               .aliases = "num_key_value_heads",
                                               .description = "Heads of K and V; a divisor of q_heads",
                                               .is_required = true,
                                               .minimum = 1}},
      field_t<&attention_problem_t::q_length>{{.name = "q_length",
                                               .aliases = "q_seq_len",
                                               .description = "Queries of one sequence",
                                               .is_required = true,
                                               .minimum = 1}},
      field_t<&attention_problem_t::kv_length>{{.name = "kv_length",
                                                .aliases = "kv_seq_len",
                                                .description = "Keys of one sequence",
                                                .is_required = true,
                                                .minimum = 1}},
      field_t<&attention_problem_t::head_dim>{{.name = "head_dim",
                                               .unit = "elements",
                                               .description = "The head size of Q and K",
                                               .is_required = true,
                                               .minimum = 1}},
      field_t<&attention_problem_t::v_head_dim>{
          {.name = "v_head_dim", .unit = "elements", .description = "The head size of V; head_dim by default"}},
      field_t<&attention_problem_t::type>{
          {.name = "type", .aliases = "dtype", .description = "The type of Q and of the inputs of both products"}},
      field_t<&attention_problem_t::kv_type>{{.name = "kv_type",
                                              .aliases = "kv_dtype kv_cache_dtype",
                                              .description = "The type of K and V in memory; type by default"}},
      field_t<&attention_problem_t::causal>{{.name = "causal",
                                             .aliases = "is_causal",
                                             .description = "Whether a causal mask, aligned to the last key, applies"}},
      field_t<&attention_problem_t::window>{
          {.name = "window", .aliases = "sliding_window", .description = "Keys visible to a query; 0 for all"}},
  };

  static constexpr field_table_t config{
      field_t<&attention_config_t::family>{{.name = "family", .description = "The kernel family"}},
      field_t<&attention_config_t::block_m>{
          {.name = "block_m", .description = "Query rows of a tile", .is_required = true, .minimum = 1}},
      field_t<&attention_config_t::block_n>{
          {.name = "block_n", .description = "Keys of a tile", .is_required = true, .minimum = 1}},
      field_t<&attention_config_t::waves>{
          {.name = "waves", .aliases = "warps num_warps", .description = "Waves in a workgroup"}},
      field_t<&attention_config_t::stages>{
          {.name = "stages", .aliases = "num_stages", .description = "The depth of the load pipeline"}},
      field_t<&attention_config_t::kv_splits>{{.name = "kv_splits",
                                               .aliases = "split_kv num_kv_splits",
                                               .description = "Workgroups that share the keys of one row",
                                               .minimum = 1}},
      field_t<&attention_config_t::packed_heads>{
          {.name = "packed_heads", .description = "Query heads that share the rows of a tile", .minimum = 1}},
      field_t<&attention_config_t::waves_per_eu>{
          {.name = "waves_per_eu", .description = "Triton's option on AMD GPUs, which limits registers"}},
      field_t<&attention_config_t::lds_bytes>{
          {.name = "lds_bytes", .unit = "bytes", .description = "The LDS of one workgroup"}},
      field_t<&attention_config_t::registers>{{.member = "registers", .description = "Vector registers of one lane"}},
      field_t<&attention_config_t::index>{{.member = "index", .description = "The caller's tag, returned unchanged"}},
  };

  static constexpr field_table_t estimate{
      field_t<&attention_estimate_t::evaluated_tiles>{
          {.name = "evaluated_tiles", .description = "Tiles of scores that the mask leaves"}},
      field_t<&attention_estimate_t::vector_cycles>{
          {.name = "vector_cycles", .unit = "cycles", .description = "The softmax on the busiest CU"}},
  };

  static constexpr attention_problem_t default_problem{};
  static constexpr attention_config_t default_config{};
};

}  // namespace origami::inline ORIGAMI_ABI
