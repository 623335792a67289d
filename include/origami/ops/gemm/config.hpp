// Facts about one kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <typeindex>  // the lightest header that declares std::hash

#include "origami/error.hpp"
#include "origami/math.hpp"
#include "origami/model/family.hpp"
#include "origami/numeric/gather.hpp"
#include "origami/ops/gemm/launch_types.hpp"
#include "origami/ops/gemm/problem.hpp"
#include "origami/ops/gemm/tensile_params.hpp"

namespace origami::inline ORIGAMI_ABI {

enum class prediction_modes_t : std::uint32_t { estimation, simulation, count, none = 0xFFFFFFFF };

/// Only `mt` is required: the model derives what is left unset. A config can be a template argument.
/// Callers initialise fields by name, so their order is fixed and new ones go at the end.
struct config_t {
  dim3_t mt = {0, 0, 0};  ///< The tile of one workgroup.
  dim3_t mi = {0, 0, 0};  ///< A hint at the matrix instruction; {1, 1, 64} is a dot-product kernel that has none.
  bool hand_optimized_main_loop = false;
  bool subtile = false;
  int occupancy = -1;         ///< The workgroups a CU holds (for Triton, waves_per_eu); 0 or less if unknown.
  int workgroup_mapping = 0;  ///< The wgm built into the kernel; 0 if it is chosen at launch.
  int cache_hints_a = 0;      ///< Tensile's NonTemporal value; 4 and above bypass the caches.
  int cache_hints_b = 0;
  int cache_hints_d = 0;
  bool non_temporal_a_available = false;
  bool non_temporal_b_available = false;
  std::size_t workspace_size = 0;             ///< Bytes available for partial tiles.
  std::size_t workspace_size_per_elem_c = 0;  ///< Bytes that one element of a partial tile takes.
  int stream_k = 5;                           ///< 0 if the kernel cannot run as Stream-K.
  reduction_t reduction_strategy = reduction_t::none;
  prediction_modes_t prediction_mode = prediction_modes_t::estimation;
  target_t target = target_t::tensilelite;
  grid_selection_t grid_selection = grid_selection_t::k_split_aware;
  std::size_t index = 0;  ///< The caller's tag, returned unchanged.
  std::size_t grvw_a = 1;
  std::size_t grvw_b = 1;
  std::size_t gwvw_d = 1;
  int vector_width_a = 1;
  int vector_width_b = 1;
  dim3_t cluster_dim = {1, 1, 1};
  backend_params_t backend = {};

  int waves = 0;                     ///< Waves (warps) in a workgroup; 0 if unknown.
  int stages = 0;                    ///< The depth of the load pipeline; 0 if unknown.
  int registers = 0;                 ///< Vector registers of one lane; 0 if unknown.
  int lds_bytes = 0;                 ///< LDS of one workgroup; 0 if unknown.
  int split_k = 0;                   ///< The split of k that is compiled into the kernel; 0 for none.
  family_t family = family_t::none;  ///< Overrides `target`, and distinguishes more families.
  int waves_m = 0;                   ///< Waves along m of the tile; 0 if unknown.
  int waves_n = 0;
  int waves_per_eu = 0;  ///< Triton's option on AMD GPUs, which limits registers; 0 if unset.
  int kpack = 0;         ///< Triton's option on AMD GPUs, which widens LDS reads; 0 if unset.

  [[nodiscard]] constexpr bool has_tensile_params() const { return backend.is_tensile; }

  /// Gives the config Tensile's settings if it had none.
  constexpr tensile_params_t& tensile() {
    backend.is_tensile = true;
    return backend.tensile;
  }

  [[nodiscard]] constexpr const tensile_params_t& tensile() const {
    if (!backend.is_tensile) detail::throw_error("config.backend holds no tensile_params_t");
    return backend.tensile;
  }

  /// Whether tile, instruction, cluster and occupancy are all given. Selection needs only the tile.
  [[nodiscard]] constexpr bool is_valid() const {
    const auto is_positive = [](const dim3_t& size) { return size.m > 0 && size.n > 0 && size.k > 0; };
    return is_positive(mt) && is_positive(mi) && is_positive(cluster_dim) && occupancy > 0;
  }

  constexpr void validate() const {
    if (!is_valid()) detail::throw_error("config.mt, mi, cluster_dim and occupancy must all be positive");
  }

  /// Whether two configs are the same kernel, regardless of their occupancy, workspace, grid selection and tag.
  constexpr bool operator==(const config_t& other) const {
    return mt == other.mt && mi == other.mi && hand_optimized_main_loop == other.hand_optimized_main_loop &&
           subtile == other.subtile && workgroup_mapping == other.workgroup_mapping &&
           cache_hints_a == other.cache_hints_a && cache_hints_b == other.cache_hints_b &&
           cache_hints_d == other.cache_hints_d && stream_k == other.stream_k &&
           reduction_strategy == other.reduction_strategy && prediction_mode == other.prediction_mode &&
           target == other.target && grvw_a == other.grvw_a && grvw_b == other.grvw_b && gwvw_d == other.gwvw_d &&
           vector_width_a == other.vector_width_a && vector_width_b == other.vector_width_b &&
           cluster_dim == other.cluster_dim && backend == other.backend && waves == other.waves &&
           stages == other.stages && registers == other.registers && lds_bytes == other.lds_bytes &&
           split_k == other.split_k && family == other.family && waves_m == other.waves_m && waves_n == other.waves_n &&
           waves_per_eu == other.waves_per_eu && kpack == other.kpack;
  }

  [[nodiscard]] constexpr std::size_t hash() const {
    return math::hash_combine(mt.m, mt.n, mt.k, mi.m, mi.n, mi.k, workgroup_mapping, cache_hints_a, cache_hints_b,
                              waves, stages, split_k, backend.is_tensile ? backend.tensile.hash() : 0);
  }
};

namespace detail {

/// config_t::workspace_size of each config that can run as Stream-K, and 0 for the others.
template <class Number>
ORIGAMI_INLINE Number read_stream_k_workspace(const row_reader_t<Number, config_t>& read) {
  const Number bytes = select_if_equal(read(&config_t::stream_k), 0.F, 0.F, read(&config_t::workspace_size));
  return select_if_equal(read(&config_t::grid_selection), static_cast<float>(grid_selection_t::data_parallel), 0.F,
                         select_if_less(0.F, read(&config_t::split_k), 0.F, bytes));
}

}  // namespace detail

/// Whether the kernel may be launched on any grid, sharing tiles between workgroups through its workspace.
constexpr bool can_stream_k(const config_t& config) {
  return detail::read_stream_k_workspace(detail::make_reader(config)) > 0;
}

/// `config.family`, or else the family of `config.target`.
constexpr family_t get_family(const config_t& config) {
  if (config.family < family_t::count) return config.family;
  if (config.target == target_t::tensilelite) {
    return can_stream_k(config) ? family_t::tensile_streamk : family_t::tensile;
  }
  if (config.target == target_t::triton) return family_t::triton;
  return config.target == target_t::composable_kernel ? family_t::ck : family_t::generic;
}

using prediction_result_t = basic_prediction_result_t<config_t>;

}  // namespace origami::inline ORIGAMI_ABI

template <>
struct std::hash<origami::config_t> {
  std::size_t operator()(const origami::config_t& config) const { return config.hash(); }
};
