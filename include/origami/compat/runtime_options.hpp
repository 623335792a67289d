// AMD's process-wide options. XLA assigns one; none of them changes a prediction or the debug log here.
#pragma once

#include "origami/version.hpp"

namespace origami::inline ORIGAMI_ABI {

struct runtime_options {
  bool debug_enabled = false;
  bool heuristics_enabled = true;
  double heuristics_variance = 0;

  /// Constant-initialized and trivially destructible, so it is usable before and after main().
  static runtime_options& get() {
    static constinit runtime_options options;
    return options;
  }
};

}  // namespace origami::inline ORIGAMI_ABI
