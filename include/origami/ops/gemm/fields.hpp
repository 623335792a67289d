// The field tables of problem_t and config_t.
#pragma once

#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "origami/model/fields.hpp"
#include "origami/ops/gemm/config.hpp"
#include "origami/ops/gemm/problem.hpp"

namespace origami::inline ORIGAMI_ABI {

template <>
inline constexpr std::array<std::string_view, 2> enumerator_names<transpose_t>{"T", "N"};

template <>
inline constexpr std::array<std::string_view, 2> enumerator_names<cache_state_t>{"cold", "warm"};

/// The columns of config_t that have the same name in every operation that uses it.
namespace config_fields {

inline constexpr field_t<&config_t::family> family{{.name = "family", .description = "The kernel family"}};
inline constexpr field_t<&config_t::waves> waves{
    {.name = "waves", .aliases = "warps num_warps", .description = "Waves in a workgroup"}};
inline constexpr field_t<&config_t::stages> stages{
    {.name = "stages", .aliases = "num_stages", .description = "The depth of the load pipeline"}};
inline constexpr field_t<&config_t::split_k> split_k{
    {.name = "split_k", .aliases = "num_ksplit", .description = "The number of parts that k is split into"}};
inline constexpr field_t<&config_t::lds_bytes> lds_bytes{
    {.name = "lds_bytes", .unit = "bytes", .description = "The LDS of one workgroup"}};
inline constexpr field_t<&config_t::waves_per_eu> waves_per_eu{
    {.name = "waves_per_eu", .description = "Triton's option on AMD GPUs, which limits registers"}};
inline constexpr field_t<&config_t::kpack> kpack{
    {.name = "kpack", .description = "Triton's option on AMD GPUs, which widens LDS reads"}};

}  // namespace config_fields

template <>
struct fields_t<problem_t> {
  static constexpr field_table_t problem{
      field_t<&problem_t::size>{{.member = "size", .description = "The dimensions m, n and k"}},
      field_t<&problem_t::size, &dim3_t::m>{{.name = "m", .description = "Rows of D", .is_required = true}},
      field_t<&problem_t::size, &dim3_t::n>{{.name = "n", .description = "Columns of D", .is_required = true}},
      field_t<&problem_t::size, &dim3_t::k>{
          {.name = "k", .description = "The reduction dimension", .is_required = true}},
      field_t<&problem_t::batch>{
          {.name = "batch", .aliases = "batch_count batch_size b", .description = "GEMMs in one launch"}},
      field_t<&problem_t::a_transpose>{{.name = "trans_a",
                                        .aliases = "a_transpose transpose_a",
                                        .member = "a_transpose",
                                        .description = "T if k is the contiguous axis of A, else N"}},
      field_t<&problem_t::b_transpose>{{.name = "trans_b",
                                        .aliases = "b_transpose transpose_b",
                                        .member = "b_transpose",
                                        .description = "N if k is the contiguous axis of B, else T"}},
      field_t<&problem_t::a_dtype>{{.name = "a_type",
                                    .aliases = "type dtype a_dtype q_dtype_w",
                                    .member = "a_dtype",
                                    .description = "The type of A",
                                    .is_required = true}},
      field_t<&problem_t::b_dtype>{
          {.name = "b_type", .aliases = "b_dtype", .member = "b_dtype", .description = "The type of B"}},
      field_t<&problem_t::c_dtype>{
          {.name = "c_type", .aliases = "c_dtype", .member = "c_dtype", .description = "The type of C"}},
      field_t<&problem_t::d_dtype>{{.name = "d_type",
                                    .aliases = "out_type d_dtype out_dtype",
                                    .member = "d_dtype",
                                    .description = "The type of D"}},
      field_t<&problem_t::mi_dtype>{{.name = "mi_type",
                                     .aliases = "mi_dtype compute_type",
                                     .member = "mi_dtype",
                                     .description = "A hint at the input type of the matrix instruction"}},
      shared_field_t<&problem_t::a_mx_block_size, &problem_t::b_mx_block_size>{
          {.name = "mx_block",
           .aliases = "mx_block_size scale_block",
           .unit = "elements",
           .description = "Elements along k that share a scale"}},
      field_t<&problem_t::a_mx_block_size>{
          {.member = "a_mx_block_size", .unit = "elements", .description = "Elements of A that share a scale"}},
      field_t<&problem_t::b_mx_block_size>{
          {.member = "b_mx_block_size", .unit = "elements", .description = "Elements of B that share a scale"}},
      field_t<&problem_t::lda>{{.name = "lda", .unit = "elements", .description = "The leading dimension of A"}},
      field_t<&problem_t::ldb>{{.name = "ldb", .unit = "elements", .description = "The leading dimension of B"}},
      field_t<&problem_t::ldd>{{.name = "ldd", .unit = "elements", .description = "The leading dimension of D"}},
      field_t<&problem_t::beta>{{.name = "beta", .description = "The epilogue reads C unless this is 0"}},
      field_t<&problem_t::bias>{{.name = "bias", .description = "Whether the epilogue adds a bias vector"}},
      field_t<&problem_t::cache>{
          {.name = "cache", .description = "warm if the previous launch used the same buffers, else cold"}},
      field_t<&problem_t::num_cus>{
          {.name = "max_cus", .member = "num_cus", .description = "The compute units that the GEMM may use"}},
      field_t<&problem_t::q_heads>{{.member = "q_heads", .description = "Query heads, for model_t::attention"}},
  };

  static constexpr field_table_t config{
      config_fields::family,
      field_t<&config_t::mt>{{.member = "mt", .description = "The tile of one workgroup"}},
      field_t<&config_t::mt, &dim3_t::m>{{.name = "mt_m",
                                          .aliases = "block_m block_size_m",
                                          .description = "The tile's extent along m",
                                          .is_required = true,
                                          .minimum = 1}},
      field_t<&config_t::mt, &dim3_t::n>{{.name = "mt_n",
                                          .aliases = "block_n block_size_n",
                                          .description = "The tile's extent along n",
                                          .is_required = true,
                                          .minimum = 1}},
      field_t<&config_t::mt, &dim3_t::k>{{.name = "mt_k",
                                          .aliases = "block_k block_size_k",
                                          .description = "The tile's extent along k",
                                          .minimum = 1}},
      field_t<&config_t::mi>{{.member = "mi", .description = "A hint at the matrix instruction"}},
      field_t<&config_t::mi, &dim3_t::m>{{.name = "mi_m", .description = "The matrix instruction's extent along m"}},
      field_t<&config_t::mi, &dim3_t::n>{{.name = "mi_n", .description = "The matrix instruction's extent along n"}},
      field_t<&config_t::mi, &dim3_t::k>{{.name = "mi_k", .description = "The matrix instruction's extent along k"}},
      config_fields::waves,
      config_fields::stages,
      config_fields::split_k,
      field_t<&config_t::workgroup_mapping>{{.name = "wgm",
                                             .aliases = "group_m group_size_m workgroup_mapping",
                                             .member = "workgroup_mapping",
                                             .unit = "tiles",
                                             .description = "The width of a tile group along n; if negative, along m",
                                             .minimum = -INT_MAX}},
      config_fields::lds_bytes,
      field_t<&config_t::cache_hints_a>{{.name = "cache_hints_a", .description = "Tensile's NonTemporal value for A"}},
      field_t<&config_t::cache_hints_b>{{.name = "cache_hints_b", .description = "Tensile's NonTemporal value for B"}},
      field_t<&config_t::waves_m>{{.name = "waves_m", .description = "Waves along m of the tile"}},
      field_t<&config_t::waves_n>{{.name = "waves_n", .description = "Waves along n of the tile"}},
      config_fields::waves_per_eu,
      config_fields::kpack,
      field_t<&config_t::workspace_size>{{.name = "workspace",
                                          .aliases = "workspace_size",
                                          .member = "workspace_size",
                                          .unit = "bytes",
                                          .description = "Memory for partial tiles, which allows Stream-K"}},
      field_t<&config_t::workspace_size_per_elem_c>{
          {.member = "workspace_size_per_elem_c", .unit = "bytes", .description = "One element of a partial tile"}},
      field_t<&config_t::registers>{{.member = "registers", .description = "Vector registers of one lane"}},
      field_t<&config_t::occupancy>{{.member = "occupancy", .description = "Workgroups on one CU; -1 if unknown"}},
      field_t<&config_t::cache_hints_d>{{.member = "cache_hints_d", .description = "NonTemporal value for D"}},
      field_t<&config_t::non_temporal_a_available>{{.member = "non_temporal_a_available"}},
      field_t<&config_t::non_temporal_b_available>{{.member = "non_temporal_b_available"}},
      field_t<&config_t::hand_optimized_main_loop>{{.member = "hand_optimized_main_loop"}},
      field_t<&config_t::subtile>{{.member = "subtile"}},
      field_t<&config_t::stream_k>{{.member = "stream_k", .description = "0 if the kernel cannot run as Stream-K"}},
      field_t<&config_t::reduction_strategy>{{.member = "reduction_strategy"}},
      field_t<&config_t::prediction_mode>{{.member = "prediction_mode"}},
      field_t<&config_t::target>{{.member = "target", .description = "Selects the output layout and the constants"}},
      field_t<&config_t::grid_selection>{{.member = "grid_selection"}},
      field_t<&config_t::index>{{.member = "index", .description = "The caller's tag, returned unchanged"}},
      field_t<&config_t::grvw_a>{{.member = "grvw_a"}},
      field_t<&config_t::grvw_b>{{.member = "grvw_b"}},
      field_t<&config_t::gwvw_d>{{.member = "gwvw_d"}},
      field_t<&config_t::vector_width_a>{{.member = "vector_width_a"}},
      field_t<&config_t::vector_width_b>{{.member = "vector_width_b"}},
      field_t<&config_t::cluster_dim>{{.member = "cluster_dim"}},
  };

  static constexpr problem_t default_problem{.a_transpose = transpose_t::T, .b_transpose = transpose_t::N};
  static constexpr config_t default_config{.target = target_t::generic, .family = family_t::generic};

  /// mt_k defaults to 128 bytes of A. A Stream-K kernel with no split and no workspace has an unlimited workspace.
  /// Partial tiles are FP32.
  static constexpr config_t complete_config(config_t kernel, const problem_t& gemm) {
    constexpr int cache_line_bits = 128 * 8;
    if (kernel.mt.k == 0) kernel.mt.k = static_cast<std::size_t>(cache_line_bits / datatype_to_bits(gemm.a_dtype));
    if (kernel.family == family_t::tensile_streamk && kernel.split_k == 0 && kernel.workspace_size == 0) {
      kernel.workspace_size = SIZE_MAX;
    }
    if (kernel.workspace_size != 0) kernel.workspace_size_per_elem_c = sizeof(float);
    return kernel;
  }
};

}  // namespace origami::inline ORIGAMI_ABI
