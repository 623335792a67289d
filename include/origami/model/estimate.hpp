// A prediction with its reasons.
#pragma once

#include <array>
#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "origami/hardware/data_type.hpp"
#include "origami/hardware/dim3.hpp"
#include "origami/model/rejection.hpp"

namespace origami::inline ORIGAMI_ABI {

/// How partial results are combined.
enum class reduction_t : std::uint32_t { spinlock, tree, parallel, atomic, count, none = 0xFFFFFFFF };

template <class Config>
struct basic_prediction_result_t {
  double latency;  ///< Cycles at compute_clock_ghz for the whole problem; DBL_MAX if the kernel cannot run.
  Config config;
};

struct term_t {
  std::string_view name;
  double cycles = 0;
};

/// Shapes and operands are the caller's, and times are cycles at compute_clock_ghz.
struct estimate_t {
  double latency = DBL_MAX;  ///< DBL_MAX if the kernel is rejected. The other fields still describe it.
  rejection_t rejection = rejection_t::none;
  std::size_t tile_k_limit = 0;  ///< The minimum for rejection_t::tile_k; the block for rejection_t::scale_block.

  dim3_t instruction = {1, 1, 1};  ///< {1, 1, 1} on the vector ALU.
  data_type_t instruction_dtype = data_type_t::None;
  std::size_t waves = 0;
  std::size_t waves_m = 0;  ///< Along m of the tile.
  std::size_t waves_n = 0;
  std::size_t registers = 0;  ///< Of one lane.
  std::size_t spilled_registers = 0;
  std::size_t lds_bytes = 0;        ///< Given, or estimated.
  std::size_t least_lds_bytes = 0;  ///< What decides rejection.
  std::size_t occupancy = 0;        ///< Workgroups that a CU can hold.

  // Counts are doubles because a problem may have more than 2^64 tiles.
  double tiles = 0;
  double grid = 0;
  double split = 1;  ///< grid / tiles.
  reduction_t reduction = reduction_t::none;
  double workgroups_per_cu = 0;  ///< On the busiest.
  double rounds = 0;
  double steps = 0;  ///< Iterations of one workgroup.

  double l2_hit_a = 0;  ///< The share of A's loads that the L2 serves.
  double l2_hit_b = 0;
  double l2_read_bytes = 0;
  double l2_missed_bytes = 0;
  double dram_read_bytes = 0;

  /// The loop time if that resource were the only bottleneck. They overlap: the loop takes a little over the longest.
  double matrix_cycles = 0;
  double lds_cycles = 0;
  double load_cycles = 0;
  double serial_cycles = 0;
  double load_latency_cycles = 0;
  double l2_cycles = 0;
  double llc_cycles = 0;
  double dram_cycles = 0;
  double power_cycles = 0;

  /// These four add up to the latency.
  double launch_cycles = 0;
  double loop_cycles = 0;
  double prologue_epilogue_cycles = 0;
  double reduction_cycles = 0;

  /// The longest of the limits that memory sets.
  [[nodiscard]] constexpr double memory_cycles() const {
    double longest = load_cycles;
    for (const double cycles : {l2_cycles, llc_cycles, dram_cycles}) longest = cycles > longest ? cycles : longest;
    return longest;
  }

  [[nodiscard]] constexpr std::array<term_t, 4> phases() const {
    return {{{"launch", launch_cycles},
             {"loop", loop_cycles},
             {"prologue_epilogue", prologue_epilogue_cycles},
             {"reduction", reduction_cycles}}};
  }

  [[nodiscard]] constexpr std::array<term_t, 9> loop_limits() const {
    return {{{"matrix", matrix_cycles},
             {"lds", lds_cycles},
             {"load", load_cycles},
             {"serial", serial_cycles},
             {"load_latency", load_latency_cycles},
             {"l2", l2_cycles},
             {"llc", llc_cycles},
             {"dram", dram_cycles},
             {"power", power_cycles}}};
  }

  /// The name of the longest phase or, if that is the loop, of its longest limit.
  [[nodiscard]] constexpr std::string_view bottleneck() const {
    const auto find_longest = [](const auto& terms) {
      term_t result = terms[0];
      for (const term_t& term : terms) result = term.cycles > result.cycles ? term : result;
      return result.name;
    };
    return find_longest(phases()) == "loop" ? find_longest(loop_limits()) : find_longest(phases());
  }
};

}  // namespace origami::inline ORIGAMI_ABI
