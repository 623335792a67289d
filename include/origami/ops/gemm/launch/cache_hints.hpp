// Marks the tiles for which a list has a kernel with non-temporal loads.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "origami/ops/gemm/parameters.hpp"

namespace origami::inline ORIGAMI_ABI {

/// Sets each config's non_temporal_a_available and non_temporal_b_available to whether a config with the same tile has
/// the hint 4 on that operand.
template <class Extent = std::size_t>
constexpr void memoize_non_temporal_availability(std::span<config_t> configs) {
  const auto get_tile = [](const config_t& config) { return std::array{config.mt.m, config.mt.n, config.mt.k}; };
  const auto mark_operand = [&](int config_t::* hint, bool config_t::* is_available) {
    std::vector<std::array<Extent, 3>> tiles;
    for (const config_t& config : configs) {
      if (config.*hint == detail::first_non_temporal_hint) tiles.push_back(get_tile(config));
    }
    std::sort(tiles.begin(), tiles.end());
    for (config_t& config : configs)
      config.*is_available = std::binary_search(tiles.begin(), tiles.end(), get_tile(config));
  };
  mark_operand(&config_t::cache_hints_a, &config_t::non_temporal_a_available);
  mark_operand(&config_t::cache_hints_b, &config_t::non_temporal_b_available);
}

}  // namespace origami::inline ORIGAMI_ABI
