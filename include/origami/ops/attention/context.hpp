// What an attention problem's heads and types, the GPU and the kernel family determine for every config.
#pragma once

#include <cstddef>

#include "origami/model/compiler.hpp"
#include "origami/model/matrix_path.hpp"
#include "origami/model/operation.hpp"
#include "origami/numeric/bits.hpp"
#include "origami/ops/attention/limits.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Scores, the output and partial results accumulate in FP32.
inline constexpr float attention_accumulator_bytes = 4;

struct attention_context_t {
  float group_size = 1;  ///< Query heads of one KV head.
  float qk_width = 1;    ///< The head sizes as tiles hold them: Triton pads them to powers of two.
  float v_width = 1;
  float q_element_bytes = 0;
  float kv_element_bytes = 0;
  float output_element_bytes = 0;
  float q_row_bytes = 0;  ///< Rows as memory holds them, without padding.
  float kv_row_bytes = 0;
  float output_row_elements = 0;

  data_type_t instruction_type = data_type_t::None;
  instruction_t small_instruction = {};  ///< The synchronous instruction with the fewest rows; else the vector ALU.
  instruction_t large_instruction = {};  ///< The one with the most rows.
  instruction_t async_instruction = {};  ///< Its is_asynchronous is false if the GPU has none.
  bool converts_kv = false;              ///< Whether K and V are converted on their way to the instruction.

  float issue_cycles = 1;  ///< Of one vector instruction of one wave.
  backend_t backend = backend_t::cdna;
  triton_traits_t triton = {};
  float min_block_n = 0;  ///< Triton's limit on the k dimension of the second product.
  bool is_nvidia = false;
  bool is_triton = false;
  bool checks_tile_shape = false;
};

/// CDNA's SIMDs have 16 lanes; those of other GPUs are as wide as a wave. About half of the softmax's instructions have
/// the packed or dual-issue forms that the peak FP32 rate assumes.
constexpr float compute_issue_cycles(const isa_t& isa) {
  constexpr int cdna_wave_size = 64;
  const float plain_cycles = isa.wave_size == cdna_wave_size ? 4.F : 1.F;
  if (isa.vector_f32_flops <= 0) return plain_cycles;
  const float peak_cycles = 2 * static_cast<float>(isa.simds_per_cu) * static_cast<float>(isa.wave_size) /
                            static_cast<float>(isa.vector_f32_flops);
  return (plain_cycles + peak_cycles) / 2;
}

constexpr void choose_attention_instructions(attention_context_t& context, const matrix_path_t& path) {
  context.small_instruction = context.large_instruction = path.vector_alu;
  bool has_instruction = false;
  for (std::size_t index = 0; index < path.instruction_count; ++index) {
    const instruction_t& instruction = path.instructions[index];
    if (instruction.is_asynchronous) {
      if (!context.async_instruction.is_asynchronous) context.async_instruction = instruction;
    } else if (!has_instruction) {
      context.small_instruction = context.large_instruction = instruction;
      has_instruction = true;
    } else if (instruction.cycles_per_product == context.small_instruction.cycles_per_product &&
               instruction.shape.n > context.large_instruction.shape.n) {
      context.large_instruction = instruction;
    }
  }
}

constexpr attention_context_t make_attention_context(const attention_problem_t& given, const hardware_t& gpu,
                                                     kernel_class_t kernel_class) {
  const attention_problem_t problem = resolve_defaults(given);
  check_attention_heads(problem);
  const bool is_triton = get_family_traits(kernel_class.family).pipeline == pipeline_t::triton;
  const auto pad = [&](std::size_t width) {
    constexpr std::size_t granule = 16;
    const std::size_t padded = math::safe_ceil_div(width, granule) * granule;
    return to_float(is_triton ? round_up_to_power_of_two(padded) : padded);
  };
  const auto q_bytes = static_cast<float>(data_type_to_bytes(problem.type));
  const auto kv_bytes = static_cast<float>(data_type_to_bytes(problem.kv_type));
  const matrix_path_t path = make_matrix_path(gpu, problem.type, problem.kv_type, problem.type);
  const backend_t backend = get_backend(gpu.isa);
  const triton_traits_t triton = get_triton_traits(backend);
  attention_context_t context{
      .group_size = to_float(problem.q_heads / problem.kv_heads),
      .qk_width = pad(problem.head_dim),
      .v_width = pad(problem.v_head_dim),
      .q_element_bytes = q_bytes,
      .kv_element_bytes = kv_bytes,
      .output_element_bytes = max(q_bytes, 2.F),
      .q_row_bytes = to_float(problem.head_dim) * q_bytes,
      .kv_row_bytes = to_float(problem.head_dim + problem.v_head_dim) * kv_bytes,
      .output_row_elements = to_float(problem.v_head_dim),
      .instruction_type = path.type,
      .converts_kv = path.b_conversions > 0,
      .issue_cycles = compute_issue_cycles(gpu.isa),
      .backend = backend,
      .triton = triton,
      .min_block_n = static_cast<float>(triton.min_k_bits) / (8 * q_bytes),
      .is_nvidia = gpu.isa.vendor == vendor_t::nvidia,
      .is_triton = is_triton,
      .checks_tile_shape = is_triton,
  };
  choose_attention_instructions(context, path);
  return context;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
