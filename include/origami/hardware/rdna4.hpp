// RDNA 4: Radeon RX 9000 and AI PRO R9000 series. Registers are those of wave32.
// Sources: ROCm's GPU specifications and profiler, AMD's matrix instruction calculator, LLVM's AMDGPU back end.
// Boost clocks, DRAM and power: TechPowerUp's GPU database. Sustained rates: FP16, the best that PyTorch users report.
#pragma once

#include "origami/hardware/table.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

inline constexpr isa_t gfx1201{
    .target = "gfx1201",
    .generation = "rdna4",
    .wave_size = 32,
    .simds_per_cu = 2,
    .cus_per_wgp = 2,
    .max_waves_per_simd = 16,
    .max_workgroups_per_cu = 16,
    .max_waves_per_workgroup = 32,
    .registers_per_simd_lane = 1536,
    .max_registers_per_wave = 256,
    .register_granule = 24,
    .lds_bytes_per_cu = 64 * kib,
    .lds_bytes_per_cycle = 128,  // Assumed: 32 banks of 4 bytes.
    .l1_bytes = 32 * kib,
    .l1_bytes_per_cycle = 128,  // Assumed: as on RDNA 3.5.
    .cache_line_bytes = 128,
    .direct_to_lds_bytes = 0,
    .vector_f32_flops = 256,  // With dual issue.
    .vector_f64_flops = 4,    // Assumed: 1/64 of that.
    .instructions =
        {
            // type, m, n, k, cycles
            {data_type_t::Half, 16, 16, 16, 16},
            {data_type_t::BFloat16, 16, 16, 16, 16},
            {data_type_t::Float8, 16, 16, 16, 8},
            {data_type_t::Int8, 16, 16, 16, 8},
            {data_type_t::Int4, 16, 16, 32, 8},
            {data_type_t::Int4, 16, 16, 16, 8},
        },
};

inline constexpr isa_t gfx1200 = rename_target(gfx1201, "gfx1200");

}  // namespace detail

namespace gpus {

// CUs, clock in GHz, L2 in MiB, last-level cache in MiB, DRAM in GB/s, power in W, sustained TFLOP/s
inline constexpr hardware_t rx9070xt{
    detail::describe_product("rx9070xt", detail::gfx1201, {64, 2.97, 8, 64, 640, 304, 133})};
inline constexpr hardware_t r9700{detail::describe_product("r9700", detail::gfx1201, {64, 2.92, 8, 64, 640, 300})};
inline constexpr hardware_t rx9070{detail::describe_product("rx9070", detail::gfx1201, {56, 2.52, 8, 64, 640, 220})};
inline constexpr hardware_t rx9070gre{
    detail::describe_product("rx9070gre", detail::gfx1201, {48, 2.79, 6, 48, 432, 220})};
inline constexpr hardware_t rx9060xt{
    detail::describe_product("rx9060xt", detail::gfx1200, {32, 3.13, 4, 32, 320, 160})};
/// Assumed: the clock.
inline constexpr hardware_t rx9060xtlp{
    detail::describe_product("rx9060xtlp", detail::gfx1200, {32, 3.05, 4, 32, 320, 140})};
/// Assumed: 18 Gbps GDDR6, where TechPowerUp lists that of the XT.
inline constexpr hardware_t rx9060{detail::describe_product("rx9060", detail::gfx1200, {28, 2.99, 4, 32, 288, 132})};

}  // namespace gpus

namespace detail {
inline constexpr std::array rdna4_products{
    product_t{&gpus::rx9070xt, "AMD Radeon RX 9070 XT"},
    product_t{&gpus::r9700, "AMD Radeon AI PRO R9700", "r9700s"},
    product_t{&gpus::rx9070, "AMD Radeon RX 9070"},
    product_t{&gpus::rx9070gre, "AMD Radeon RX 9070 GRE"},
    product_t{&gpus::rx9060xt, "AMD Radeon RX 9060 XT", "rx9060xt-16gb rx9060xt-8gb"},
    product_t{&gpus::rx9060xtlp, "AMD Radeon RX 9060 XT LP"},
    product_t{&gpus::rx9060, "AMD Radeon RX 9060"},
};
}  // namespace detail

}  // namespace origami::inline ORIGAMI_ABI
