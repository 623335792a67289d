// NVIDIA Ada Lovelace: L40S, L4 and GeForce RTX 4090.
// Sources: NVIDIA's tuning guides, architecture white papers and data sheets; TechPowerUp's GPU database.
// Sustained rates: BF16, from stas00/ml-engineering. Shapes are column-major, so m and n are PTX's n and m.
#pragma once

#include "origami/hardware/nvidia.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

inline constexpr isa_t sm_89 = make_nvidia_isa({.target = "sm_89",
                                                .generation = "ada",
                                                .max_warps = 48,
                                                .max_blocks = 24,
                                                .shared_kib = 100,
                                                .vector_f32_flops = 256,
                                                .vector_f64_flops = 4},
                                               {
                                                   // mma.sync: type, m, n, k, cycles
                                                   {data_type_t::XFloat32, 8, 16, 8, 16},
                                                   {data_type_t::Half, 8, 16, 16, 16},
                                                   {data_type_t::BFloat16, 8, 16, 16, 16},
                                                   {data_type_t::Float8, 8, 16, 32, 16},
                                                   {data_type_t::Int8, 8, 16, 32, 16},
                                                   {data_type_t::Int4, 8, 16, 64, 16},
                                               });

/// A GeForce accumulates in FP32 at half the rate.
inline constexpr isa_t sm_89_geforce = scale_matrix_cycles(
    sm_89, [](data_type_t type) { return type == data_type_t::Int8 || type == data_type_t::Int4 ? 1 : 2; });

}  // namespace detail

namespace gpus {

// Assumed: the L40S has the L2 of the L40, whose die and memory it shares.
// CUs, clock in GHz, L2 in MiB, last-level cache in MiB, DRAM in GB/s, power in W, sustained TFLOP/s
inline constexpr hardware_t l40s{detail::describe_product("l40s", detail::sm_89, {142, 2.52, 96, 0, 864, 350})};
inline constexpr hardware_t rtx4090{
    detail::describe_product("rtx4090", detail::sm_89_geforce, {128, 2.52, 72, 0, 1008, 450})};
inline constexpr hardware_t l4{detail::describe_product("l4", detail::sm_89, {58, 2.04, 48, 0, 300, 72})};

}  // namespace gpus

namespace detail {
inline constexpr std::array ada_products{
    product_t{&gpus::l40s, "NVIDIA L40S"},
    product_t{&gpus::rtx4090, "NVIDIA GeForce RTX 4090"},
    product_t{&gpus::l4, "NVIDIA L4"},
};
}  // namespace detail

}  // namespace origami::inline ORIGAMI_ABI
