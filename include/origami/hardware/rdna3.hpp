// RDNA 3 and 3.5: Radeon RX 7000 and PRO W7000 series, and integrated GPUs. Registers are those of wave32.
// Sources: ROCm's GPU specifications and profiler, AMD's matrix instruction calculator, LLVM's AMDGPU back end.
// Boost clocks, DRAM and power: TechPowerUp's GPU database. Sustained rates: FP16, the best that PyTorch users report.
#pragma once

#include "origami/hardware/table.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

inline constexpr isa_t gfx1100{
    .target = "gfx1100",
    .generation = "rdna3",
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
    .l1_bytes_per_cycle = 128,  // Known for RDNA 3.5, assumed for RDNA 3.
    .cache_line_bytes = 128,
    .direct_to_lds_bytes = 0,
    .vector_f32_flops = 256,  // With dual issue.
    .vector_f64_flops = 4,    // Assumed: 1/64 of that.
    .instructions =
        {
            // type, m, n, k, cycles
            {data_type_t::Half, 16, 16, 16, 32},
            {data_type_t::BFloat16, 16, 16, 16, 32},
            {data_type_t::Int8, 16, 16, 16, 32},
            {data_type_t::Int4, 16, 16, 16, 16},
        },
};

constexpr isa_t reduce_register_file(label_t target) {
  isa_t isa = rename_target(gfx1100, target);
  isa.registers_per_simd_lane = 1024;
  isa.register_granule = 16;
  return isa;
}

inline constexpr isa_t gfx1101 = rename_target(gfx1100, "gfx1101");
inline constexpr isa_t gfx1102 = reduce_register_file("gfx1102");
inline constexpr isa_t gfx1103 = reduce_register_file("gfx1103");
inline constexpr isa_t gfx1150 = reduce_register_file("gfx1150");
inline constexpr isa_t gfx1151 = rename_target(gfx1100, "gfx1151");
inline constexpr isa_t gfx1152 = reduce_register_file("gfx1152");
inline constexpr isa_t gfx1153 = reduce_register_file("gfx1153");

}  // namespace detail

namespace gpus {

// CUs, clock in GHz, L2 in MiB, last-level cache in MiB, DRAM in GB/s, power in W, sustained TFLOP/s
inline constexpr hardware_t rx7900xtx{
    detail::describe_product("rx7900xtx", detail::gfx1100, {96, 2.5, 6, 96, 960, 355, 105})};
inline constexpr hardware_t w7900{detail::describe_product("w7900", detail::gfx1100, {96, 2.495, 6, 96, 864, 295})};
inline constexpr hardware_t rx7900xt{
    detail::describe_product("rx7900xt", detail::gfx1100, {84, 2.394, 6, 80, 800, 300})};
inline constexpr hardware_t rx7900gre{
    detail::describe_product("rx7900gre", detail::gfx1100, {80, 2.245, 6, 64, 576, 260})};
inline constexpr hardware_t rx7900m{detail::describe_product("rx7900m", detail::gfx1100, {72, 2.09, 6, 64, 576, 180})};
inline constexpr hardware_t rx7800xt{
    detail::describe_product("rx7800xt", detail::gfx1101, {60, 2.43, 4, 64, 624, 263})};
inline constexpr hardware_t rx7800m{detail::describe_product("rx7800m", detail::gfx1101, {60, 2.335, 4, 48, 432, 180})};
inline constexpr hardware_t rx7700xt{
    detail::describe_product("rx7700xt", detail::gfx1101, {54, 2.544, 4, 48, 432, 245})};
inline constexpr hardware_t rx7700{detail::describe_product("rx7700", detail::gfx1101, {40, 2.6, 4, 64, 622, 200})};
inline constexpr hardware_t rx7600{detail::describe_product("rx7600", detail::gfx1102, {32, 2.655, 2, 32, 288, 165})};
inline constexpr hardware_t rx7600xt{
    detail::describe_product("rx7600xt", detail::gfx1102, {32, 2.755, 2, 32, 288, 190})};
inline constexpr hardware_t rx7650gre{
    detail::describe_product("rx7650gre", detail::gfx1102, {32, 2.695, 2, 32, 288, 165})};
inline constexpr hardware_t rx7700s{detail::describe_product("rx7700s", detail::gfx1102, {32, 2.5, 2, 32, 288, 100})};
inline constexpr hardware_t rx7600mxt{
    detail::describe_product("rx7600mxt", detail::gfx1102, {32, 2.469, 2, 32, 288, 120})};
inline constexpr hardware_t rx7600m{detail::describe_product("rx7600m", detail::gfx1102, {28, 2.41, 2, 32, 256, 90})};
inline constexpr hardware_t rx7600s{detail::describe_product("rx7600s", detail::gfx1102, {28, 2.2, 2, 32, 256, 75})};
/// With 10.8 Gbps GDDR6. Its power limit holds it far below this clock.
inline constexpr hardware_t rx7400{detail::describe_product("rx7400", detail::gfx1102, {28, 2.3, 2, 32, 173, 55})};

// Integrated GPUs share the system memory. These have 256-bit LPDDR5X-8000.
inline constexpr hardware_t radeon8060s{
    detail::describe_product("radeon8060s", detail::gfx1151, {40, 2.9, 2, 32, 256})};
inline constexpr hardware_t radeon8050s{
    detail::describe_product("radeon8050s", detail::gfx1151, {32, 2.8, 2, 32, 256})};

// Assumed: 128-bit LPDDR5X-7500.
inline constexpr hardware_t radeon890m{detail::describe_product("radeon890m", detail::gfx1150, {16, 2.9, 2, 0, 120})};
inline constexpr hardware_t radeon880m{detail::describe_product("radeon880m", detail::gfx1150, {12, 2.9, 2, 0, 120})};
inline constexpr hardware_t radeon860m{detail::describe_product("radeon860m", detail::gfx1152, {8, 3.0, 1, 0, 120})};
inline constexpr hardware_t radeon840m{detail::describe_product("radeon840m", detail::gfx1152, {4, 2.9, 1, 0, 120})};

// Assumed: 128-bit DDR5-5600, and the 820M's clock. The clocks of the 700M series depend on the processor.
inline constexpr hardware_t radeon820m{detail::describe_product("radeon820m", detail::gfx1153, {2, 2.8, 1, 0, 89.6})};
inline constexpr hardware_t radeon780m{detail::describe_product("radeon780m", detail::gfx1103, {12, 2.7, 2, 0, 89.6})};
inline constexpr hardware_t radeon760m{detail::describe_product("radeon760m", detail::gfx1103, {8, 2.6, 2, 0, 89.6})};
inline constexpr hardware_t radeon740m{detail::describe_product("radeon740m", detail::gfx1103, {4, 2.5, 2, 0, 89.6})};

}  // namespace gpus

namespace detail {
inline constexpr std::array rdna3_products{
    product_t{&gpus::rx7900xtx, "AMD Radeon RX 7900 XTX"},
    product_t{&gpus::w7900, "AMD Radeon PRO W7900", "w7900-dual-slot"},
    product_t{&gpus::rx7900xt, "AMD Radeon RX 7900 XT"},
    product_t{&gpus::rx7900gre, "AMD Radeon RX 7900 GRE"},
    product_t{&gpus::rx7900m, "AMD Radeon RX 7900M"},
    product_t{&gpus::rx7800xt, "AMD Radeon RX 7800 XT"},
    product_t{&gpus::rx7800m, "AMD Radeon RX 7800M"},
    product_t{&gpus::rx7700xt, "AMD Radeon RX 7700 XT"},
    product_t{&gpus::rx7700, "AMD Radeon RX 7700"},
    product_t{&gpus::rx7600, "AMD Radeon RX 7600"},
    product_t{&gpus::rx7600xt, "AMD Radeon RX 7600 XT"},
    product_t{&gpus::rx7650gre, "AMD Radeon RX 7650 GRE"},
    product_t{&gpus::rx7700s, "AMD Radeon RX 7700S"},
    product_t{&gpus::rx7600mxt, "AMD Radeon RX 7600M XT"},
    product_t{&gpus::rx7600m, "AMD Radeon RX 7600M"},
    product_t{&gpus::rx7600s, "AMD Radeon RX 7600S"},
    product_t{&gpus::rx7400, "AMD Radeon RX 7400"},
    product_t{&gpus::radeon8060s, "AMD Radeon 8060S Graphics"},
    product_t{&gpus::radeon8050s, "AMD Radeon 8050S Graphics"},
    product_t{&gpus::radeon890m, "AMD Radeon 890M Graphics"},
    product_t{&gpus::radeon880m, "AMD Radeon 880M Graphics"},
    product_t{&gpus::radeon860m, "AMD Radeon 860M Graphics"},
    product_t{&gpus::radeon840m, "AMD Radeon 840M Graphics"},
    product_t{&gpus::radeon820m, "AMD Radeon 820M Graphics"},
    product_t{&gpus::radeon780m, "AMD Radeon 780M Graphics"},
    product_t{&gpus::radeon760m, "AMD Radeon 760M Graphics"},
    product_t{&gpus::radeon740m, "AMD Radeon 740M Graphics"},
};
}  // namespace detail

}  // namespace origami::inline ORIGAMI_ABI
