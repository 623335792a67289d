// CDNA 3: Instinct MI300 series.
// Sources: ROCm's GPU specifications and profiler, AMD's matrix instruction calculator, LLVM's AMDGPU back end.
// Sustained rates: BF16, from AMD's "Measuring Max-Achievable FLOPs".
#pragma once

#include "origami/hardware/table.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

inline constexpr isa_t gfx942{
    .target = "gfx942",
    .generation = "cdna3",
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
    .l1_bytes = 32 * kib,
    .l1_bytes_per_cycle = 64,  // The profiler assumes 128, but RRZE-HPC/gpu-benches measures 61.
    .cache_line_bytes = 128,
    .direct_to_lds_bytes = 4,
    .vector_f32_flops = 256,
    .vector_f64_flops = 128,
    .instructions =
        {
            // type, m, n, k, cycles, blocks
            {data_type_t::Double, 16, 16, 4, 32},      {data_type_t::Double, 4, 4, 4, 16, 4},
            {data_type_t::Float, 16, 16, 4, 32},       {data_type_t::Float, 32, 32, 2, 64},
            {data_type_t::Float, 32, 32, 1, 64, 2},    {data_type_t::Float, 16, 16, 1, 32, 4},
            {data_type_t::Float, 4, 4, 1, 8, 16},      {data_type_t::XFloat32, 16, 16, 8, 16},
            {data_type_t::XFloat32, 32, 32, 4, 32},    {data_type_t::Half, 16, 16, 16, 16},
            {data_type_t::Half, 32, 32, 8, 32},        {data_type_t::Half, 32, 32, 4, 64, 2},
            {data_type_t::Half, 16, 16, 4, 32, 4},     {data_type_t::Half, 4, 4, 4, 8, 16},
            {data_type_t::BFloat16, 16, 16, 16, 16},   {data_type_t::BFloat16, 32, 32, 8, 32},
            {data_type_t::BFloat16, 32, 32, 4, 64, 2}, {data_type_t::BFloat16, 16, 16, 4, 32, 4},
            {data_type_t::BFloat16, 4, 4, 4, 8, 16},   {data_type_t::Float8, 16, 16, 32, 16},
            {data_type_t::Float8, 32, 32, 16, 32},     {data_type_t::Int8, 16, 16, 32, 16},
            {data_type_t::Int8, 32, 32, 16, 32},       {data_type_t::Int8, 32, 32, 4, 64, 2},
            {data_type_t::Int8, 16, 16, 4, 32, 4},     {data_type_t::Int8, 4, 4, 4, 8, 16},
        },
};

}  // namespace detail

namespace gpus {

inline constexpr hardware_t mi300x{gpu_description_t{
    .name = "mi300x",
    .isa = detail::gfx942,
    .cus = 304,
    .xcds = 8,
    .clock_ghz = 2.1,
    .l2_bytes_per_xcd = 4 * detail::mib,
    .l2_bytes_per_cycle_per_xcd = 2048,
    .llc_bytes = 256 * detail::mib,
    .dram_gb_per_s = 5300,
    .power_watts = 750,
    .sustained_tflops = 708,
}};

inline constexpr hardware_t mi325x{gpu_description_t{
    .name = "mi325x",
    .isa = detail::gfx942,
    .cus = 304,
    .xcds = 8,
    .clock_ghz = 2.1,
    .l2_bytes_per_xcd = 4 * detail::mib,
    .l2_bytes_per_cycle_per_xcd = 2048,
    .llc_bytes = 256 * detail::mib,
    .dram_gb_per_s = 6000,
    .power_watts = 1000,
    .sustained_tflops = 843,
}};

inline constexpr hardware_t mi300a{gpu_description_t{
    .name = "mi300a",
    .isa = detail::gfx942,
    .cus = 228,
    .xcds = 6,
    .clock_ghz = 2.1,
    .l2_bytes_per_xcd = 4 * detail::mib,
    .l2_bytes_per_cycle_per_xcd = 2048,
    .llc_bytes = 256 * detail::mib,
    .dram_gb_per_s = 5300,
    .power_watts = 750,
}};

/// It has no data sheet. Assumed: the clock of a published run (carlushuang/gcnasm), and MI300X's caches and DRAM.
inline constexpr hardware_t mi308x{gpu_description_t{
    .name = "mi308x",
    .isa = detail::gfx942,
    .cus = 80,
    .xcds = 4,
    .clock_ghz = 1.42,
    .l2_bytes_per_xcd = 4 * detail::mib,
    .l2_bytes_per_cycle_per_xcd = 2048,
    .llc_bytes = 256 * detail::mib,
    .dram_gb_per_s = 5300,
}};

/// Assumed: an MI308X in all but its CUs.
inline constexpr hardware_t mi308xhf{gpu_description_t{
    .name = "mi308xhf",
    .isa = detail::gfx942,
    .cus = 64,
    .xcds = 4,
    .clock_ghz = 1.42,
    .l2_bytes_per_xcd = 4 * detail::mib,
    .l2_bytes_per_cycle_per_xcd = 2048,
    .llc_bytes = 256 * detail::mib,
    .dram_gb_per_s = 5300,
}};

/// Pre-release silicon. Assumed: the figures of the MI300A.
inline constexpr hardware_t mi300a_a0{gpu_description_t{
    .name = "mi300a_a0",
    .isa = detail::rename_target(detail::gfx942, "gfx940"),
    .cus = 228,
    .xcds = 6,
    .clock_ghz = 2.1,
    .l2_bytes_per_xcd = 4 * detail::mib,
    .l2_bytes_per_cycle_per_xcd = 2048,
    .llc_bytes = 256 * detail::mib,
    .dram_gb_per_s = 5300,
}};

/// Pre-release silicon. Assumed: the figures of the MI300X.
inline constexpr hardware_t mi300x_a0{gpu_description_t{
    .name = "mi300x_a0",
    .isa = detail::rename_target(detail::gfx942, "gfx941"),
    .cus = 304,
    .xcds = 8,
    .clock_ghz = 2.1,
    .l2_bytes_per_xcd = 4 * detail::mib,
    .l2_bytes_per_cycle_per_xcd = 2048,
    .llc_bytes = 256 * detail::mib,
    .dram_gb_per_s = 5300,
}};

}  // namespace gpus

namespace detail {
inline constexpr std::array cdna3_products{
    product_t{&gpus::mi300x, "AMD Instinct MI300X", "mi300x-hf"},
    product_t{&gpus::mi325x, "AMD Instinct MI325X", "mi325"},
    product_t{&gpus::mi300a, "AMD Instinct MI300A"},
    product_t{&gpus::mi308x, "AMD Instinct MI308X"},
    product_t{&gpus::mi308xhf, "AMD Instinct MI308XHF"},
    product_t{&gpus::mi300a_a0, "AMD Instinct MI300A"},
    product_t{&gpus::mi300x_a0, "AMD Instinct MI300X"},
};
}  // namespace detail

}  // namespace origami::inline ORIGAMI_ABI
