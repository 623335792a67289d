// The launch arguments of a kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "origami/model/estimate.hpp"

namespace origami::inline ORIGAMI_ABI {

/// hipBLASLt casts a user's integer to this type, so the numbers are fixed.
enum class grid_selection_t : std::uint32_t {
  number_of_cus,
  min_resources,
  energy_aware,
  reduction_cost_aware,
  data_parallel,
  analytical,
  k_split_aware,
  count,
  none = 0xFFFFFFFF
};

enum class hybrid_mode_t : std::uint32_t { static_, dynamic, count, none = 0xFFFFFFFF };

constexpr reduction_t int_to_reduction_t(int number) {
  const auto reduction = static_cast<reduction_t>(number);
  return reduction < reduction_t::count ? reduction : reduction_t::none;
}

inline std::string hybrid_mode_to_string(hybrid_mode_t mode) {
  if (mode == hybrid_mode_t::static_) return "static";
  return mode == hybrid_mode_t::dynamic ? "dynamic" : "none";
}

struct workgroup_mapping_t {
  std::size_t wgmxccsplitk = 0;
  std::size_t wgmxccchunk = 0;
  std::size_t wgmxcc = 8;
  std::int32_t wgm = 1;

  constexpr bool operator==(const workgroup_mapping_t&) const = default;
};

struct staggerU_t {
  std::size_t staggerUMapping = 0;
  std::size_t staggerU = 0;
  std::size_t staggerUStrideShift = 0;

  constexpr bool operator==(const staggerU_t&) const = default;
};

}  // namespace origami::inline ORIGAMI_ABI
