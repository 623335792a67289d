// The latency of the kernel that copies a tensor into another layout.
#pragma once

#include <algorithm>
#include <cstddef>

#include "origami/model/limits.hpp"
#include "origami/model/profile.hpp"
#include "origami/ops/contraction/modes.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

/// The bytes of the cache lines that hold a tensor: padding shorter than a line is transferred too.
constexpr double count_accessed_bytes(const tensor_t& tensor, std::size_t line_bytes) {
  const auto to_double = [](std::size_t count) { return static_cast<double>(count); };
  const double element_bytes = data_type_to_bytes(tensor.dtype);
  double bytes = element_bytes;
  for (const tensor_mode_t& mode : sort_by_stride(tensor.modes)) {
    const double step_bytes = to_double(mode.stride) * element_bytes;
    // Overlapping strides, as in a broadcast or a sliding window, add only the new bytes.
    bytes = step_bytes < bytes ? bytes + step_bytes * to_double(mode.extent - 1)
                               : std::min(step_bytes, std::max(bytes, to_double(line_bytes))) * to_double(mode.extent);
  }
  return bytes;
}

}  // namespace detail

/// Cycles for a copy that is tiled through LDS, so that it runs at the speed of DRAM in any order of the modes.
/// The constants are those of `family`'s GEMM kernels.
constexpr double permutation_latency(const tensor_t& from, const tensor_t& to, const hardware_t& gpu,
                                     family_t family = family_t::generic, profile_t profile = {}) {
  detail::check_hardware(gpu);
  detail::check_tensor(from, "from");
  detail::check_tensor(to, "to");
  if (to.modes.elements() == 0) return 0;
  const constants_t constants = constants_for(gpu.isa.generation, family, profile);
  const auto line_bytes = static_cast<std::size_t>(gpu.isa.cache_line_bytes);
  const double bytes = detail::count_accessed_bytes(from, line_bytes) +
                       detail::count_accessed_bytes(to, line_bytes) * constants.dram_write_cost;
  return (constants.launch_ns + bytes / (gpu.dram_gb_per_s * constants.dram_efficiency)) * gpu.compute_clock_ghz;
}

}  // namespace origami::inline ORIGAMI_ABI
