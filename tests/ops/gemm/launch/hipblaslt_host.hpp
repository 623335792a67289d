// The checks that hipBLASLt's host code applies to a Stream-K launch, written independently of the library's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>

#include "kernel_walk.hpp"

namespace hipblaslt_host {

struct launch_t {
  std::size_t grid;
  bool is_parallel;

  bool operator==(const launch_t&) const = default;
};

/// The launch that runs when Origami has answered `launch`, for FP32 partial tiles and 256 work-items in a workgroup.
inline launch_t resolve_launch(launch_t launch, const kernel_walk::work_t& work, const origami::config_t& config,
                               std::size_t cus) {
  const std::size_t tiles = work.count_tiles();
  const auto occupancy = static_cast<std::size_t>(std::max(config.occupancy, 1));
  const bool uses_work_queue = config.stream_k == 4;
  if (uses_work_queue) launch = {std::min(tiles, cus * std::min<std::size_t>(occupancy, 3)), false};

  if (!launch.is_parallel) {
    const double total_steps = static_cast<double>(tiles) * static_cast<double>(work.steps);
    if (work.steps >= 65536 || total_steps >= 65536.0 * static_cast<double>(launch.grid) || total_steps >= 0x1p24) {
      launch.grid = tiles >= std::size_t{1} << 24U ? cus * occupancy : tiles;
    }
    if (tiles % launch.grid != 0) launch.grid = std::min<std::size_t>(launch.grid, uses_work_queue ? 1792 : 2048);
  } else if (launch.grid < 2 * tiles || launch.grid % tiles != 0) {
    throw std::runtime_error("a parallel reduction needs a split of at least 2");
  }

  if (tiles % launch.grid != 0 && launch.grid * config.mt.mn() * sizeof(float) > config.workspace_size) {
    return {tiles, false};
  }
  return launch;
}

}  // namespace hipblaslt_host
