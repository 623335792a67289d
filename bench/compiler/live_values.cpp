// Prints what the register weights multiply, for fit_registers.py, so that the fit needs no copy of the model.
//
// Input, a kernel on each line: target type scale_block is_aligned a_is_k_major b_is_k_major block_m block_n block_k
// waves stages waves_per_eu instruction_size. Output: backend, register limit, whether the kernel spills
// whatever the weights, and the factor of each weight.

#include <array>
#include <bit>
#include <iostream>
#include <print>
#include <string>

#include "origami/origami.hpp"

namespace {

using namespace origami;
using namespace origami::detail;

void print_factors(const problem_t& problem, const hardware_t& gpu, const config_t& config, bool is_aligned) {
  const auto model = make_evaluator<gemm_operation_t, float>(problem, gpu, classify_config(config), {});
  auto parameters = read_gemm_parameters(make_reader(config));
  resolve_parameters(model.context, parameters);
  const auto resources = compute_gemm_resources(model.context, model.rates, parameters, {is_aligned, is_aligned});
  const auto live =
      compute_live_values(model.context, model.rates, parameters, resources.layout, resources.a, resources.b);
  const float limit = resources.register_limit;
  std::print("{} {} {:d}", std::to_underlying(model.context.backend), limit,
             max(compute_copy_registers(model.context, live, resources.a, limit),
                 live.accumulators + min_fixed_registers) > limit);
  using weights_t = std::array<float, sizeof(register_weights_t) / sizeof(float)>;
  for (std::size_t index = 0; index < weights_t{}.size(); ++index) {
    weights_t unit{};
    unit[index] = 1;
    std::print(" {}", weigh_live_values(model.context, std::bit_cast<register_weights_t>(unit), live));
  }
  std::println();
}

}  // namespace

int main() {
  problem_t problem;
  config_t config{.target = target_t::triton, .family = family_t::triton};
  std::string target;
  std::string type;
  bool is_aligned = false;
  bool a_is_k_major = false;
  bool b_is_k_major = false;
  while (std::cin >> target >> type >> problem.a_mx_block_size >> is_aligned >> a_is_k_major >> b_is_k_major >>
         config.mt.m >> config.mt.n >> config.mt.k >> config.waves >> config.stages >> config.waves_per_eu >>
         config.mi.n) {
    problem.a_dtype = problem.mi_dtype = string_to_datatype(type);
    problem.a_transpose = a_is_k_major ? transpose_t::T : transpose_t::N;
    problem.b_transpose = b_is_k_major ? transpose_t::N : transpose_t::T;
    print_factors(problem, *find_gpu(target), config, is_aligned);
  }
}
