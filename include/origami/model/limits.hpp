// The inputs that the model accepts. Within these limits its arithmetic neither overflows nor divides by zero.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "origami/error.hpp"
#include "origami/hardware/dim3.hpp"
#include "origami/hardware/hardware_type.hpp"

namespace origami::inline ORIGAMI_ABI {

inline constexpr std::size_t max_problem_extent = std::size_t{1} << 40U;  ///< And batch.
inline constexpr double max_problem_products = 0x1p110;                   ///< m x n x k x batch.
inline constexpr std::size_t max_tile_extent = std::size_t{1} << 20U;
inline constexpr std::size_t max_candidates = std::size_t{1} << 24U;

/// The CUs that a budget leaves of `physical`; a budget of 0 or less, or of more, means all.
constexpr std::size_t resolve_num_cus(std::int64_t requested, std::size_t physical) {
  const auto budget = static_cast<std::size_t>(requested);
  return requested > 0 && budget < physical ? budget : physical;
}

namespace detail {

template <class Value>
constexpr void check_range(const char* field, Value value, std::type_identity_t<Value> lowest,
                           std::type_identity_t<Value> highest) {
  if (!(value >= lowest && value <= highest)) throw_error(field, " is ", value, ", outside ", lowest, " to ", highest);
}

constexpr void check_sizes(const dim3_t& size, std::size_t batch) {
  // No product of four such sizes passes the limit.
  if ((size.m | size.n | size.k | batch) >> 27U == 0) return;
  check_range("problem.size.m", size.m, 0, max_problem_extent);
  check_range("problem.size.n", size.n, 0, max_problem_extent);
  check_range("problem.size.k", size.k, 0, max_problem_extent);
  check_range("problem.batch", batch, 0, max_problem_extent);
  double products = 1;
  for (const std::size_t extent : {size.m, size.n, size.k, batch})
    products *= extent > 0 ? static_cast<double>(extent) : 1;
  if (products > max_problem_products) {
    throw_error("problem.size ", size.m, "x", size.n, "x", size.k, " times problem.batch ", batch, " is over 2^110");
  }
}

constexpr void check_tile(const dim3_t& tile) {
  if (((tile.m - 1) | (tile.n - 1) | (tile.k - 1)) >= max_tile_extent) {
    throw_error("config.mt is ", tile.m, "x", tile.n, "x", tile.k, ", but each dimension must be 1 to ",
                max_tile_extent);
  }
}

constexpr std::size_t get_cu_count(const hardware_t& gpu, std::size_t budget) {
  return resolve_num_cus(static_cast<std::int64_t>(budget), gpu.N_CU);
}

constexpr void check_hardware(const hardware_t& gpu) {
  constexpr int limit = 1 << 20;
  check_range("hardware.N_CU", gpu.N_CU, 1, limit);
  check_range("hardware.NUM_XCD", gpu.NUM_XCD, 1, limit);
  check_range("hardware.parallel_mi_cu", gpu.parallel_mi_cu, 1, limit);
  check_range("hardware.compute_clock_ghz", gpu.compute_clock_ghz, 0.001, 1e3);
  check_range("hardware.dram_gb_per_s", gpu.dram_gb_per_s, 0.1, 1e15);
  check_range("hardware.l2_bytes_per_cycle_per_xcd", gpu.l2_bytes_per_cycle_per_xcd, 1, max_problem_extent);
  if (gpu.sustained_tflops != 0) check_range("hardware.sustained_tflops", gpu.sustained_tflops, 0.001, 1e15);
  const isa_t& isa = gpu.isa;
  check_range("hardware.isa.wave_size", isa.wave_size, 1, limit);
  check_range("hardware.isa.simds_per_cu", isa.simds_per_cu, 1, limit);
  check_range("hardware.isa.cus_per_wgp", isa.cus_per_wgp, 1, limit);
  check_range("hardware.isa.max_waves_per_simd", isa.max_waves_per_simd, 1, limit);
  check_range("hardware.isa.max_workgroups_per_cu", isa.max_workgroups_per_cu, 1, limit);
  check_range("hardware.isa.max_waves_per_workgroup", isa.max_waves_per_workgroup, 1, limit);
  check_range("hardware.isa.max_registers_per_wave", isa.max_registers_per_wave, 1, limit);
  check_range("hardware.isa.register_granule", isa.register_granule, 1, limit);
  check_range("hardware.isa.lds_reserved_bytes", isa.lds_reserved_bytes, 0, limit);
  check_range("hardware.isa.lds_bytes_per_cycle", isa.lds_bytes_per_cycle, 1, limit);
  check_range("hardware.isa.l1_bytes_per_cycle", isa.l1_bytes_per_cycle, 1, limit);
  check_range("hardware.isa.cache_line_bytes", isa.cache_line_bytes, 1, limit);
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
