// The choices from which GEMM kernels are generated.
#pragma once

#include "origami/bounded_list.hpp"
#include "origami/ops/gemm/config.hpp"

namespace origami::inline ORIGAMI_ABI {

using choices_t = bounded_list_t<int, 64>;

/// Every combination is tried. A list that is left empty has a default, which depends on the family of `base`.
struct kernel_space_t {
  choices_t m = {};  ///< Default: 16 to 64 in steps of 16, then to 256 in steps of 32. Triton: the powers of two.
  choices_t n = {};
  choices_t k = {};      ///< Default: 64, 128, 256 and 512 bytes of the wider operand.
  choices_t waves = {};  ///< Default: the count that the model derives. Triton: 2 to 16, as suit the tile.
  /// Default: 2, or 3 where loads go straight to LDS; one fewer if these do not fit. Triton: its default, one more, and
  /// the deepest useful pipeline that fits.
  choices_t stages = {};
  choices_t split_k = {};  ///< Default: no split.
  /// Supplies every other field, such as the family. An `mi` admits only the instruction of that shape.
  config_t base = {.target = target_t::generic};
};

}  // namespace origami::inline ORIGAMI_ABI
