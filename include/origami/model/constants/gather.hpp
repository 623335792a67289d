// The constants of kernels that load rows through an index, in the form of core.hpp. docs/model.md explains each.
#pragma once

// clang-format off
#define ORIGAMI_GATHER_CONSTANTS(X)                                                      \
  X(gather_row_cycles,      kernel, "cycles",             0.F,    40.F,    400.F)        \
  X(gather_dram_cost,       kernel, "of a read",          0.F,    0.01F,   0.5F)         \
  X(scatter_cost,           kernel, "of a write",         0.F,    0.1F,    8.F)          \
  X(straddle_dram_cost,     kernel, "of a straddle",      0.F,    0.3F,    2.F)          \
  X(lockstep_fill_steps,    kernel, "k steps",            0.F,    0.4F,    3.F)          \
  X(tail_serial_share,      kernel, "of the time",        0.F,    0.6F,    2.F)          \
  X(tail_load_share,        kernel, "of the time",        0.F,    0.5F,    1.F)          \
  X(routing_smoothing,      kernel, "of the rounding",    0.F,    0.7F,    1.F)          \
  X(shared_miss_cost,       kernel, "of a read",          0.F,    0.08F,   1.F)          \
  X(scale_gather_cycles,    kernel, "cycles",             0.F,    150.F,   2000.F)       \
  X(short_tile_fp8_cycles,  kernel, "cycles",             0.F,    0.8F,    8.F)          \
  X(drift_share,            kernel, "of the reads",       0.F,    0.3F,    1.F)          \
  X(padding_energy_share,   kernel, "of a used row",      0.F,    0.6F,    1.F)          \
  X(partial_scale_cycles,   kernel, "cycles",             0.F,    20.F,    1000.F)
// clang-format on
