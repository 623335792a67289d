// NVIDIA Ampere: A100, A800 and A10.
// Sources: NVIDIA's tuning guides, architecture white papers and data sheets; TechPowerUp's GPU database.
// Sustained rates: BF16, from stas00/ml-engineering. Shapes are column-major, so m and n are PTX's n and m.
#pragma once

#include "origami/hardware/nvidia.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

inline constexpr isa_t sm_80 = make_nvidia_isa({.target = "sm_80",
                                                .generation = "ampere",
                                                .max_warps = 64,
                                                .max_blocks = 32,
                                                .shared_kib = 164,
                                                .vector_f32_flops = 128,
                                                .vector_f64_flops = 64},
                                               {
                                                   // mma.sync: type, m, n, k, cycles
                                                   {data_type_t::XFloat32, 8, 16, 8, 8},
                                                   {data_type_t::Half, 8, 16, 16, 8},
                                                   {data_type_t::BFloat16, 8, 16, 16, 8},
                                                   {data_type_t::Int8, 8, 16, 32, 8},
                                                   {data_type_t::Int4, 8, 16, 64, 8},
                                                   {data_type_t::Double, 8, 8, 4, 16},
                                               });

inline constexpr isa_t sm_86 = make_nvidia_isa({.target = "sm_86",
                                                .generation = "ampere",
                                                .max_warps = 48,
                                                .max_blocks = 16,
                                                .shared_kib = 100,
                                                .vector_f32_flops = 256,
                                                .vector_f64_flops = 4},
                                               {
                                                   // mma.sync: type, m, n, k, cycles
                                                   {data_type_t::XFloat32, 8, 16, 8, 16},
                                                   {data_type_t::Half, 8, 16, 16, 16},
                                                   {data_type_t::BFloat16, 8, 16, 16, 16},
                                                   {data_type_t::Int8, 8, 16, 32, 16},
                                                   {data_type_t::Int4, 8, 16, 64, 16},
                                               });

}  // namespace detail

namespace gpus {

// CUs, clock in GHz, L2 in MiB, last-level cache in MiB, DRAM in GB/s, power in W, sustained TFLOP/s
inline constexpr hardware_t a100{detail::describe_product("a100", detail::sm_80, {108, 1.41, 40, 0, 2039, 400})};
inline constexpr hardware_t a100_40gb{
    detail::describe_product("a100-40gb", detail::sm_80, {108, 1.41, 40, 0, 1555, 400})};
inline constexpr hardware_t a100_pcie{
    detail::describe_product("a100-pcie", detail::sm_80, {108, 1.41, 40, 0, 1935, 300, 258})};
inline constexpr hardware_t a100_pcie_40gb{
    detail::describe_product("a100-pcie-40gb", detail::sm_80, {108, 1.41, 40, 0, 1555, 250})};
inline constexpr hardware_t a800{detail::describe_product("a800", detail::sm_80, {108, 1.41, 40, 0, 2039, 400})};
inline constexpr hardware_t a800_pcie{
    detail::describe_product("a800-pcie", detail::sm_80, {108, 1.41, 40, 0, 1935, 300})};
inline constexpr hardware_t a10{detail::describe_product("a10", detail::sm_86, {72, 1.695, 6, 0, 600, 150})};

}  // namespace gpus

namespace detail {
inline constexpr std::array ampere_products{
    product_t{&gpus::a100, "NVIDIA A100-SXM4-80GB", "a100-80gb a100-sxm a100-sxm4", 80},
    product_t{&gpus::a100_40gb, "NVIDIA A100-SXM4-40GB", "", 40},
    product_t{&gpus::a100_pcie, "NVIDIA A100 80GB PCIe", "a100-pcie-80gb", 80},
    product_t{&gpus::a100_pcie_40gb, "NVIDIA A100-PCIE-40GB", "a100-40gb-pcie", 40},
    product_t{&gpus::a800, "NVIDIA A800-SXM4-80GB", "a800-80gb a800-sxm a800-sxm4", 80},
    product_t{&gpus::a800_pcie, "NVIDIA A800 80GB PCIe", "a800-pcie-80gb", 80},
    product_t{&gpus::a10, "NVIDIA A10"},
};
}  // namespace detail

}  // namespace origami::inline ORIGAMI_ABI
