// CDNA 1: Instinct MI100.
// Sources: ROCm's GPU specifications and profiler, AMD's matrix instruction calculator, LLVM's AMDGPU back end.
#pragma once

#include "origami/hardware/table.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

inline constexpr isa_t gfx908{
    .target = "gfx908",
    .generation = "cdna1",
    .wave_size = 64,
    .simds_per_cu = 4,
    .max_waves_per_simd = 10,
    .max_workgroups_per_cu = 16,
    .max_waves_per_workgroup = 16,
    .registers_per_simd_lane = 512,  // Two files of 256, one for accumulators, taken as one.
    .max_registers_per_wave = 512,
    .register_granule = 4,
    .lds_bytes_per_cu = 64 * kib,
    .lds_bytes_per_cycle = 128,
    .l1_bytes = 16 * kib,
    .l1_bytes_per_cycle = 64,
    .cache_line_bytes = 64,
    .direct_to_lds_bytes = 4,
    .vector_f32_flops = 128,
    .vector_f64_flops = 64,
    .instructions =
        {
            // type, m, n, k, cycles, blocks
            {data_type_t::Float, 16, 16, 4, 32},       {data_type_t::Float, 32, 32, 2, 64},
            {data_type_t::Float, 32, 32, 1, 64, 2},    {data_type_t::Float, 16, 16, 1, 32, 4},
            {data_type_t::Float, 4, 4, 1, 8, 16},      {data_type_t::Half, 16, 16, 16, 32},
            {data_type_t::Half, 32, 32, 8, 64},        {data_type_t::Half, 32, 32, 4, 64, 2},
            {data_type_t::Half, 16, 16, 4, 32, 4},     {data_type_t::Half, 4, 4, 4, 8, 16},
            {data_type_t::BFloat16, 16, 16, 8, 32},    {data_type_t::BFloat16, 32, 32, 4, 64},
            {data_type_t::BFloat16, 32, 32, 2, 64, 2}, {data_type_t::BFloat16, 16, 16, 2, 32, 4},
            {data_type_t::BFloat16, 4, 4, 2, 8, 16},   {data_type_t::Int8, 16, 16, 16, 32},
            {data_type_t::Int8, 32, 32, 8, 64},        {data_type_t::Int8, 32, 32, 4, 64, 2},
            {data_type_t::Int8, 16, 16, 4, 32, 4},     {data_type_t::Int8, 4, 4, 4, 8, 16},
        },
};

}  // namespace detail

namespace gpus {

inline constexpr hardware_t mi100{gpu_description_t{
    .name = "mi100",
    .isa = detail::gfx908,
    .cus = 120,
    .clock_ghz = 1.502,
    .l2_bytes_per_xcd = 8 * detail::mib,
    .l2_bytes_per_cycle_per_xcd = 2048,
    .dram_gb_per_s = 1228.8,
    .power_watts = 300,
}};

}  // namespace gpus

namespace detail {
inline constexpr std::array cdna1_products{
    product_t{&gpus::mi100, "AMD Instinct MI100"},
};
}  // namespace detail

}  // namespace origami::inline ORIGAMI_ABI
