// How tiles are assigned to workgroups: one each, split along k, or streamed through a fixed grid.
#pragma once

#include "origami/model/work.hpp"
#include "origami/ops/gemm/shape.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class Number>
struct schedule_t {
  Number grid;   ///< Workgroups launched.
  Number split;  ///< grid / tiles: 1 if data-parallel, and below 1 if a workgroup takes several tiles.
  /// Flags, of which at most one is set: partial tiles are added by the workgroup that finishes the tile (tree), or by
  /// a second kernel (parallel).
  Number reduces_in_kernel;
  Number reduces_afterwards;
};

/// One workgroup for each tile, or for each part of the kernel's own split.
template <class Number>
ORIGAMI_INLINE schedule_t<Number> get_fixed_schedule(const gemm_kernel_t<Number>& kernel,
                                                     const tiling_t<Number>& tiling) {
  return {tiling.tiles * kernel.split, kernel.split, 0.F, select_if_less(1.F, kernel.split, 1.F, 0.F)};
}

/// The workgroup that finishes a tile waits for the others' partial tiles and reads them one by one.
template <class Number>
ORIGAMI_INLINE Number compute_partial_tile_ns(const gemm_rates_t<Number>& rates, const gemm_kernel_t<Number>& kernel) {
  return kernel.tile_m * kernel.tile_n * rates.accumulator_bytes * rates.load_ns;
}

template <class Number>
ORIGAMI_INLINE Number compute_tree_reduction_ns(const gemm_rates_t<Number>& rates, const gemm_kernel_t<Number>& kernel,
                                                const Number& split) {
  return rates.constants.fixup_ns + max(split, 2.F) * compute_partial_tile_ns(rates, kernel);
}

/// The bytes of one part of a split, as a second kernel reads it.
template <class Number>
ORIGAMI_INLINE Number get_partial_bytes(const gemm_rates_t<Number>& rates, const gemm_shape_t<Number>& shape) {
  return shape.m * shape.n * shape.batch * rates.accumulator_bytes;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
