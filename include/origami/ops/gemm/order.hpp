// The order of configs with equal predicted times.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "origami/numeric/scalar.hpp"
#include "origami/ops/gemm/config.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class... Fields>
constexpr std::array<std::int64_t, sizeof...(Fields)> make_sort_key(Fields... fields) {
  return {static_cast<std::int64_t>(fields)...};
}

/// The tile, then what callers vary most. The complement of a field puts its larger values first.
constexpr auto get_leading_key(const config_t& config) {
  return make_sort_key(~config.mt.m, ~config.mt.n, ~config.mt.k, ~config.cache_hints_a, ~config.cache_hints_b,
                       config.split_k, config.waves, config.stages, config.occupancy, config.workgroup_mapping,
                       config.index);
}

constexpr auto get_trailing_key(const config_t& config) {
  return make_sort_key(config.mi.m, config.mi.n, config.mi.k, config.hand_optimized_main_loop, config.subtile,
                       config.cache_hints_d, config.non_temporal_a_available, config.non_temporal_b_available,
                       config.workspace_size, config.workspace_size_per_elem_c, config.stream_k,
                       config.reduction_strategy, config.prediction_mode, config.target, config.grid_selection,
                       config.grvw_a, config.grvw_b, config.gwvw_d, config.vector_width_a, config.vector_width_b,
                       config.cluster_dim.m, config.cluster_dim.n, config.cluster_dim.k, config.registers,
                       config.lds_bytes, config.family, config.waves_m, config.waves_n, config.waves_per_eu,
                       config.kpack, config.backend.is_tensile);
}

/// Unrolled, so that no field is read after the first that differs.
template <std::size_t Size>
ORIGAMI_INLINE int compare_keys(const std::array<std::int64_t, Size>& lhs, const std::array<std::int64_t, Size>& rhs) {
  return [left = lhs.data(), right = rhs.data()]<std::size_t... Index>(std::index_sequence<Index...>) {
    int order = 0;
    (void)((left[Index] != right[Index] && (order = left[Index] < right[Index] ? -1 : 1) != 0) || ...);
    return order;
  }(std::make_index_sequence<Size>());
}

[[gnu::noinline]] constexpr int compare_trailing_fields(const config_t& lhs, const config_t& rhs) {
  int order = compare_keys(get_trailing_key(lhs), get_trailing_key(rhs));
  tensile_fields.for_each([&](const auto& field) {
    const auto& lhs_value = field.get(lhs.backend.tensile);
    const auto& rhs_value = field.get(rhs.backend.tensile);
    if (order == 0 && lhs_value != rhs_value) order = lhs_value < rhs_value ? -1 : 1;
  });
  return order;
}

[[gnu::flatten]] constexpr int compare_gemm_configs(const config_t& lhs, const config_t& rhs) {
  const int order = compare_keys(get_leading_key(lhs), get_leading_key(rhs));
  return order != 0 ? order : compare_trailing_fields(lhs, rhs);
}

}  // namespace origami::inline ORIGAMI_ABI::detail
