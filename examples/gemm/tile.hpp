// One workgroup's part of a GEMM. `Platform` supplies the few steps that differ between GPUs.
#pragma once

#include <cstddef>

#include "layout.hpp"

namespace gemm {

/// One operand's rows of a tile, copied from memory to LDS and read from there by the matrix cores.
template <class Platform, int Rows, int Depth, int Threads>
class operand_t {
 public:
  static constexpr int chunks = Rows * Depth;

  __device__ operand_t(const chunk_t* matrix, int row_count, int row_chunks, int first_row)
      : source_(matrix + static_cast<std::size_t>(first_row) * static_cast<std::size_t>(row_chunks)),
        rows_left_(row_count - first_row),
        row_chunks_(row_chunks) {}

  /// Elements outside the matrix are zero-filled.
  __device__ void start_copy(int step, chunk_t* buffer) {
    for_each_thread_chunk([&](int copy, coordinate_t coordinate) {
      const int column = step * Depth + coordinate.column;
      copies_[copy].start(buffer + compute_lds_index(coordinate), source_ + column,
                          std::ptrdiff_t{coordinate.row} * row_chunks_,
                          coordinate.row < rows_left_ && column < row_chunks_);
    });
  }

  __device__ void finish_copy(chunk_t* buffer) {
    for_each_thread_chunk(
        [&](int copy, coordinate_t coordinate) { copies_[copy].finish(buffer + compute_lds_index(coordinate)); });
  }

  template <bool IsA>
  __device__ static typename Platform::fragment_t load_fragment(const chunk_t* buffer, int row, int column, int lane) {
    typename Platform::fragment_t fragment;
#pragma unroll
    for (int part = 0; part < Platform::fragment_parts; ++part) {
      const coordinate_t coordinate = Platform::get_input_coordinate(IsA, lane, part);
      fragment.parts[part] =
          Platform::read_lds(buffer + compute_lds_index({row + coordinate.row, column + coordinate.column}));
    }
    return fragment;
  }

 private:
  static constexpr int copies = (chunks + Threads - 1) / Threads;

  /// Swizzled, so that one column of eight rows spreads over all the banks without padding.
  __device__ static int compute_lds_index(coordinate_t coordinate) {
    constexpr int line_chunks = 8;
    const int shift = Depth < line_chunks ? coordinate.row * Depth / line_chunks : coordinate.row;
    return coordinate.row * Depth + (coordinate.column ^ (shift & ((Depth < line_chunks ? Depth : line_chunks) - 1)));
  }

  template <class Visit>
  __device__ static void for_each_thread_chunk(Visit visit) {
#pragma unroll
    for (int copy = 0; copy < copies; ++copy) {
      const auto chunk = static_cast<unsigned>(copy * Threads) + Platform::get_thread_id() % Threads;
      if (chunk < chunks) visit(copy, {static_cast<int>(chunk / Depth), static_cast<int>(chunk % Depth)});
    }
  }

  const chunk_t* source_;
  int rows_left_;
  int row_chunks_;
  typename Platform::copy_t copies_[copies];
};

template <class Platform, origami::config_t Config>
class tile_t {
 public:
  /// `lds` holds count_lds_chunks(Config).
  __device__ static void run(const arguments_t& arguments, chunk_t* lds) {
    const coordinate_t origin = get_tile_origin(arguments);
    const int row_chunks = arguments.k / chunk_elements;
    const int steps = (row_chunks + depth - 1) / depth;
    accumulators_t sums{};

    const auto buffer = [&](int step) { return lds + step % stages * (a_t::chunks + b_t::chunks); };
    for (int step = 1 - stages; step < steps; ++step) {
      const int prefetch_step = step + stages - 1;
      a_t a(arguments.a, arguments.m, row_chunks, origin.row);
      b_t b(arguments.b, arguments.n, row_chunks, origin.column);
      // After this barrier the step's buffer is complete, and no wave still reads the buffer that is filled next.
      if (step >= 0) Platform::template await_copies<stages - 2>();
      if (prefetch_step < steps) {
        a.start_copy(prefetch_step, buffer(prefetch_step));
        b.start_copy(prefetch_step, buffer(prefetch_step) + a_t::chunks);
      }
      Platform::commit_copies();
      if (step >= 0) multiply(buffer(step), sums);
      if (prefetch_step < steps) {
        a.finish_copy(buffer(prefetch_step));
        b.finish_copy(buffer(prefetch_step) + a_t::chunks);
      }
    }
    store(arguments, origin, sums);
  }

 private:
  static constexpr int tile_m = Config.mt.m;
  static constexpr int tile_n = Config.mt.n;
  static constexpr int depth = Config.mt.k / chunk_elements;
  static constexpr int stages = Config.stages;
  static constexpr int group_size = Config.workgroup_mapping;
  static constexpr int threads = Config.waves * Platform::wave_size;
  static constexpr int waves_m = select_waves_m(Config);
  static constexpr int fragments_m = tile_m / waves_m / fragment_rows;
  static constexpr int fragments_n = tile_n / (Config.waves / waves_m) / fragment_rows;
  static constexpr int lane_outputs = fragment_rows * fragment_rows / Platform::wave_size;
  static_assert(stages >= 2 && group_size >= 1 && depth >= fragment_chunks && (depth & (depth - 1)) == 0);

  using a_t = operand_t<Platform, tile_m, depth, threads>;
  using b_t = operand_t<Platform, tile_n, depth, threads>;
  using accumulators_t = typename Platform::accumulator_t[fragments_n][fragments_m];

  __device__ static int get_lane() { return static_cast<int>(Platform::get_thread_id() % Platform::wave_size); }

  __device__ static coordinate_t get_wave_origin() {
    const unsigned wave = Platform::get_thread_id() % threads / Platform::wave_size;
    return {static_cast<int>(wave % waves_m) * fragments_m * fragment_rows,
            static_cast<int>(wave / waves_m) * fragments_n * fragment_rows};
  }

  /// Tiles are traversed in groups of group_size columns, so that concurrent workgroups share A and B in the L2.
  __device__ static coordinate_t get_tile_origin(const arguments_t& arguments) {
    const int group_tiles = (arguments.m + tile_m - 1) / tile_m * group_size;
    const int first = Platform::get_workgroup_id() / group_tiles * group_size;
    const int index_in_group = Platform::get_workgroup_id() % group_tiles;
    const int remaining = (arguments.n + tile_n - 1) / tile_n - first;
    const int width = remaining < group_size ? remaining : group_size;
    return {index_in_group / width * tile_m, (first + index_in_group % width) * tile_n};
  }

  __device__ static void multiply(const chunk_t* buffer, accumulators_t& sums) {
    const coordinate_t wave = get_wave_origin();
#pragma unroll
    for (int column = 0; column < depth; column += fragment_chunks) {
      typename Platform::fragment_t a[fragments_m];
#pragma unroll
      for (int i = 0; i < fragments_m; ++i) {
        a[i] = a_t::template load_fragment<true>(buffer, wave.row + i * fragment_rows, column, get_lane());
      }
#pragma unroll
      for (int j = 0; j < fragments_n; ++j) {
        const auto b = b_t::template load_fragment<false>(buffer + a_t::chunks, wave.column + j * fragment_rows, column,
                                                          get_lane());
#pragma unroll
        for (int i = 0; i < fragments_m; ++i) Platform::multiply_add(a[i], b, sums[j][i]);
      }
    }
  }

  __device__ static void store(const arguments_t& arguments, coordinate_t origin, const accumulators_t& sums) {
    const coordinate_t wave = get_wave_origin();
#pragma unroll
    for (int j = 0; j < fragments_n; ++j) {
#pragma unroll
      for (int i = 0; i < fragments_m; ++i) {
#pragma unroll
        for (int output = 0; output < lane_outputs; ++output) {
          const coordinate_t coordinate = Platform::get_output_coordinate(get_lane(), output);
          const int row = origin.row + wave.row + i * fragment_rows + coordinate.row;
          const int column = origin.column + wave.column + j * fragment_rows + coordinate.column;
          if (row < arguments.m && column < arguments.n) {
            arguments.d[std::ptrdiff_t{column} * arguments.m + row] = sums[j][i][output];
          }
        }
      }
    }
  }
};

}  // namespace gemm
