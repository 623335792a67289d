// CDNA 4: Instinct MI350 series.
// Sources: ROCm's GPU specifications, profiler and blogs; LLVM's AMDGPU back end for the integer and multi-block
// cycles; AMD's product page for the MI350P. Sustained rates: BF16, from stas00/ml-engineering.
#pragma once

#include "origami/hardware/table.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

inline constexpr isa_t gfx950{
    .target = "gfx950",
    .generation = "cdna4",
    .wave_size = 64,
    .simds_per_cu = 4,
    .max_waves_per_simd = 8,
    .max_workgroups_per_cu = 16,
    .max_waves_per_workgroup = 16,
    .registers_per_simd_lane = 512,
    .max_registers_per_wave = 512,
    .register_granule = 8,
    .lds_bytes_per_cu = 160 * kib,
    .lds_bytes_per_cycle = 256,
    .l1_bytes = 32 * kib,
    .l1_bytes_per_cycle = 64,  // Assumed: as on gfx942.
    .cache_line_bytes = 128,
    .direct_to_lds_bytes = 16,
    .vector_f32_flops = 256,
    .vector_f64_flops = 128,
    .instructions =
        {
            // type, m, n, k, cycles, blocks, scale_block
            {data_type_t::Double, 16, 16, 4, 64},
            {data_type_t::Double, 4, 4, 4, 16, 4},
            {data_type_t::Float, 16, 16, 4, 32},
            {data_type_t::Float, 32, 32, 2, 64},
            {data_type_t::Float, 32, 32, 1, 64, 2},
            {data_type_t::Float, 16, 16, 1, 32, 4},
            {data_type_t::Float, 4, 4, 1, 8, 16},
            {data_type_t::Half, 16, 16, 32, 16},
            {data_type_t::Half, 32, 32, 16, 32},
            {data_type_t::Half, 16, 16, 16, 16},
            {data_type_t::Half, 32, 32, 8, 32},
            {data_type_t::Half, 32, 32, 4, 64, 2},
            {data_type_t::Half, 16, 16, 4, 32, 4},
            {data_type_t::Half, 4, 4, 4, 8, 16},
            {data_type_t::BFloat16, 16, 16, 32, 16},
            {data_type_t::BFloat16, 32, 32, 16, 32},
            {data_type_t::BFloat16, 16, 16, 16, 16},
            {data_type_t::BFloat16, 32, 32, 8, 32},
            {data_type_t::BFloat16, 32, 32, 4, 64, 2},
            {data_type_t::BFloat16, 16, 16, 4, 32, 4},
            {data_type_t::BFloat16, 4, 4, 4, 8, 16},
            {data_type_t::Float8, 16, 16, 128, 32, 1, 32},
            {data_type_t::Float8, 32, 32, 64, 64, 1, 32},
            {data_type_t::Float8, 16, 16, 32, 16},
            {data_type_t::Float8, 32, 32, 16, 32},
            {data_type_t::Int8, 16, 16, 64, 16},
            {data_type_t::Int8, 32, 32, 32, 32},
            {data_type_t::Int8, 16, 16, 32, 16},
            {data_type_t::Int8, 32, 32, 16, 32},
            {data_type_t::Int8, 32, 32, 4, 64, 2},
            {data_type_t::Int8, 16, 16, 4, 32, 4},
            {data_type_t::Int8, 4, 4, 4, 8, 16},
            {data_type_t::Float6, 16, 16, 128, 16, 1, 32},
            {data_type_t::Float6, 32, 32, 64, 32, 1, 32},
            {data_type_t::Float4, 16, 16, 128, 16, 1, 32},
            {data_type_t::Float4, 32, 32, 64, 32, 1, 32},
        },
};

}  // namespace detail

namespace gpus {

inline constexpr hardware_t mi355x{gpu_description_t{
    .name = "mi355x",
    .isa = detail::gfx950,
    .cus = 256,
    .xcds = 8,
    .clock_ghz = 2.4,
    .l2_bytes_per_xcd = 4 * detail::mib,
    .l2_bytes_per_cycle_per_xcd = 2048,
    .llc_bytes = 256 * detail::mib,
    .dram_gb_per_s = 8000,
    .power_watts = 1400,
    .sustained_tflops = 1565,
}};

inline constexpr hardware_t mi350x{gpu_description_t{
    .name = "mi350x",
    .isa = detail::gfx950,
    .cus = 256,
    .xcds = 8,
    .clock_ghz = 2.2,
    .l2_bytes_per_xcd = 4 * detail::mib,
    .l2_bytes_per_cycle_per_xcd = 2048,
    .llc_bytes = 256 * detail::mib,
    .dram_gb_per_s = 8000,
    .power_watts = 1000,
    .sustained_tflops = 1195,
}};

/// A PCIe card with half the dies and memory stacks of an MI350X.
inline constexpr hardware_t mi350p{gpu_description_t{
    .name = "mi350p",
    .isa = detail::gfx950,
    .cus = 128,
    .xcds = 4,
    .clock_ghz = 2.2,
    .l2_bytes_per_xcd = 4 * detail::mib,
    .l2_bytes_per_cycle_per_xcd = 2048,
    .llc_bytes = 128 * detail::mib,
    .dram_gb_per_s = 4000,
    .power_watts = 600,
}};

}  // namespace gpus

namespace detail {
inline constexpr std::array cdna4_products{
    product_t{&gpus::mi355x, "AMD Instinct MI355X", "mi355"},
    product_t{&gpus::mi350x, "AMD Instinct MI350X", "mi350"},
    product_t{&gpus::mi350p, "AMD Instinct MI350P"},
};
}  // namespace detail

}  // namespace origami::inline ORIGAMI_ABI
