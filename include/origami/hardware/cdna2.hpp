// CDNA 2: Instinct MI200 series.
// Sources: ROCm's GPU specifications and profiler, AMD's matrix instruction calculator, LLVM's AMDGPU back end.
#pragma once

#include "origami/hardware/table.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

inline constexpr isa_t gfx90a{
    .target = "gfx90a",
    .generation = "cdna2",
    .wave_size = 64,
    .simds_per_cu = 4,
    .max_waves_per_simd = 8,
    .max_workgroups_per_cu = 16,
    .max_waves_per_workgroup = 16,
    .registers_per_simd_lane = 512,
    .max_registers_per_wave = 512,
    .register_granule = 8,
    .lds_bytes_per_cu = 64 * kib,
    .lds_bytes_per_cycle = 128,
    .l1_bytes = 16 * kib,
    .l1_bytes_per_cycle = 64,
    .cache_line_bytes = 64,
    .direct_to_lds_bytes = 4,
    .vector_f32_flops = 256,
    .vector_f64_flops = 128,
    .instructions =
        {
            // type, m, n, k, cycles, blocks
            {data_type_t::Double, 16, 16, 4, 32},      {data_type_t::Double, 4, 4, 4, 16, 4},
            {data_type_t::Float, 16, 16, 4, 32},       {data_type_t::Float, 32, 32, 2, 64},
            {data_type_t::Float, 32, 32, 1, 64, 2},    {data_type_t::Float, 16, 16, 1, 32, 4},
            {data_type_t::Float, 4, 4, 1, 8, 16},      {data_type_t::Half, 16, 16, 16, 32},
            {data_type_t::Half, 32, 32, 8, 64},        {data_type_t::Half, 32, 32, 4, 64, 2},
            {data_type_t::Half, 16, 16, 4, 32, 4},     {data_type_t::Half, 4, 4, 4, 8, 16},
            {data_type_t::BFloat16, 16, 16, 16, 32},   {data_type_t::BFloat16, 32, 32, 8, 64},
            {data_type_t::BFloat16, 16, 16, 8, 32},    {data_type_t::BFloat16, 32, 32, 4, 64, 2},
            {data_type_t::BFloat16, 32, 32, 2, 64, 2}, {data_type_t::BFloat16, 16, 16, 4, 32, 4},
            {data_type_t::BFloat16, 16, 16, 2, 32, 4}, {data_type_t::BFloat16, 4, 4, 4, 8, 16},
            {data_type_t::BFloat16, 4, 4, 2, 8, 16},   {data_type_t::Int8, 16, 16, 16, 32},
            {data_type_t::Int8, 32, 32, 8, 64},        {data_type_t::Int8, 32, 32, 4, 64, 2},
            {data_type_t::Int8, 16, 16, 4, 32, 4},     {data_type_t::Int8, 4, 4, 4, 8, 16},
        },
};

}  // namespace detail

namespace gpus {

/// One of the two dies, each of which is a HIP device.
inline constexpr hardware_t mi250x{gpu_description_t{
    .name = "mi250x",
    .isa = detail::gfx90a,
    .cus = 110,
    .clock_ghz = 1.7,
    .l2_bytes_per_xcd = 8 * detail::mib,
    .l2_bytes_per_cycle_per_xcd = 4096,
    .dram_gb_per_s = 1638.4,
    .power_watts = 250,
}};

inline constexpr hardware_t mi210{gpu_description_t{
    .name = "mi210",
    .isa = detail::gfx90a,
    .cus = 104,
    .clock_ghz = 1.7,
    .l2_bytes_per_xcd = 8 * detail::mib,
    .l2_bytes_per_cycle_per_xcd = 4096,
    .dram_gb_per_s = 1638.4,
    .power_watts = 300,
}};

/// One of the two dies.
inline constexpr hardware_t mi250{gpu_description_t{
    .name = "mi250",
    .isa = detail::gfx90a,
    .cus = 104,
    .clock_ghz = 1.7,
    .l2_bytes_per_xcd = 8 * detail::mib,
    .l2_bytes_per_cycle_per_xcd = 4096,
    .dram_gb_per_s = 1638.4,
    .power_watts = 250,
}};

}  // namespace gpus

namespace detail {
inline constexpr std::array cdna2_products{
    product_t{&gpus::mi250x, "AMD Instinct MI250X"},
    product_t{&gpus::mi210, "AMD Instinct MI210"},
    product_t{&gpus::mi250, "AMD Instinct MI250"},
};
}  // namespace detail

}  // namespace origami::inline ORIGAMI_ABI
