// Types and helpers for the product tables.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "origami/hardware/hardware_type.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

inline constexpr int kib = 1024;
inline constexpr std::size_t mib = std::size_t{1} << 20U;

/// A shipped GPU and the names, besides its own, that identify it.
struct product_t {
  const hardware_t* gpu = nullptr;
  const char* device_name = "";  ///< As the driver reports it.
  const char* aliases = "";      ///< Separated by spaces, without the brand.
  int mig_memory_gb = 0;         ///< The memory that its MIG profiles divide; 0 if it does not support MIG.
};

/// The same instruction set under another target name.
constexpr isa_t rename_target(isa_t isa, label_t target) {
  isa.target = target;
  return isa;
}

/// `isa` with the cycles of each instruction multiplied by `get_factor(type)`. A factor of 0 removes the instruction.
template <class Function>
constexpr isa_t scale_matrix_cycles(isa_t isa, Function get_factor) {
  instruction_list_t scaled;
  for (matrix_instruction_t instruction : isa.instructions) {
    const double cycles = instruction.cycles * get_factor(instruction.type);
    if (cycles == 0) continue;
    instruction.cycles = static_cast<std::uint16_t>(cycles < 1 ? 1 : cycles + 0.5);
    scaled.push_back(instruction);
  }
  isa.instructions = scaled;
  return isa;
}

/// The figures of a single-die product, in the column order of the Radeon and NVIDIA tables.
struct product_row_t {
  std::size_t cus = 0;
  double clock_ghz = 0;
  std::size_t l2_mib = 0;
  std::size_t llc_mib = 0;
  double dram_gb_per_s = 0;
  double power_watts = 0;
  double sustained_tflops = 0;
};

/// Neither vendor publishes the L2 bandwidth of these products. Assumed: on a Radeon, one channel of 128 bytes a cycle
/// for each 256 KiB; on NVIDIA, the sum of the rates at which the SMs can read.
constexpr gpu_description_t describe_product(label_t name, const isa_t& isa, const product_row_t& row) {
  constexpr std::size_t radeon_l2_bytes_per_cycle_per_mib = 512;
  const std::size_t l2_bytes_per_cycle = isa.vendor == vendor_t::nvidia
                                             ? row.cus * static_cast<std::size_t>(isa.l1_bytes_per_cycle)
                                             : row.l2_mib * radeon_l2_bytes_per_cycle_per_mib;
  return {.name = name,
          .isa = isa,
          .cus = row.cus,
          .clock_ghz = row.clock_ghz,
          .l2_bytes_per_xcd = row.l2_mib * mib,
          .l2_bytes_per_cycle_per_xcd = l2_bytes_per_cycle,
          .llc_bytes = row.llc_mib * mib,
          .dram_gb_per_s = row.dram_gb_per_s,
          .power_watts = row.power_watts,
          .sustained_tflops = row.sustained_tflops};
}

}  // namespace origami::inline ORIGAMI_ABI::detail
