// The error for a kernel that cannot run.
#pragma once

#include "origami/error.hpp"
#include "origami/hardware/hardware_type.hpp"
#include "origami/model/estimate.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Does nothing if the kernel can run. Each reason has its own line, which the compiler quotes when a constant
/// expression fails.
constexpr void throw_if_rejected(const estimate_t& estimate, const dim3_t& tile, const hardware_t& gpu) {
  const auto [m, n, k] = tile;
  switch (estimate.rejection) {
    case rejection_t::none: return;
    case rejection_t::lds:
      throw_error("no config can run: over LDS, tile ", m, "x", n, "x", k, " has lds_bytes ", estimate.least_lds_bytes,
                  ", which exceeds lds_capacity ", gpu.lds_capacity);
    case rejection_t::registers:
      throw_error("no config can run: over registers, tile ", m, "x", n, "x", k, " with ", estimate.waves,
                  " waves exceeds the register file, or max_registers_per_wave ", gpu.isa.max_registers_per_wave);
    case rejection_t::waves:
      throw_error("no config can run: too many waves, config.waves is ", estimate.waves,
                  ", which exceeds max_waves_per_workgroup ", gpu.isa.max_waves_per_workgroup);
    case rejection_t::data_type:
      throw_error("no config can run: unsupported type, the kernel cannot multiply the operands as ",
                  name_of(estimate.instruction_dtype), " on ", gpu.isa.target.view());
    case rejection_t::power_of_two:
      throw_error("no config can run: Triton needs powers of two, but the tile is ", m, "x", n, "x", k, " with ",
                  estimate.waves, " waves");
    case rejection_t::tile_k:
      throw_error("no config can run: tile k is too small, ", k, " is below Triton's minimum of ",
                  estimate.tile_k_limit, " for this type");
    case rejection_t::scale_block:
      throw_error("no config can run: wrong product, tile k ", k, " does not divide the scale block ",
                  estimate.tile_k_limit);
    default: throw_error("no config can run: tile ", m, "x", n, "x", k, ": ", name_of(estimate.rejection));
  }
}

}  // namespace origami::inline ORIGAMI_ABI::detail
