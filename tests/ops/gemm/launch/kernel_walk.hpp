// What a kernel does with its launch arguments. It shares no arithmetic with the library, which it checks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <vector>

#include "origami/types.hpp"

namespace kernel_walk {

struct tile_t {
  std::size_t m;
  std::size_t n;
  std::size_t batch = 0;

  bool operator==(const tile_t&) const = default;
};

/// Steps `first` up to `end` of the tile with that serial number.
struct piece_t {
  std::size_t serial;
  std::size_t first;
  std::size_t end;
};

/// The position in the work order of launch index `index`.
inline std::size_t remap_index(std::size_t index, std::size_t grid, const origami::workgroup_mapping_t& mapping) {
  const std::size_t xcds = mapping.wgmxcc;
  const std::size_t chunk = mapping.wgmxccchunk;
  const std::size_t parts = mapping.wgmxccsplitk;
  if (xcds <= 1) return index;
  if (chunk <= 1) return index % xcds * (grid / xcds) + std::min(index % xcds, grid % xcds) + index / xcds;
  if (parts > 1 && index < grid / parts * parts) index = index / parts + grid / parts * (index % parts);
  if (index >= grid / (xcds * chunk) * (xcds * chunk)) return index;
  return index / xcds / chunk * xcds * chunk + index % xcds * chunk + index / xcds % chunk;
}

/// The tile at `serial` when the `across` axis is cut into groups of `group_size`, each traversed with `across`
/// fastest.
inline tile_t locate_in_groups(std::size_t serial, std::size_t along, std::size_t across, std::size_t group_size) {
  const std::size_t start = serial / (group_size * along) * group_size;
  const std::size_t width = std::min(group_size, across - start);
  const std::size_t offset = serial - start * along;
  return {offset / width, start + offset % width};
}

struct work_t {
  std::size_t tiles_m;
  std::size_t tiles_n;
  std::size_t batch;
  std::size_t steps;
  bool is_triton = false;

  work_t(const origami::problem_t& problem, const origami::config_t& config)
      : tiles_m((problem.size.m + config.mt.m - 1) / config.mt.m),
        tiles_n((problem.size.n + config.mt.n - 1) / config.mt.n),
        batch(problem.batch),
        steps((problem.size.k + config.mt.k - 1) / config.mt.k),
        is_triton(config.target == origami::target_t::triton) {}

  [[nodiscard]] std::size_t count_tiles() const { return tiles_m * tiles_n * batch; }

  [[nodiscard]] tile_t get_tile(std::size_t serial, int wgm) const {
    const std::size_t gemm = serial / (tiles_m * tiles_n);
    serial %= tiles_m * tiles_n;
    const auto group_size = static_cast<std::size_t>(std::max(std::abs(wgm), 1));
    if (!is_triton && wgm >= 0) {
      const tile_t tile = locate_in_groups(serial, tiles_m, tiles_n, group_size);
      return {tile.m, tile.n, gemm};
    }
    if (!is_triton) serial = serial % tiles_m * tiles_n + serial / tiles_m;
    const tile_t mirrored = locate_in_groups(serial, tiles_n, tiles_m, group_size);
    return {mirrored.n, mirrored.m, gemm};
  }

  /// As the Stream-K kernels of TensileLite and tritonBLAS: all but the last whole round of tiles are assigned
  /// round-robin, and the steps of the rest are shared evenly.
  [[nodiscard]] std::vector<piece_t> list_pieces(std::size_t position, std::size_t grid) const {
    const std::size_t rounds = count_tiles() / grid;
    const std::size_t whole_tiles =
        count_tiles() % grid == 0 ? count_tiles() : (std::max<std::size_t>(rounds, 1) - 1) * grid;
    std::vector<piece_t> pieces;
    for (std::size_t serial = position; serial < whole_tiles; serial += grid) pieces.push_back({serial, 0, steps});
    const std::size_t shared = (count_tiles() - whole_tiles) * steps;
    const std::size_t end = shared * (position + 1) / grid;
    for (std::size_t index = shared * position / grid; index < end; index += pieces.back().end - pieces.back().first) {
      pieces.push_back({whole_tiles + index / steps, index % steps, std::min(steps, index % steps + end - index)});
    }
    return pieces;
  }
};

}  // namespace kernel_walk
