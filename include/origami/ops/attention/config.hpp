// The parameters of one attention kernel and of its launch.
#pragma once

#include <cstddef>
#include <typeindex>  // the lightest header that declares std::hash

#include "origami/math.hpp"
#include "origami/model/family.hpp"

namespace origami::inline ORIGAMI_ABI {

/// Only block_m and block_n are required. A config can be a template argument.
/// Callers initialise fields by name, so their order is fixed and new ones go at the end.
struct attention_config_t {
  int block_m = 0;       ///< Query rows of a tile.
  int block_n = 0;       ///< Keys of a tile.
  int waves = 0;         ///< Waves (warps) in a workgroup; 0 for the family's default.
  int stages = 0;        ///< The depth of the load pipeline; 0 for the family's default.
  int kv_splits = 1;     ///< Workgroups that share the keys of one row. Above 1, a second kernel reduces them.
  int packed_heads = 1;  ///< Query heads of one KV head that share the rows of a tile.
  family_t family = family_t::triton;
  int waves_per_eu = 0;   ///< Triton's option on AMD GPUs, which limits registers; 0 if unset.
  int registers = 0;      ///< Vector registers of one lane; 0 if unknown.
  int lds_bytes = 0;      ///< LDS of one workgroup; 0 if unknown.
  std::size_t index = 0;  ///< The caller's tag, returned unchanged.

  /// Ignores `index`.
  constexpr bool operator==(const attention_config_t& other) const {
    return block_m == other.block_m && block_n == other.block_n && waves == other.waves && stages == other.stages &&
           kv_splits == other.kv_splits && packed_heads == other.packed_heads && family == other.family &&
           waves_per_eu == other.waves_per_eu && registers == other.registers && lds_bytes == other.lds_bytes;
  }

  [[nodiscard]] constexpr std::size_t hash() const {
    return math::hash_combine(block_m, block_n, waves, stages, kv_splits, packed_heads);
  }
};

}  // namespace origami::inline ORIGAMI_ABI

template <>
struct std::hash<origami::attention_config_t> {
  std::size_t operator()(const origami::attention_config_t& config) const { return config.hash(); }
};
