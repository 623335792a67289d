// The constants of kernels that compute a softmax between two products, in the form of core.hpp.
#pragma once

// clang-format off
#define ORIGAMI_SOFTMAX_CONSTANTS(X)                                                     \
  X(score_issues,           kernel, "instructions",       4.F,    10.F,    24.F)         \
  X(accumulator_issues,     kernel, "instructions",       0.F,    1.F,     4.F)          \
  X(kv_convert_issues,      kernel, "instructions",       0.5F,   6.F,     16.F)         \
  X(row_exchange_issues,    kernel, "instructions",       0.F,    300.F,   800.F)        \
  X(row_exchange_cycles,    kernel, "cycles",             0.F,    450.F,   2000.F)       \
  X(wave_barrier_cycles,    kernel, "cycles",             0.F,    50.F,    200.F)        \
  X(score_spill_cycles,     kernel, "cycles",             0.F,    2.F,     32.F)         \
  X(spill_latency_share,    kernel, "of the latency",     0.F,    0.05F,   0.5F)         \
  X(vector_exposed_share,   kernel, "of the shorter",     0.F,    0.9F,    1.F)          \
  X(serial_vector_share,    kernel, "of the time",        0.F,    0.85F,   2.F)          \
  X(vector_stall_share,     kernel, "of the time",        0.F,    0.8F,    3.F)          \
  X(kv_buffer_hold_share,   kernel, "of the time",        0.F,    0.9F,    2.F)          \
  X(async_hold_share,       kernel, "of the time",        0.F,    1.05F,   2.F)          \
  X(kv_transfer_share,      kernel, "of the time",        0.F,    0.5F,    2.F)          \
  X(unpipelined_load_cost,  kernel, "of the time",        0.F,    0.8F,    4.F)          \
  X(kv_latency_ns,          kernel, "ns",                 50.F,   500.F,   2500.F)       \
  X(prefetch_latency_share, kernel, "of the latency",     0.F,    0.2F,    1.F)          \
  X(kv_miss_share,          kernel, "of the latency",     0.F,    0.3F,    2.F)          \
  X(query_load_cost,        kernel, "of the time",        0.F,    2.5F,    8.F)          \
  X(fill_latency_ns,        kernel, "ns",                 0.F,    150.F,   1000.F)       \
  X(fill_busy_share,        kernel, "of the time",        0.F,    0.5F,    2.F)          \
  X(warm_up_cost,           kernel, "of an iteration",    0.F,    0.2F,    1.F)          \
  X(drain_iterations,       kernel, "iterations",         0.F,    2.5F,    6.F)          \
  X(masked_tile_cost,       kernel, "of an iteration",    0.F,    0.15F,   2.F)          \
  X(partial_round_share,    kernel, "of the idle slots",  0.F,    0.5F,    1.F)          \
  X(causal_cu_share,        kernel, "of the longest",     0.F,    0.3F,    1.F)          \
  X(causal_serial_share,    kernel, "of the longest",     0.F,    0.5F,    1.F)
// clang-format on
