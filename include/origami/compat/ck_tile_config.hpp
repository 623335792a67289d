// A ck_tile GEMM configuration type as a config_t.
#pragma once

#include <concepts>

#include "origami/ops/gemm/config.hpp"

namespace origami::inline ORIGAMI_ABI {

/// A struct with the static members that ck_tile's GEMM examples define.
template <class GemmConfig>
concept ck_tile_gemm_config = requires {
  { GemmConfig::M_Tile * GemmConfig::N_Tile * GemmConfig::K_Tile } -> std::integral;
  { GemmConfig::M_Warp * GemmConfig::N_Warp * GemmConfig::K_Warp } -> std::integral;
  { GemmConfig::M_Warp_Tile * GemmConfig::N_Warp_Tile * GemmConfig::K_Warp_Tile } -> std::integral;
};

/// Also reads DoubleSmemBuffer if it exists. kBlockPerCu is only a lower bound, so the model derives the occupancy.
template <ck_tile_gemm_config GemmConfig>
constexpr config_t make_ck_tile_config() {
  // A brace initializer rejects a negative member at compile time.
  config_t config{
      .mt = {GemmConfig::M_Tile, GemmConfig::N_Tile, GemmConfig::K_Tile},
      .mi = {GemmConfig::M_Warp_Tile, GemmConfig::N_Warp_Tile, GemmConfig::K_Warp_Tile},
      .stream_k = 0,
      .target = target_t::composable_kernel,
      .waves = GemmConfig::M_Warp * GemmConfig::N_Warp * GemmConfig::K_Warp,
      .family = family_t::cktile,
      .waves_m = GemmConfig::M_Warp,
      .waves_n = GemmConfig::N_Warp,
  };
  if constexpr (requires { GemmConfig::DoubleSmemBuffer; }) config.stages = GemmConfig::DoubleSmemBuffer ? 2 : 0;
  return config;
}

}  // namespace origami::inline ORIGAMI_ABI
