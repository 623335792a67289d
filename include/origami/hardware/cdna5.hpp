// CDNA 5: Instinct MI400 series. A CU here is what AMD calls a WGP: four SIMDs, which HIP counts as one.
// Sources: ROCm's blogs, emulator and profiler. All cycles are LLVM's; together they give the advertised peaks.
#pragma once

#include "origami/hardware/table.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

inline constexpr isa_t gfx1250{
    .target = "gfx1250",
    .generation = "cdna5",
    .wave_size = 32,
    .simds_per_cu = 4,
    .max_waves_per_simd = 16,
    .max_workgroups_per_cu = 16,
    .max_waves_per_workgroup = 32,
    .registers_per_simd_lane = 1024,
    .max_registers_per_wave = 1024,
    .register_granule = 16,
    .lds_bytes_per_cu = 320 * kib,
    .lds_bytes_per_cycle = 512,  // Assumed: from ROCm's emulator and early profiler.
    .l1_bytes = 64 * kib,        // Likewise.
    .l1_bytes_per_cycle = 256,   // Likewise.
    .cache_line_bytes = 128,     // Assumed: as on gfx950.
    .direct_to_lds_bytes = 16,
    .vector_f32_flops = 512,  // Assumed: packed FP32 on 128 lanes.
    .vector_f64_flops = 8,    // Assumed: 1/64 of that.
    .instructions =
        {
            // type, m, n, k, cycles, blocks, scale_block
            {data_type_t::Float, 16, 16, 4, 16},
            {data_type_t::Half, 16, 16, 32, 8},
            {data_type_t::BFloat16, 16, 16, 32, 8},
            {data_type_t::Float8, 16, 16, 128, 8, 1, 16},
            {data_type_t::Float8, 16, 16, 64, 4},
            {data_type_t::Int8, 16, 16, 64, 16},
            {data_type_t::Float6, 16, 16, 128, 8, 1, 16},
            {data_type_t::Float4, 32, 16, 128, 8, 1, 16},
            {data_type_t::Float4, 16, 16, 128, 4, 1, 16},
        },
};

}  // namespace detail

namespace gpus {

/// The L2 is the last cache level. Assumed: its rate, as 96 channels of 256 bytes a cycle.
inline constexpr hardware_t mi455x{gpu_description_t{
    .name = "mi455x",
    .isa = detail::gfx1250,
    .cus = 256,
    .xcds = 8,
    .clock_ghz = 2.4,
    .l2_bytes_per_xcd = 24 * detail::mib,
    .l2_bytes_per_cycle_per_xcd = 3072,
    .l2_is_shared = true,
    .dram_gb_per_s = 23300,
}};

}  // namespace gpus

namespace detail {
inline constexpr std::array cdna5_products{
    product_t{&gpus::mi455x, "AMD Instinct MI455X"},
};
}  // namespace detail

}  // namespace origami::inline ORIGAMI_ABI
