// Seeded problems and kernels that reach every mechanism of the model, the same at compile time and at run time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "origami/select.hpp"

/// The engines of <random> are not constexpr.
class random_t {
 public:
  constexpr explicit random_t(std::uint64_t seed) : state_(seed * 0x9E3779B97F4A7C15) {}

  constexpr std::size_t draw_below(std::size_t limit) {
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return (state_ >> 33U) % limit;
  }

  template <class Value, class... Others>
  constexpr Value draw_from(Value first, Others... others) {
    return std::array<Value, 1 + sizeof...(Others)>{first,
                                                    static_cast<Value>(others)...}[draw_below(1 + sizeof...(Others))];
  }

 private:
  std::uint64_t state_;
};

struct sample_t {
  origami::problem_t problem;
  origami::hardware_t gpu;
  std::array<origami::config_t, 6> configs;
};

constexpr origami::problem_t make_random_problem(random_t& random) {
  using enum origami::data_type_t;
  using origami::transpose_t;
  const auto draw_dimension = [&random] { return 1 + random.draw_below(std::size_t{64} << random.draw_below(10)); };
  const origami::data_type_t type =
      random.draw_from(Half, BFloat16, Float8, Float4, Int8, XFloat32, Double, ComplexFloat);
  const std::size_t block = type == Float4 ? 32 : 0;
  return {.size = {draw_dimension(), draw_dimension(), draw_dimension()},
          .batch = random.draw_from(1U, 1, 3),
          .a_transpose = random.draw_from(transpose_t::T, transpose_t::N),
          .b_transpose = random.draw_from(transpose_t::T, transpose_t::N),
          .a_dtype = type,
          .b_dtype = type,
          .a_mx_block_size = block,
          .b_mx_block_size = block};
}

constexpr origami::config_t make_random_config(random_t& random) {
  using enum origami::target_t;
  return {
      .mt = {16 * (1 + random.draw_below(12)), 16 * (1 + random.draw_below(12)), random.draw_from(16U, 32, 64, 128)},
      .workgroup_mapping = random.draw_from(0, 8, -4),
      .cache_hints_b = random.draw_from(0, 0, 4),
      .workspace_size = random.draw_from(0U, 1 << 27),
      .target = random.draw_from(tensilelite, tensilelite, triton, composable_kernel),
      .stages = random.draw_from(0, 2, 3),
      .split_k = random.draw_from(0, 0, 0, 3)};
}

/// A prime, so that consecutive seeds reach different generations and all seeds reach every GPU.
inline constexpr std::size_t gpu_stride = 101;

/// Its first config runs on every GPU. Each is tagged with its index.
constexpr sample_t make_sample(std::size_t seed) {
  random_t random(seed);
  sample_t sample{make_random_problem(random),
                  origami::gpus::all[seed * gpu_stride % origami::gpus::all.size()],
                  {{{.mt = {32, 32, 32}}}}};
  for (std::size_t index = 1; index < sample.configs.size(); ++index) {
    sample.configs[index] = make_random_config(random);
    sample.configs[index].index = index;
  }
  return sample;
}
