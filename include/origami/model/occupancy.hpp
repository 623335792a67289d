// What a workgroup allocates of a CU, and so how many are resident on one.
#pragma once

#include "origami/model/rates.hpp"
#include "origami/model/rejection.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class Number>
struct resources_t {
  Number waves = 1.F;
  Number waves_m = 0.F;  ///< Along m of the tile, in the model's orientation; 0 if the operation has no such layout.
  Number waves_n = 0.F;
  Number registers = 0.F;  ///< Of one lane: given, or estimated.
  Number spilled_registers = 0.F;
  Number lds_bytes = 0.F;      ///< Given, or estimated.
  Number min_lds_bytes = 0.F;  ///< The LDS that the kernel cannot run without.
  Number occupancy = 1.F;      ///< Workgroups resident on a CU; at least 1.
  Number rejection = 0.F;      ///< A rejection_t; 0 if the kernel can run.
};

/// The registers that one lane may use in a workgroup of `waves`.
template <class Number>
ORIGAMI_INLINE Number compute_register_limit(const device_rates_t<Number>& rates, const Number& waves) {
  return min(rates.max_registers, rates.registers_per_simd / ceil(waves / rates.workgroup_simds));
}

/// The workgroups that fit on a CU, from 1 to `limit`.
template <class Number>
ORIGAMI_INLINE Number compute_occupancy(const device_rates_t<Number>& rates, const Number& waves,
                                        const Number& registers, const Number& lds_bytes, const Number& limit) {
  const Number allocated = ceil(max(registers, 1.F) / rates.register_granule) * rates.register_granule;
  const Number wave_slots = min(floor(rates.registers_per_simd / allocated), rates.max_waves_per_simd);
  const Number lds_limit =
      (rates.lds_capacity + rates.lds_reserved_bytes) / max(lds_bytes + rates.lds_reserved_bytes, 1.F);
  return max(floor(min(min(wave_slots * rates.simds / waves, lds_limit), limit)), 1.F);
}

/// The rejection_t of a workgroup that needs more waves, LDS or registers than the GPU allows; else 0.
template <class Number>
ORIGAMI_INLINE Number check_resources(const device_rates_t<Number>& rates, const Number& waves,
                                      const Number& min_registers, const Number& min_lds_bytes) {
  Number rejection =
      reject_if_less(compute_register_limit(rates, waves), min_registers, rejection_t::registers, Number(0.F));
  rejection = reject_if_less(rates.lds_capacity, min_lds_bytes, rejection_t::lds, rejection);
  return reject_if_less(rates.max_waves, waves, rejection_t::waves, rejection);
}

}  // namespace origami::inline ORIGAMI_ABI::detail
