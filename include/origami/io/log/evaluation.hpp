// An evaluation as a row of the debug log.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <type_traits>

#include "origami/io/log/logger.hpp"
#include "origami/ops/gemm/operation.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class Operation>
[[gnu::cold]] inline void log_evaluation(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                         profile_t profile) {
  const estimate_t estimate = compute_estimate<Operation>(problem, gpu, config, profile);
  const auto to_integer = [](std::size_t value) { return static_cast<std::uint64_t>(value); };
  const auto fields = std::to_array<log_field_t>({
      {"gpu", gpu.name.view()},
      {"M", to_integer(problem.size.m)},
      {"N", to_integer(problem.size.n)},
      {"K", to_integer(problem.size.k)},
      {"batch", to_integer(problem.batch)},
      {"a_dtype", name_of(problem.a_dtype)},
      {"b_dtype", name_of(problem.b_dtype)},
      {"family", name_of(get_family(config))},
      {"index", to_integer(config.index)},
      {"MT_M", to_integer(config.mt.m)},
      {"MT_N", to_integer(config.mt.n)},
      {"MT_K", to_integer(config.mt.k)},
      {"MI_M", to_integer(estimate.instruction.m)},
      {"MI_N", to_integer(estimate.instruction.n)},
      {"MI_K", to_integer(estimate.instruction.k)},
      {"waves", to_integer(estimate.waves)},
      {"registers", to_integer(estimate.registers)},
      {"lds_bytes", to_integer(estimate.lds_bytes)},
      {"occupancy", to_integer(estimate.occupancy)},
      {"tiles", estimate.tiles},
      {"grid", estimate.grid},
      {"split", estimate.split},
      {"rounds", estimate.rounds},
      {"steps", estimate.steps},
      {"H_mem_l2_A", estimate.l2_hit_a},
      {"H_mem_l2_B", estimate.l2_hit_b},
      {"dram_read_bytes", estimate.dram_read_bytes},
      {"L_compute", estimate.matrix_cycles},
      {"L_lds", estimate.lds_cycles},
      {"L_serial", estimate.serial_cycles},
      {"L_mem", estimate.memory_cycles()},
      {"L_mem_load", estimate.load_cycles},
      {"L_mem_latency", estimate.load_latency_cycles},
      {"L_mem_l2", estimate.l2_cycles},
      {"L_mem_llc", estimate.llc_cycles},
      {"L_mem_dram", estimate.dram_cycles},
      {"L_power", estimate.power_cycles},
      {"L_launch", estimate.launch_cycles},
      {"L_loop", estimate.loop_cycles},
      {"L_prologue_epilogue", estimate.prologue_epilogue_cycles},
      {"L_reduction", estimate.reduction_cycles},
      {"bottleneck", estimate.bottleneck()},
      {"rejection", name_of(estimate.rejection)},
      {"total_latency", estimate.latency},
  });
  log_record(fields);
}

/// Writes a row for each config of a GEMM while the debug log is on. The columns do not describe other operations.
template <class Operation>
constexpr void log_evaluations([[maybe_unused]] const typename Operation::problem_type& problem,
                               [[maybe_unused]] const hardware_t& gpu,
                               [[maybe_unused]] std::span<const typename Operation::config_type> configs,
                               [[maybe_unused]] profile_t profile) {
#if !ORIGAMI_DEVICE_PASS
  if constexpr (std::is_same_v<Operation, gemm_operation_t>) {
    if (std::is_constant_evaluated() || !debug_log_enabled()) return;
    for (const config_t& config : configs) log_evaluation<Operation>(problem, gpu, config, profile);
  }
#endif
}

}  // namespace origami::inline ORIGAMI_ABI::detail
