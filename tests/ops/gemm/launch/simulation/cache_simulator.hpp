// Simulates a launch over the XCDs and counts the cache lines that their L2s miss.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ops/gemm/launch/kernel_walk.hpp"
#include "origami/hardware.hpp"

namespace cache_simulator {

/// Fully associative, least recently used. A block is the lines that one tile reads of one operand in one step.
class cache_t {
 public:
  cache_t(std::size_t blocks, std::size_t capacity_lines) : entries_(blocks + 1), free_lines_(capacity_lines) {}

  /// The lines missed.
  std::size_t read(std::size_t block, std::size_t lines) {
    const std::size_t index = block + 1;
    const bool hits = entries_[index].lines != 0;
    if (hits) evict(index);
    while (free_lines_ < lines) evict(entries_[0].newer);
    entries_[index] = {.older = entries_[0].older, .newer = 0, .lines = lines};
    entries_[entries_[0].older].newer = index;
    entries_[0].older = index;
    free_lines_ -= lines;
    return hits ? 0 : lines;
  }

 private:
  /// A ring through entry 0, which holds no block.
  struct entry_t {
    std::size_t older = 0;
    std::size_t newer = 0;
    std::size_t lines = 0;
  };

  void evict(std::size_t index) {
    entry_t& entry = entries_[index];
    entries_[entry.older].newer = entry.newer;
    entries_[entry.newer].older = entry.older;
    free_lines_ += entry.lines;
    entry.lines = 0;
  }

  std::vector<entry_t> entries_;
  std::size_t free_lines_;
};

/// The GPU assigns launch indices to its XCDs round-robin. Each CU runs `occupancy` workgroups in lockstep.
class simulator_t {
 public:
  simulator_t(const origami::problem_t& problem, const origami::hardware_t& gpu, const origami::config_t& config,
              std::size_t occupancy, std::size_t grid)
      : problem_(problem),
        tile_(config.mt),
        work_(problem, config),
        grid_(grid),
        xcds_(gpu.NUM_XCD),
        slots_(gpu.N_CU / gpu.NUM_XCD * occupancy),
        line_bytes_(static_cast<std::size_t>(gpu.isa.cache_line_bytes)),
        l2_lines_(gpu.L2_capacity / line_bytes_) {}

  [[nodiscard]] std::size_t count_missed_lines(const origami::workgroup_mapping_t& mapping) const {
    std::size_t missed = 0;
    for (std::size_t xcd = 0; xcd < xcds_; ++xcd) missed += count_xcd_misses(xcd, mapping);
    return missed;
  }

 private:
  struct run_t {
    kernel_walk::tile_t tile;
    std::size_t step;
    std::size_t end;
  };

  /// In reverse order.
  [[nodiscard]] std::vector<run_t> list_runs(std::size_t index, const origami::workgroup_mapping_t& mapping) const {
    std::vector<run_t> runs;
    for (const kernel_walk::piece_t& piece :
         work_.list_pieces(kernel_walk::remap_index(index, grid_, mapping), grid_)) {
      runs.push_back({work_.get_tile(piece.serial, mapping.wgm), piece.first, piece.end});
    }
    std::reverse(runs.begin(), runs.end());
    return runs;
  }

  [[nodiscard]] std::size_t count_xcd_misses(std::size_t xcd, const origami::workgroup_mapping_t& mapping) const {
    cache_t cache((work_.tiles_m + work_.tiles_n) * work_.batch * work_.steps, l2_lines_);
    std::vector<std::vector<run_t>> slots(slots_);
    std::size_t next = xcd;
    std::size_t missed = 0;
    for (bool is_busy = true; is_busy;) {
      is_busy = false;
      for (std::vector<run_t>& runs : slots) {
        for (; runs.empty() && next < grid_; next += xcds_) runs = list_runs(next, mapping);
        if (runs.empty()) continue;
        is_busy = true;
        missed += read_step(cache, runs.back().tile, runs.back().step);
        if (++runs.back().step == runs.back().end) runs.pop_back();
      }
    }
    return missed;
  }

  std::size_t read_step(cache_t& cache, const kernel_walk::tile_t& tile, std::size_t step) const {
    const std::size_t depth = std::min(tile_.k, problem_.size.k - step * tile_.k);
    const auto read = [&](std::size_t panel, std::size_t rows, origami::data_type_t type) {
      const std::size_t bytes = rows * depth * static_cast<std::size_t>(datatype_to_bits(type)) / 8;
      const std::size_t block = (tile.batch * work_.steps + step) * (work_.tiles_m + work_.tiles_n) + panel;
      return cache.read(block, (bytes + line_bytes_ - 1) / line_bytes_);
    };
    const std::size_t a_missed = read(tile.m, std::min(tile_.m, problem_.size.m - tile.m * tile_.m), problem_.a_dtype);
    return a_missed +
           read(work_.tiles_m + tile.n, std::min(tile_.n, problem_.size.n - tile.n * tile_.n), problem_.b_dtype);
  }

  origami::problem_t problem_;
  origami::dim3_t tile_;
  kernel_walk::work_t work_;
  std::size_t grid_;
  std::size_t xcds_;
  std::size_t slots_;
  std::size_t line_bytes_;
  std::size_t l2_lines_;
};

}  // namespace cache_simulator
