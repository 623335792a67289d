// What the GEMM kernels of one class have in common, whatever the problem's size: the GPU, the operands and the family.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "origami/model/compiler.hpp"
#include "origami/model/limits.hpp"
#include "origami/model/matrix_path.hpp"
#include "origami/model/operation.hpp"
#include "origami/ops/gemm/config.hpp"
#include "origami/ops/gemm/defaults.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// The output of Triton and of CK is row-major, which makes it the column-major GEMM with m and n, and A and B,
/// exchanged.
constexpr kernel_class_t classify_config(const config_t& config) {
  return {get_family_traits(get_family(config)).profiled_as,
          config.target == target_t::triton || config.target == target_t::composable_kernel};
}

struct operand_t {
  int bits = 0;
  std::size_t scale_block = 0;
  bool is_k_major = false;  ///< Whether k is its contiguous axis.
};

/// The widest load of one lane, from memory or from LDS.
inline constexpr float vector_load_bytes = 16;

/// How an operand of a given alignment reaches LDS.
struct load_path_t {
  float load_bytes = vector_load_bytes;  ///< Of one load instruction of one lane.
  float narrow_loads_per_register = 0;   ///< 0 if loads are vectorized.
  float padding = 0;                     ///< Of a pipelined buffer, as a share of its size.
  float conversion_buffers =
      0;  ///< The growth of the buffer that an asynchronous instruction reads, if it is converted.
  bool is_pipelined = true;
  bool transposes_in_registers = false;  ///< wgmma cannot transpose 8-bit elements, so their loads are not pipelined.
  bool is_irregular = false;             ///< Misaligned, or not k-major.
};

/// In the model's orientation, which is column-major.
struct gemm_context_t {
  kernel_class_t kernel_class;
  family_traits_t traits;
  operand_t a;
  operand_t b;
  int d_bits = 0;
  std::size_t cus = 0;
  std::size_t rescale_block = 0;  ///< Elements of k between rescalings of the accumulators; 0 for none.
  matrix_path_t path;

  backend_t backend = backend_t::cdna;
  int compute_bits = 0;  ///< Of an element as the instruction reads it.
  /// Whether each k step's product is scaled and added to a second accumulator. Mixed types scale an operand instead.
  bool rescales_accumulators = false;
  bool has_second_accumulator = false;  ///< For rescaling; mma.sync on 8-bit types takes as many registers.
  bool has_accumulation_registers = false;
  float tensor_memory_bytes = 0;
  float registers_per_byte = 0;             ///< Of one lane, for a byte that a wave holds.
  float max_accumulators = 0;               ///< Of one lane, in a kernel whose wave count is derived.
  std::array<load_path_t, 2> a_paths = {};  ///< Misaligned, then aligned.
  std::array<load_path_t, 2> b_paths = {};

  bool is_triton = false;
  bool triton_lacks_type = false;
  triton_traits_t triton = {};
  float min_tile_k = 0;
  float max_default_step_bits = 0;  ///< Of one k step, if Triton's default stages are to fit LDS.
};

/// Unless the problem names the instruction's type, tl.dot multiplies FP32 as XF32 where the GPU has that.
constexpr data_type_t get_gemm_compute_type(const problem_t& problem, const isa_t& isa, const family_traits_t& traits) {
  using enum data_type_t;
  const data_type_t type = get_compute_type(problem.a_dtype, problem.b_dtype, problem.d_dtype, problem.mi_dtype);
  const bool prefers_xf32 = traits.pipeline == pipeline_t::triton && type == Float && problem.mi_dtype != Float;
  return prefers_xf32 && isa.instructions.contains(XFloat32) ? XFloat32 : type;
}

/// Elements of k between rescalings in software; 0 if there are no scales, or the instruction applies them.
constexpr std::size_t get_rescale_block(const gemm_context_t& context) {
  constexpr std::size_t max_mx_block = 32;
  const std::size_t block =
      context.a.scale_block > context.b.scale_block ? context.a.scale_block : context.b.scale_block;
  if (context.path.scale_block != 0 && block >= context.path.scale_block && block <= max_mx_block) return 0;
  return block == 0 ? context.traits.default_scale_block : block;
}

constexpr void set_triton_limits(gemm_context_t& context, const problem_t& problem, const hardware_t& gpu) {
  const triton_traits_t triton = get_triton_traits(context.backend);
  const auto lacks_type = [&](data_type_t type) {
    return is_fnuz(type) || (type == data_type_t::Float8 && !gpu.isa.instructions.contains(type));
  };
  const int operand_bits = context.a.bits > context.b.bits ? context.a.bits : context.b.bits;
  const bool is_asynchronous = context.path.instructions[0].is_asynchronous;
  context.is_triton = true;
  context.triton_lacks_type =
      gpu.isa.vendor == vendor_t::nvidia && (lacks_type(problem.a_dtype) || lacks_type(problem.b_dtype));
  context.triton = triton;
  context.min_tile_k = static_cast<float>(triton.min_k_bits) / static_cast<float>(operand_bits > 8 ? operand_bits : 8);
  context.max_default_step_bits =
      8 * to_float(gpu.lds_capacity) / (1 + triton.transposed_padding) /
      count_triton_buffers(triton, static_cast<float>(triton.default_stages), is_asynchronous ? 1.F : 0.F);
}

constexpr void set_load_path(load_path_t& path, const gemm_context_t& context, const operand_t& operand,
                             bool is_aligned) {
  path.is_irregular = !is_aligned || !operand.is_k_major;
  if (!is_aligned) {
    path.load_bytes = max(static_cast<float>(operand.bits) / 8, 1.F);
    path.narrow_loads_per_register = 4 / path.load_bytes;
  }
  if (!context.is_triton) return;
  const triton_traits_t& triton = context.triton;
  path.is_pipelined = path.load_bytes >= 4 || triton.pipelines_narrow_loads;
  if (is_aligned && operand.bits <= 16) {
    path.padding = operand.is_k_major ? triton.k_major_padding : triton.transposed_padding;
  }
  if (context.backend == backend_t::async_mma) {
    path.conversion_buffers = static_cast<float>(context.compute_bits) / static_cast<float>(operand.bits) - 1;
    path.transposes_in_registers = context.tensor_memory_bytes == 0 && operand.bits == 8 && !operand.is_k_major;
  }
}

[[gnu::noinline]] constexpr gemm_context_t make_gemm_context(const problem_t& given, const hardware_t& gpu,
                                                             kernel_class_t kernel_class) {
  const problem_t problem = resolve_defaults(given);
  const isa_t& isa = gpu.isa;
  const data_type_t a_type = problem.a_dtype;
  const data_type_t b_type = problem.b_dtype;
  const operand_t a{datatype_to_bits(a_type), problem.a_mx_block_size, problem.a_transpose == transpose_t::T};
  const operand_t b{datatype_to_bits(b_type), problem.b_mx_block_size, problem.b_transpose != transpose_t::T};
  const bool swaps = kernel_class.is_row_major;
  const family_traits_t& traits = get_family_traits(kernel_class.family);

  gemm_context_t context{
      .kernel_class = kernel_class,
      .traits = traits,
      .a = swaps ? b : a,
      .b = swaps ? a : b,
      .d_bits = datatype_to_bits(problem.d_dtype),
      .cus = get_cu_count(gpu, problem.num_cus),
      .path = make_matrix_path(gpu, swaps ? b_type : a_type, swaps ? a_type : b_type,
                               get_gemm_compute_type(problem, isa, traits)),
      .backend = get_backend(isa),
      .has_accumulation_registers = isa.vendor == vendor_t::amd && isa.wave_size == 64,
      .tensor_memory_bytes = static_cast<float>(isa.tensor_memory_bytes),
      .registers_per_byte = 0.25F / max(static_cast<float>(isa.wave_size), 1.F),
  };
  context.rescale_block = get_rescale_block(context);
  context.rescales_accumulators = context.rescale_block != 0 && a.bits == b.bits;
  // A scaled instruction reads narrow elements as they are.
  const bool converts = context.path.a_conversions + context.path.b_conversions > 0;
  context.compute_bits = converts ? datatype_to_bits(context.path.type) : (a.bits < b.bits ? a.bits : b.bits);
  // Half of a lane's registers. A compiler that spills does so once the accumulators pass 128 registers in all.
  context.max_accumulators = (static_cast<float>(isa.max_registers_per_wave) + 1) / 2;
  if (traits.spills_registers) context.max_accumulators = context.rescales_accumulators ? 64 : 128;
  if (traits.pipeline == pipeline_t::triton) set_triton_limits(context, problem, gpu);
  context.has_second_accumulator =
      context.rescales_accumulators || (context.backend == backend_t::mma_sync && context.compute_bits == 8);
  // Only a family that specializes on alignment has misaligned variants.
  for (std::size_t index = traits.specializes_alignment ? 0 : 1; index < 2; ++index) {
    set_load_path(context.a_paths[index], context, context.a, index == 1);
    set_load_path(context.b_paths[index], context, context.b, index == 1);
  }
  return context;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
