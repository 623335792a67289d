// How a config lays a tile out over waves and LDS.
#pragma once

#include <cstddef>
#include <cstdint>

#include "origami/math.hpp"
#include "origami/types.hpp"

namespace gemm {

/// Eight FP16 elements along k: what one lane loads at once.
struct alignas(16) chunk_t {
  std::uint32_t words[4];
};

inline constexpr int chunk_elements = 8;

/// A fragment is the input of one matrix instruction: 16 rows of an operand, 32 elements deep.
inline constexpr int fragment_rows = 16;
inline constexpr int fragment_chunks = 4;

struct coordinate_t {
  int row;
  int column;
};

/// D[m, n] = A[m, k] B[k, n], with k contiguous in A and B, and m in D. k is a multiple of 8.
struct arguments_t {
  const chunk_t* a;
  const chunk_t* b;
  float* d;
  int m;
  int n;
  int k;
};

/// waves_m of the wave layout with the fewest LDS reads; 0 if no layout gives each wave whole fragments.
constexpr int select_waves_m(const origami::config_t& config) {
  const int rows = static_cast<int>(config.mt.m) / fragment_rows;
  const int columns = static_cast<int>(config.mt.n) / fragment_rows;
  const auto count_reads = [&](int waves_m) { return rows / waves_m + columns / (config.waves / waves_m); };
  int best = 0;
  for (int waves_m = 1; waves_m <= config.waves; ++waves_m) {
    if (config.waves % waves_m != 0 || rows % waves_m != 0 || columns % (config.waves / waves_m) != 0) continue;
    if (best == 0 || count_reads(waves_m) < count_reads(best)) best = waves_m;
  }
  return best;
}

constexpr std::size_t count_lds_chunks(const origami::config_t& config) {
  return static_cast<std::size_t>(config.stages) * (config.mt.mk() + config.mt.nk()) / chunk_elements;
}

constexpr unsigned count_workgroups(const origami::config_t& config, const arguments_t& arguments) {
  using origami::math::safe_ceil_div;
  return static_cast<unsigned>(safe_ceil_div(arguments.m, config.mt.m) * safe_ceil_div(arguments.n, config.mt.n));
}

}  // namespace gemm
