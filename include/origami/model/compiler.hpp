// What Triton 3.9 does on each target, whatever the operation.
#pragma once

#include <cstddef>
#include <cstdint>

#include "origami/hardware/description.hpp"
#include "origami/model/occupancy.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Targets for which the compiler generates the same kind of main loop.
enum class backend_t : std::uint8_t {
  cdna,           ///< MFMA, with loads staged in registers.
  direct_to_lds,  ///< gfx950 and gfx1250: asynchronous loads into LDS.
  rdna3,          ///< WMMA whose operands are replicated in both halves of a wave.
  rdna4,
  mma_sync,   ///< NVIDIA targets whose matrix instructions read registers.
  async_mma,  ///< NVIDIA targets whose matrix instructions read LDS: wgmma and tcgen05.
  count
};

inline constexpr std::size_t backend_count = static_cast<std::size_t>(backend_t::count);

constexpr backend_t get_backend(const isa_t& isa) {
  if (isa.vendor == vendor_t::nvidia) {
    for (const matrix_instruction_t& instruction : isa.instructions) {
      if (instruction.is_asynchronous) return backend_t::async_mma;
    }
    return backend_t::mma_sync;
  }
  if (isa.direct_to_lds_bytes >= 16) return backend_t::direct_to_lds;
  if (isa.wave_size == 64) return backend_t::cdna;
  return isa.generation == label_t("rdna3") ? backend_t::rdna3 : backend_t::rdna4;
}

constexpr bool is_nvidia(backend_t backend) {
  return backend == backend_t::mma_sync || backend == backend_t::async_mma;
}

struct triton_traits_t {
  int default_stages = 2;
  int max_useful_stages = 3;  ///< The deepest pipeline that `candidates` generates by default.
  int unbuffered_stages = 1;  ///< Stages that a synchronous matrix instruction holds in registers rather than LDS.
  /// The padding of a pipelined buffer of 8- or 16-bit elements, as a share of its size. An upper bound.
  float k_major_padding = 0;
  float transposed_padding = 0;
  bool pipelines_narrow_loads = true;  ///< Whether loads of under 4 bytes are pipelined.
  bool reuses_buffers = true;          ///< Whether unpipelined operands pass through one buffer in turn.
  bool has_amd_options = true;         ///< matrix_instr_nonkdim, waves_per_eu and kpack.
  int min_k_bits = 0;                  ///< tl.dot requires tile k times the element's bits to reach this.
};

inline constexpr triton_traits_t nvidia_triton_traits{.default_stages = 3,
                                                      .max_useful_stages = 6,
                                                      .pipelines_narrow_loads = false,
                                                      .reuses_buffers = false,
                                                      .has_amd_options = false,
                                                      .min_k_bits = 256};

constexpr triton_traits_t get_triton_traits(backend_t backend) {
  switch (backend) {
    case backend_t::cdna: return {.pipelines_narrow_loads = false};
    case backend_t::direct_to_lds:
      return {.unbuffered_stages = 0, .k_major_padding = 1.F / 32, .transposed_padding = 1.F / 16};
    case backend_t::mma_sync:
    case backend_t::async_mma: return nvidia_triton_traits;
    default: return {};
  }
}

/// The most elements that a Triton tensor may have.
inline constexpr float max_triton_tensor_elements = 0x1p20F;

/// The MFMA extent that Triton chooses if matrix_instr_nonkdim is unset and the tile is large enough.
inline constexpr float default_mfma_extent = 32;

/// The LDS buffers of an operand that Triton loads in a pipeline of `stages`. An asynchronous matrix instruction still
/// reads the buffer that a synchronous one has copied to registers.
template <class Number>
ORIGAMI_INLINE Number count_triton_buffers(const triton_traits_t& triton, const Number& stages,
                                           const Number& is_asynchronous) {
  return max(stages + is_asynchronous - static_cast<float>(triton.unbuffered_stages), 1.F);
}

/// rejection_t::power_of_two unless `product`, of tile dimensions and a wave count, is one; else `otherwise`.
template <class Number>
ORIGAMI_INLINE Number check_power_of_two(const Number& product, const Number& otherwise) {
  return reject_if_less(floor_to_power_of_two(product), product, rejection_t::power_of_two, otherwise);
}

/// The most registers of one lane with which `wave_slots` waves fit on a SIMD.
template <class Number>
ORIGAMI_INLINE Number compute_register_share(const device_rates_t<Number>& rates, const Number& wave_slots) {
  return floor(rates.registers_per_simd / (wave_slots * rates.register_granule)) * rates.register_granule;
}

template <class Number>
struct allocation_limits_t {
  Number registers;   ///< Of one lane.
  Number workgroups;  ///< Of one CU.
};

/// Narrows `limits` by Triton's waves_per_eu. LLVM limits the registers so that this many waves fit on a SIMD, and pads
/// the allocation so that no more do. It ignores a value that one workgroup exceeds, or that the SIMD cannot hold.
template <class Number>
ORIGAMI_INLINE void apply_waves_per_eu(allocation_limits_t<Number>& limits, const device_rates_t<Number>& rates,
                                       const Number& waves, const Number& waves_per_eu) {
  if (!any_positive(waves_per_eu)) return;
  const Number wave_slots = max(waves_per_eu, 1.F);
  const Number registers = compute_register_share(rates, wave_slots);
  const Number min_wave_slots = floor(rates.registers_per_simd / (rates.max_registers + rates.register_granule));
  const Number workgroups = max(wave_slots, min_wave_slots) * rates.simds / waves;
  const Number slack = min(waves_per_eu * rates.workgroup_simds - waves, rates.max_waves_per_simd - waves_per_eu);
  limits.registers = select_if_less(slack, 0.F, limits.registers, min(limits.registers, registers));
  limits.workgroups = select_if_less(slack, 0.F, limits.workgroups, min(limits.workgroups, workgroups));
}

}  // namespace origami::inline ORIGAMI_ABI::detail
