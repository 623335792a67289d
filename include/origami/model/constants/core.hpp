// The constants of the chip and of a pipelined matrix loop. docs/model.md gives the formula that each appears in.
#pragma once

// X(name, scope, unit, lowest, typical, highest). Saved headers initialize the constants by name and in this order, so
// a constant is never removed or moved.
// clang-format off
#define ORIGAMI_CORE_CONSTANTS(X)                                                          \
  X(matrix_efficiency,       kernel, "of peak",               0.3F,   0.93F,   1.F)        \
  X(matrix_issue_cycles,     kernel, "cycles",                0.F,    1.F,     32.F)       \
  X(rescale_cycles,          kernel, "cycles",                0.5F,   4.F,     32.F)       \
  X(convert_cycles,          kernel, "cycles",                0.5F,   4.F,     32.F)       \
  X(lds_efficiency,          kernel, "of peak",               0.2F,   0.85F,   1.F)        \
  X(lds_write_cost,          kernel, "of a read",             0.F,    0.8F,    4.F)        \
  X(lds_transpose_cost,      kernel, "of a read",             0.F,    0.25F,   4.F)        \
  X(async_read_cost,         kernel, "of a read",             1.F,    1.4F,    3.F)        \
  X(fragment_cycles,         kernel, "cycles",                0.F,    0.7F,    16.F)       \
  X(a_lds_share,             kernel, "of A",                  0.F,    0.7F,    1.F)        \
  X(load_efficiency,         kernel, "of peak",               0.1F,   0.8F,    1.F)        \
  X(partial_line_cost,       kernel, "of the unused part",    0.F,    0.3F,    1.F)        \
  X(line_straddle_cost,      kernel, "of a load",             0.F,    0.25F,   0.7F)       \
  X(sector_straddle_cost,    kernel, "of a load",             0.F,    0.3F,    1.2F)       \
  X(barrier_cycles,          kernel, "cycles",                0.F,    90.F,    2000.F)     \
  X(address_cycles,          kernel, "cycles",                0.F,    0.001F,  0.05F)      \
  X(serial_matrix_share,     kernel, "of the time",           0.F,    0.65F,   1.F)        \
  X(serial_async_share,      kernel, "of the time",           0.F,    0.9F,    1.F)        \
  X(serial_lds_share,        kernel, "of the time",           0.F,    0.35F,   1.F)        \
  X(serial_fragment_cost,    kernel, "of the time",           0.F,    0.5F,    4.F)        \
  X(serial_load_share,       kernel, "of the time",           0.F,    0.2F,    1.F)        \
  X(serial_straddle_share,   kernel, "of the time",           0.F,    0.2F,    1.F)        \
  X(buffer_hold_share,       kernel, "of the time",           0.F,    0.6F,    2.F)        \
  X(l2_latency_ns,           device, "ns",                    0.F,    150.F,   1000.F)     \
  X(load_latency_ns,         device, "ns",                    50.F,   120.F,   2500.F)     \
  X(l2_efficiency,           device, "of peak",               0.2F,   0.75F,   1.F)        \
  X(l2_merged_share,         kernel, "of the requests",       0.F,    0.1F,    0.6F)       \
  X(l2_usable_share,         device, "of capacity",           0.1F,   0.5F,    1.F)        \
  X(llc_speedup,             device, "of DRAM's rate",        1.F,    2.F,     6.F)        \
  X(dram_efficiency,         device, "of peak",               0.3F,   0.9F,    1.F)        \
  X(dram_run_bytes,          device, "bytes",                 0.F,    6.F,     128.F)      \
  X(dram_write_cost,         device, "of a read",             1.F,    1.2F,    4.F)        \
  X(sustained_cu_ghz,        device, "CUs x GHz",             0.F,    0.F,     2000.F)     \
  X(load_energy_cycles,      device, "cycles a byte",         0.F,    0.002F,  0.04F)      \
  X(sum_energy_cycles,       device, "cycles a sum",          0.F,    0.002F,  0.05F)      \
  X(pipe_interference,       kernel, "of the shorter",        0.F,    0.15F,   1.F)        \
  X(serial_interference,     kernel, "of the shorter",        0.F,    0.1F,    1.F)        \
  X(l2_interference,         device, "of the shorter",        0.F,    0.15F,   1.F)        \
  X(power_interference,      device, "of the shorter",        0.F,    0.25F,   1.F)        \
  X(queue_interference,      device, "of the shorter",        0.F,    0.45F,   1.F)        \
  X(memory_interference,     device, "of the shorter",        0.F,    0.25F,   1.F)        \
  X(launch_ns,               device, "ns",                    500.F,  1200.F,  20000.F)    \
  X(dispatch_ns,             device, "ns",                    0.F,    2.F,     20.F)       \
  X(workgroup_latency_ns,    kernel, "ns",                    0.F,    350.F,   8000.F)     \
  X(wave_start_cycles,       kernel, "cycles",                0.F,    30.F,    500.F)      \
  X(fill_steps,              kernel, "k steps",               0.F,    1.F,     4.F)        \
  X(store_efficiency,        kernel, "of peak",               0.02F,  0.3F,    1.F)        \
  X(epilogue_cycles,         kernel, "cycles",                0.F,    15.F,    200.F)      \
  X(exposed_share,           kernel, "of the time",           0.F,    0.7F,    1.F)        \
  X(reduce_launch_ns,        kernel, "ns",                    100.F,  2000.F,  12000.F)    \
  X(reduce_part_ns,          kernel, "ns",                    0.F,    50.F,    1000.F)     \
  X(reduce_efficiency,       kernel, "of DRAM's rate",        0.05F,  0.7F,    4.F)        \
  X(fixup_ns,                kernel, "ns",                    100.F,  1500.F,  10000.F)    \
  X(sustained_headroom,      device, "of the published rate", 1.F,    1.5F,    2.5F)       \
  X(sustained_clock_share,   device, "of the peak clock",     0.3F,   1.3F,    3.F)        \
  X(dram_line_cost,          device, "of the unused part",    0.F,    0.2F,    1.F)        \
  X(cold_start_ns,           device, "ns",                    0.F,    100.F,   2000.F)     \
  X(setup_ns,                kernel, "ns",                    0.F,    600.F,   10000.F)    \
  X(iteration_cycles,        kernel, "cycles",                0.F,    4.F,     400.F)      \
  X(lds_issue_cost,          kernel, "of a read",             0.F,    0.1F,    2.F)        \
  X(lds_conflict_cost,       kernel, "of the time",           0.F,    3.F,     32.F)       \
  X(rescale_wait_cycles,     kernel, "cycles",                0.F,    50.F,    1000.F)     \
  X(wave_overlap_share,      kernel, "of the chain",          0.F,    0.2F,    1.F)        \
  X(narrow_load_cycles,      kernel, "cycles",                0.F,    3.F,     64.F)       \
  X(narrow_wait_cycles,      kernel, "cycles",                0.F,    10.F,    200.F)      \
  X(narrow_store_cost,       kernel, "of a store",            0.F,    2.F,     16.F)       \
  X(spill_cycles,            kernel, "cycles",                0.F,    4.F,     64.F)       \
  X(spill_wait_cycles,       kernel, "cycles",                0.F,    6.F,     200.F)      \
  X(padding_store_saving,    kernel, "of a store",            0.F,    0.3F,    0.9F)       \
  X(c_read_cost,             kernel, "of a store",            0.F,    1.F,     4.F)        \
  X(c_wait_ns,               kernel, "ns",                    0.F,    450.F,   3000.F)     \
  X(bias_wait_ns,            kernel, "ns",                    0.F,    250.F,   2000.F)     \
  X(bypass_miss_share,       kernel, "of the hits",           0.F,    0.5F,    1.F)        \
  X(unpipelined_share,       kernel, "of the time",           0.F,    0.3F,    1.5F)       \
  X(chain_cycles,            kernel, "cycles",                0.F,    5.F,     100.F)      \
  X(miss_latency_ns,         device, "ns",                    0.F,    200.F,   3000.F)     \
  X(round_hit_share,         device, "of the iterations",     0.F,    0.2F,    1.F)        \
  X(line_conflict_bytes,     kernel, "bytes",                 0.F,    500.F,   10000.F)    \
  X(load_issue_cycles,       kernel, "cycles",                0.F,    15.F,    200.F)      \
  X(unpipelined_load_cycles, kernel, "cycles",                0.F,    25.F,    200.F)      \
  X(matrix_hold_share,       kernel, "of the time",           0.F,    0.6F,    2.F)        \
  X(uneven_load_cost,        kernel, "of a load",             0.F,    0.3F,    4.F)        \
  X(uneven_wait_cycles,      kernel, "cycles",                0.F,    100.F,   3000.F)     \
  X(register_pressure_cost,  kernel, "of the time",           0.F,    0.2F,    4.F)        \
  X(dram_ramp_ns,            device, "ns",                    0.F,    500.F,   8000.F)     \
  X(store_burst_share,       kernel, "of the time",           0.F,    0.2F,    2.F)        \
  X(drain_steps,             kernel, "k steps",               0.F,    0.3F,    3.F)        \
  X(epilogue_spill_cycles,   kernel, "cycles",                0.F,    1000.F,  20000.F)
// clang-format on
