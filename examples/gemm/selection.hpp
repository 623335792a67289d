// The configs that the kernel supports, and the subset that the example compiles. There is no GPU code here.
#pragma once

#include "layout.hpp"
#include "origami/origami.hpp"

#ifdef GEMM_PROFILE  // The path of a header from `origami calibrate`, in quotes.
#include GEMM_PROFILE
#endif

namespace gemm {

#ifdef GEMM_PROFILE
inline constexpr origami::profile_t profile = origami::profile;
#else
inline constexpr origami::profile_t profile;
#endif

constexpr origami::problem_t make_problem(origami::dim3_t size) {
  using enum origami::data_type_t;
  return {.size = size, .a_transpose = origami::transpose_t::T, .a_dtype = Half, .b_dtype = Half, .d_dtype = Float};
}

/// Every config of the kernel that can run on `gpu`.
constexpr auto make_candidates(const origami::hardware_t& gpu) {
  // Hopper's fastest instruction is wgmma, but the kernel uses mma.sync.
  const origami::dim3_t instruction = gpu.isa.generation == "hopper"
                                          ? origami::dim3_t{8, 16, 16}
                                          : gpu.get_recommended_matrix_instruction(origami::data_type_t::Half);
  const origami::kernel_space_t space{
      .m = {32, 64, 128, 256},
      .n = {32, 64, 96, 128, 256},
      .k = {32, 64, 128},
      .stages = {2, 4},
      .base = {.mi = instruction, .workgroup_mapping = 8, .target = origami::target_t::generic},
  };
  return origami::candidates<120>(make_problem({}), gpu, space, [&](const origami::config_t& config) {
    constexpr std::size_t max_lane_outputs = 128;  // With more, the compiler spills on CDNA.
    const auto threads = static_cast<std::size_t>(config.waves) * static_cast<std::size_t>(gpu.isa.wave_size);
    return select_waves_m(config) != 0 && config.mt.mn() <= max_lane_outputs * threads;
  });
}

inline constexpr origami::dim3_t known_size = {2048, 1536, 1024};

constexpr origami::config_t select_known_shape_config(const origami::hardware_t& gpu) {
  return origami::select_config(make_problem(known_size), gpu, make_candidates(gpu), profile).config;
}

/// For shapes that are known only at run time.
constexpr auto select_kernel_set(const origami::hardware_t& gpu) {
  const origami::weighted_problem_t workload[] = {
      {make_problem({4096, 16, 4096}), 4}, {make_problem({4096, 256, 4096}), 2}, {make_problem({4096, 4096, 4096})},
      {make_problem({1024, 1024, 1024})},  {make_problem({256, 256, 2048})},
  };
  return origami::choose_kernels<3>(workload, gpu, make_candidates(gpu), profile);
}

}  // namespace gemm
