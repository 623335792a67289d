// How a GEMM kernel moves its operands into LDS: load widths, pipeline depth and buffers.
#pragma once

#include "origami/ops/gemm/wave_layout.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Whether the compiler knows each operand's rows to be multiples of 16 elements. In the model's orientation.
struct alignment_t {
  bool a = true;
  bool b = true;
};

template <class Number>
struct operand_pipeline_t {
  Number bytes;   ///< Of one k step.
  Number stages;  ///< 1 if the loads are not pipelined.
  load_path_t path;
};

template <class Number>
struct lds_usage_t {
  Number bytes;
  Number min_bytes;  ///< What the kernel cannot run without.
};

template <class Number>
ORIGAMI_INLINE operand_pipeline_t<Number> compute_operand_pipeline(const gemm_parameters_t<Number>& parameters,
                                                                   const load_path_t& path, const Number& bytes) {
  Number stages = path.is_pipelined ? parameters.stages : Number(1.F);
  if (path.transposes_in_registers) stages = select_if(parameters.is_asynchronous, Number(1.F), stages);
  return {.bytes = bytes, .stages = stages, .path = path};
}

template <class Number>
ORIGAMI_INLINE Number compute_triton_buffer_bytes(const gemm_context_t& context,
                                                  const gemm_parameters_t<Number>& parameters,
                                                  const operand_pipeline_t<Number>& pipeline) {
  const load_path_t& path = pipeline.path;
  Number buffers = count_triton_buffers(context.triton, pipeline.stages, parameters.is_asynchronous);
  if (path.padding > 0) buffers = select_if_less(1.F, buffers, buffers + buffers * path.padding, buffers);
  if (path.conversion_buffers > 0) buffers = buffers + parameters.is_asynchronous * path.conversion_buffers;
  return buffers * pipeline.bytes;
}

template <class Number>
ORIGAMI_INLINE lds_usage_t<Number> estimate_triton_lds(const gemm_context_t& context, const gemm_rates_t<Number>& rates,
                                                       const gemm_parameters_t<Number>& parameters, const Number& waves,
                                                       const operand_pipeline_t<Number>& a,
                                                       const operand_pipeline_t<Number>& b) {
  const Number stages = max(a.stages, b.stages);
  Number bytes =
      compute_triton_buffer_bytes(context, parameters, a) + compute_triton_buffer_bytes(context, parameters, b);
  if (context.rescales_accumulators) {
    // A vector of FP32 scales with an element for every lane changes its layout through LDS.
    const Number scales = max(parameters.tile_m, parameters.tile_n);
    bytes = select_if_less(scales, waves * rates.wave_size, bytes,
                           select_if_less(1.F, stages, bytes + 4.F * scales, bytes));
  }
  if (context.triton.reuses_buffers) bytes = select_if_less(1.F, stages, bytes, max(a.bytes, b.bytes));
  return {.bytes = bytes, .min_bytes = select_if(parameters.has_exact_stages, bytes, a.bytes + b.bytes)};
}

/// For the families whose kernels exist already: one of unknown stages needs only one buffer.
template <class Number>
ORIGAMI_INLINE lds_usage_t<Number> estimate_library_lds(const gemm_context_t& context,
                                                        const gemm_parameters_t<Number>& parameters,
                                                        const operand_pipeline_t<Number>& a,
                                                        const operand_pipeline_t<Number>& b) {
  const Number b_bytes = b.bytes - b.bytes * parameters.b_bypasses_lds;
  const Number buffer_bytes = a.bytes - a.bytes * parameters.a_bypasses_lds + b_bytes;
  const Number& min_buffer_bytes = context.traits.a_may_bypass_lds ? b_bytes : buffer_bytes;
  if (context.traits.pipeline == pipeline_t::prefetch) return {.bytes = buffer_bytes, .min_bytes = min_buffer_bytes};
  const Number buffers = max(parameters.stages, 1.F);
  const float padding = context.traits.lds_row_padding_bytes;
  return {.bytes =
              buffers * (padding > 0 ? buffer_bytes + (parameters.tile_m + parameters.tile_n) * padding : buffer_bytes),
          .min_bytes = select_if(parameters.has_exact_stages, buffers * min_buffer_bytes, min_buffer_bytes)};
}

/// The config's lds_bytes if it gives them.
template <class Number>
ORIGAMI_INLINE lds_usage_t<Number> compute_lds_usage(const gemm_context_t& context, const gemm_rates_t<Number>& rates,
                                                     const gemm_parameters_t<Number>& parameters, const Number& waves,
                                                     const operand_pipeline_t<Number>& a,
                                                     const operand_pipeline_t<Number>& b) {
  const lds_usage_t<Number> estimate = context.is_triton ? estimate_triton_lds(context, rates, parameters, waves, a, b)
                                                         : estimate_library_lds(context, parameters, a, b);
  const Number& given = parameters.lds_bytes;
  return {.bytes = select_if(given, given, min(estimate.bytes, rates.lds_capacity)),
          .min_bytes = select_if(given, given, estimate.min_bytes)};
}

}  // namespace origami::inline ORIGAMI_ABI::detail
