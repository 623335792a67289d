// NVIDIA Hopper: H100, H200, GH200, H800 and H20.
// Sources: NVIDIA's tuning guides, architecture white papers and data sheets; TechPowerUp's GPU database.
// Sustained rates: BF16, from stas00/ml-engineering. Shapes are column-major, so m and n are PTX's n and m.
#pragma once

#include "origami/hardware/nvidia.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

inline constexpr isa_t sm_90 =
    make_nvidia_isa({.target = "sm_90",
                     .generation = "hopper",
                     .max_warps = 64,
                     .max_blocks = 32,
                     .shared_kib = 228,
                     .vector_f32_flops = 256,
                     .vector_f64_flops = 128},
                    {
                        // wgmma: type, m, n, k, cycles, blocks, scale_block, waves, is_asynchronous
                        {data_type_t::XFloat32, 8, 64, 8, 4, 1, 0, 4, true},
                        {data_type_t::Half, 8, 64, 16, 4, 1, 0, 4, true},
                        {data_type_t::BFloat16, 8, 64, 16, 4, 1, 0, 4, true},
                        {data_type_t::Float8, 8, 64, 32, 4, 1, 0, 4, true},
                        {data_type_t::Int8, 8, 64, 32, 4, 1, 0, 4, true},
                        // mma.sync reaches under two thirds of wgmma's rate, and runs FP8 as two FP16 instructions.
                        {data_type_t::XFloat32, 8, 16, 8, 6},
                        {data_type_t::Half, 8, 16, 16, 6},
                        {data_type_t::BFloat16, 8, 16, 16, 6},
                        {data_type_t::Float8, 8, 16, 32, 12},
                        {data_type_t::Int8, 8, 16, 32, 6},
                        {data_type_t::Double, 8, 16, 4, 16},
                    });

/// The export models have about 1 TFLOP/s of FP64, and `matrix_cycle_factor` times the cycles for other types.
constexpr isa_t make_export_hopper(int matrix_cycle_factor, int vector_f64_flops) {
  isa_t isa = scale_matrix_cycles(
      sm_90, [=](data_type_t type) { return type == data_type_t::Double ? 0 : matrix_cycle_factor; });
  isa.vector_f64_flops = vector_f64_flops;
  return isa;
}

inline constexpr isa_t sm_90_h800 = make_export_hopper(1, 4);
inline constexpr isa_t sm_90_h20 = make_export_hopper(4, 6);

}  // namespace detail

namespace gpus {

// Assumed: the L2 of the H200 for every product with its six memory stacks, and the clock of the H100 for the H800.
// CUs, clock in GHz, L2 in MiB, last-level cache in MiB, DRAM in GB/s, power in W, sustained TFLOP/s
inline constexpr hardware_t h200{detail::describe_product("h200", detail::sm_90, {132, 1.98, 60, 0, 4800, 700, 755})};
inline constexpr hardware_t h100{detail::describe_product("h100", detail::sm_90, {132, 1.98, 50, 0, 3350, 700, 786})};
inline constexpr hardware_t gh200{detail::describe_product("gh200", detail::sm_90, {132, 1.98, 60, 0, 4000, 900})};
inline constexpr hardware_t gh200_144gb{
    detail::describe_product("gh200-144gb", detail::sm_90, {132, 1.98, 60, 0, 4900, 900})};
inline constexpr hardware_t h200_nvl{
    detail::describe_product("h200-nvl", detail::sm_90, {132, 1.785, 60, 0, 4800, 600, 665})};
inline constexpr hardware_t h100_nvl{
    detail::describe_product("h100-nvl", detail::sm_90, {132, 1.785, 60, 0, 3900, 400})};
inline constexpr hardware_t h100_pcie{
    detail::describe_product("h100-pcie", detail::sm_90, {114, 1.755, 50, 0, 2000, 350})};
inline constexpr hardware_t h800{detail::describe_product("h800", detail::sm_90_h800, {132, 1.98, 50, 0, 3350, 700})};
inline constexpr hardware_t h800_pcie{
    detail::describe_product("h800-pcie", detail::sm_90_h800, {114, 1.755, 50, 0, 2000, 350})};

// NVIDIA publishes no data sheet: these figures are from press and user reports.
// Assumed: the H20-3e has the DRAM of the H200.
inline constexpr hardware_t h20{detail::describe_product("h20", detail::sm_90_h20, {78, 1.98, 60, 0, 4000, 500, 139})};
inline constexpr hardware_t h20_3e{
    detail::describe_product("h20-3e", detail::sm_90_h20, {78, 1.98, 60, 0, 4800, 500, 139})};

}  // namespace gpus

namespace detail {
inline constexpr std::array hopper_products{
    product_t{&gpus::h200, "NVIDIA H200", "h200-sxm h200-sxm5 h200-141gb", 141},
    product_t{&gpus::h100, "NVIDIA H100 80GB HBM3", "h100-sxm h100-sxm5 h100-sxm5-80gb", 80},
    product_t{&gpus::gh200, "NVIDIA GH200 480GB", "gh200-120gb gh200-96gb gh200-96gb-hbm3", 96},
    product_t{&gpus::gh200_144gb, "NVIDIA GH200 144G HBM3e", "gh200-144gb-hbm3e", 144},
    product_t{&gpus::h200_nvl, "NVIDIA H200 NVL", "", 141},
    product_t{&gpus::h100_nvl, "NVIDIA H100 NVL", "", 94},
    product_t{&gpus::h100_pcie, "NVIDIA H100 PCIe", "h100-pcie-80gb", 80},
    product_t{&gpus::h800, "NVIDIA H800", "h800-sxm h800-sxm5", 80},
    product_t{&gpus::h800_pcie, "NVIDIA H800 PCIe", "", 80},
    product_t{&gpus::h20, "NVIDIA H20", "", 96},
    product_t{&gpus::h20_3e, "NVIDIA H20-3e", "", 141},
};
}  // namespace detail

}  // namespace origami::inline ORIGAMI_ABI
