// The weights of the register estimate, for each back end.
#pragma once

#include <array>
#include <cstddef>

#include "origami/model/compiler.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Registers for each unit of a member of live_values_t.
struct register_weights_t {
  float fixed;  ///< Addresses and counters.
  float accumulator;
  float mfma;
  float pipelined_load;
  float unpipelined_load;
  float narrow_load;
  float transposed_load;
  float transposed_row;
  float fragment;
  float rescaled_accumulator;
  float scale;
  float drained_accumulator;
};

struct register_model_t {
  register_weights_t allocated;  ///< What the scheduler takes while it stays under the limit.
  register_weights_t required;   ///< What it cannot reduce: the excess over the limit is spilled.
  float safe_share;              ///< Of the limit. No kernel that required less was seen to spill.
};

/// In the order of backend_t. bench/compiler/fit_registers.py fits them to what Triton's compiler reports.
ORIGAMI_TABLE std::array<register_model_t, backend_count> register_models{{
    // cdna
    {{18.72F, 0.84F, 0.39F, 0.95F, 0.48F, 1.40F, 0.49F, 0.06F, 0.76F, 0.91F, 1.02F, 0.91F},
     {19.91F, 0.52F, 0.72F, 0.58F, 0.78F, 1.86F, 0.13F, 0.13F, 0.68F, 1.73F, 0.29F, 0.94F},
     0.96F},
    // direct_to_lds
    {{19.52F, 1.13F, 0.40F, 0.45F, 0.64F, 1.71F, 0.00F, 0.03F, 0.45F, 0.64F, 0.96F, 1.17F},
     {24.56F, 1.13F, 0.00F, 0.00F, 0.66F, 1.34F, 0.10F, 0.00F, 0.44F, 1.00F, 0.73F, 0.94F},
     0.94F},
    // rdna3
    {{37.62F, 1.15F, 0.00F, 0.63F, 1.12F, 1.02F, 0.00F, 0.21F, 0.48F, 1.00F, 0.50F, 0.00F},
     {21.51F, 1.07F, 0.00F, 1.24F, 2.09F, 1.56F, 0.00F, 0.43F, 0.15F, 1.00F, 0.50F, 0.00F},
     0.92F},
    // rdna4
    {{33.90F, 0.87F, 0.00F, 0.83F, 0.95F, 0.97F, 0.30F, 0.00F, 0.33F, 1.10F, 0.50F, 0.60F},
     {21.28F, 0.59F, 0.00F, 0.44F, 0.71F, 1.72F, 0.79F, 0.23F, 0.79F, 1.41F, 0.00F, 0.68F},
     0.92F},
    // mma_sync
    {{35.12F, 1.47F, 0.00F, 0.00F, 0.27F, 2.14F, 0.24F, 0.02F, 0.39F, 0.73F, 0.80F, 0.64F},
     {19.64F, 0.87F, 0.00F, 0.49F, 0.70F, 1.50F, 0.06F, 0.00F, 0.40F, 1.00F, 0.50F, 0.11F},
     0.96F},
    // async_mma
    {{21.09F, 1.35F, 0.00F, 0.52F, 0.76F, 2.03F, 0.16F, 0.00F, 0.24F, 2.08F, 0.25F, 0.00F},
     {12.74F, 1.59F, 0.00F, 0.00F, 0.40F, 2.28F, 0.00F, 0.00F, 0.40F, 0.99F, 0.00F, 0.44F},
     0.95F},
}};

constexpr const register_model_t& get_register_model(backend_t backend) {
  return register_models[static_cast<std::size_t>(backend)];
}

}  // namespace origami::inline ORIGAMI_ABI::detail
