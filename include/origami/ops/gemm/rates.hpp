// The device's rates, extended by what a GEMM's data types cost for each element.
#pragma once

#include "origami/model/rates.hpp"
#include "origami/ops/gemm/context.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Of one element.
template <class Number>
struct operand_rates_t {
  Number lds_bytes;
  Number memory_bytes;  ///< With its share of a scale.
  Number lds_read_ns;
  Number lds_write_ns;
  Number convert_ns;
  bool is_k_major;
};

template <class Number>
ORIGAMI_INLINE operand_rates_t<Number> compute_operand_rates(const device_rates_t<Number>& rates,
                                                             const operand_t& operand, int conversions,
                                                             const Number& lds_share) {
  const basic_constants_t<Number>& constants = rates.constants;
  const Number bytes = to_number<Number>(operand.bits) / 8.F;
  const Number read_ns = bytes * rates.lds_ns * lds_share;
  return {
      .lds_bytes = bytes,
      .memory_bytes = operand.scale_block == 0 ? bytes : bytes + 1.F / to_number<Number>(operand.scale_block),
      .lds_read_ns = operand.is_k_major ? read_ns : read_ns * (1.F + constants.lds_transpose_cost),
      .lds_write_ns = read_ns * constants.lds_write_cost,
      .convert_ns = to_number<Number>(conversions) * constants.convert_cycles * rates.vector_ns,
      .is_k_major = operand.is_k_major,
  };
}

template <class Number>
struct gemm_rates_t : device_rates_t<Number> {
  operand_rates_t<Number> a;
  operand_rates_t<Number> b;
  Number d_bytes;  ///< Of one element, like accumulator_bytes.
  Number accumulator_bytes;
  Number split_store_bytes;  ///< Of one element of a part that a second kernel reduces: at least d_bytes.
  Number rescale_ns;         ///< Of a CU, for one product.

  template <class Source>
  ORIGAMI_INLINE gemm_rates_t(const gemm_context_t& context, const hardware_t& gpu,
                              const basic_constants_t<Source>& fitted)
      : device_rates_t<Number>(gpu, fitted, context.cus),
        a(compute_operand_rates<Number>(*this, context.a, context.path.a_conversions,
                                        context.traits.a_may_bypass_lds ? this->constants.a_lds_share : Number(1.F))),
        b(compute_operand_rates<Number>(*this, context.b, context.path.b_conversions, 1.F)),
        d_bytes(to_number<Number>(context.d_bits) / 8.F),
        accumulator_bytes(to_number<Number>(context.path.accumulator_bytes)),
        split_store_bytes(max(accumulator_bytes, d_bytes)),
        rescale_ns(context.rescale_block == 0
                       ? Number(0.F)
                       : this->constants.rescale_cycles * this->vector_ns / to_number<Number>(context.rescale_block)) {}
};

}  // namespace origami::inline ORIGAMI_ABI::detail
