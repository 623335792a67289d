// NVIDIA Blackwell: B200, GB200 (one of its two GPUs) and GeForce RTX 5090.
// Sources: NVIDIA's tuning guides, architecture white papers and data sheets; TechPowerUp's GPU database.
// Sustained rates: BF16, from stas00/ml-engineering. Shapes are column-major, so m and n are PTX's n and m.
#pragma once

#include "origami/hardware/nvidia.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

inline constexpr isa_t sm_100 =
    make_nvidia_isa({.target = "sm_100",
                     .generation = "blackwell",
                     .max_warps = 64,
                     .max_blocks = 32,
                     .shared_kib = 228,
                     .vector_f32_flops = 256,
                     .vector_f64_flops = 128,
                     .tensor_memory_kib = 256},
                    {
                        // tcgen05.mma: type, m, n, k, cycles, blocks, scale_block, waves, is_asynchronous
                        {data_type_t::XFloat32, 8, 128, 8, 4, 1, 0, 4, true},
                        {data_type_t::Half, 8, 128, 16, 4, 1, 0, 4, true},
                        {data_type_t::BFloat16, 8, 128, 16, 4, 1, 0, 4, true},
                        {data_type_t::Float8, 8, 128, 32, 4, 1, 32, 4, true},
                        {data_type_t::Int8, 8, 128, 32, 4, 1, 0, 4, true},
                        {data_type_t::Float6, 8, 128, 32, 4, 1, 32, 4, true},
                        {data_type_t::Float4, 8, 128, 64, 4, 1, 16, 4, true},
                        // With n = 64 it uses half of the data path.
                        {data_type_t::XFloat32, 8, 64, 8, 4, 1, 0, 4, true},
                        {data_type_t::Half, 8, 64, 16, 4, 1, 0, 4, true},
                        {data_type_t::BFloat16, 8, 64, 16, 4, 1, 0, 4, true},
                        {data_type_t::Float8, 8, 64, 32, 4, 1, 0, 4, true},
                        {data_type_t::Int8, 8, 64, 32, 4, 1, 0, 4, true},
                        // mma.sync. Assumed: the rates of sm_80, and FP8 as two FP16 instructions.
                        {data_type_t::XFloat32, 8, 16, 8, 8},
                        {data_type_t::Half, 8, 16, 16, 8},
                        {data_type_t::BFloat16, 8, 16, 16, 8},
                        {data_type_t::Float8, 8, 16, 32, 16},
                        {data_type_t::Int8, 8, 16, 32, 8},
                        {data_type_t::Double, 8, 8, 4, 16},
                    });

/// With the rates of a GeForce, which accumulates in FP32 at half the rate of the workstation products, FP4 excepted.
inline constexpr isa_t sm_120 = make_nvidia_isa({.target = "sm_120",
                                                 .generation = "blackwell_rtx",
                                                 .max_warps = 48,
                                                 .max_blocks = 24,
                                                 .shared_kib = 100,
                                                 .vector_f32_flops = 256,
                                                 .vector_f64_flops = 4},
                                                {
                                                    // mma.sync: type, m, n, k, cycles, blocks, scale_block
                                                    {data_type_t::XFloat32, 8, 16, 8, 32},
                                                    {data_type_t::Half, 8, 16, 16, 32},
                                                    {data_type_t::BFloat16, 8, 16, 16, 32},
                                                    {data_type_t::Float8, 8, 16, 32, 32, 1, 32},
                                                    {data_type_t::Int8, 8, 16, 32, 16},
                                                    {data_type_t::Float6, 8, 16, 32, 32, 1, 32},
                                                    {data_type_t::Float4, 8, 16, 64, 16, 1, 16},
                                                });

}  // namespace detail

namespace gpus {

// The B200's DRAM bandwidth is the one that its driver reports. Assumed: the GB200 has its L2.
// CUs, clock in GHz, L2 in MiB, last-level cache in MiB, DRAM in GB/s, power in W, sustained TFLOP/s
inline constexpr hardware_t gb200{detail::describe_product("gb200", detail::sm_100, {152, 2.062, 126, 0, 8000, 1200})};
inline constexpr hardware_t b200{
    detail::describe_product("b200", detail::sm_100, {148, 1.965, 126, 0, 7700, 1000, 1439})};
inline constexpr hardware_t rtx5090{
    detail::describe_product("rtx5090", detail::sm_120, {170, 2.407, 96, 0, 1792, 575})};

}  // namespace gpus

namespace detail {
inline constexpr std::array blackwell_products{
    product_t{&gpus::gb200, "NVIDIA GB200", "", 186},
    product_t{&gpus::b200, "NVIDIA B200", "b200-sxm b200-sxm6", 180},
    product_t{&gpus::rtx5090, "NVIDIA GeForce RTX 5090"},
};
}  // namespace detail

}  // namespace origami::inline ORIGAMI_ABI
