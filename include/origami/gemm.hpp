// Single steps of the GEMM model, under the names of AMD's Origami.
#pragma once

#include <concepts>

#include "origami/compat/argsort.hpp"
#include "origami/compat/gemm_steps.hpp"
#include "origami/math.hpp"
#include "origami/model.hpp"
#include "origami/streamk.hpp"

namespace origami::inline ORIGAMI_ABI {

/// The namespace of these names in newer versions of AMD's Origami.
namespace gemm {

// NOLINTBEGIN(misc-unused-using-decls)
using origami::arithmetic_intensity;
using origami::calculate_output_utilization;
using origami::calculate_work_utilization;
using origami::check_lds_capacity;
using origami::compute_cu_occupancy;
using origami::compute_cvt_overhead;
using origami::compute_l2_hit_rate_global;
using origami::compute_launch_parameters;
using origami::compute_mem_bw_from_occupancy;
using origami::compute_memory_latency;
using origami::compute_tile_latency;
using origami::compute_total_latency;
using origami::emulated_tf32_arithmetic_intensity;
using origami::estimate_l2_hit;
using origami::estimate_mall_hit;
using origami::round_elements_to_128B;
// NOLINTEND(misc-unused-using-decls)

/// The flags say whether a non-temporal variant of the kernel exists, which does not change its latency.
template <std::same_as<bool> Flag>
constexpr double compute_total_latency(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                       Flag /*non_temporal_a_available*/, bool /*non_temporal_b_available*/ = true) {
  return origami::compute_total_latency<detail::deferred_t<problem_t, Flag>>(problem, gpu, config);
}

}  // namespace gemm
}  // namespace origami::inline ORIGAMI_ABI
