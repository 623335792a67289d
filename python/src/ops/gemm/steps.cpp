// Single steps of the model, under the names that AMD's Origami gives them.
#include <nanobind/stl/tuple.h>

#include "origami/gemm.hpp"
#include "record.hpp"
#include "selection.hpp"

namespace origami::python {
namespace {

using kernel_step_t = double (*)(const problem_t&, const hardware_t&, const config_t&, profile_t);

void bind_kernel_step(nb::module_& module, const char* name, kernel_step_t step, const char* doc) {
  module.def(
      name,
      [step](const problem_t& problem, const hardware_t& gpu, const config_t& config,
             const profile_argument_t& profile) { return step(problem, gpu, config, get_profile(profile)); },
      "problem"_a, "hardware"_a, "config"_a, nb::kw_only(), make_profile_keyword(), doc);
}

void bind_arithmetic(nb::module_& module) {
  module.def("calculate_work_utilization", calculate_work_utilization, "problem"_a, "config"_a,
             "The share of the tiles' products that lie inside the problem.");
  module.def("calculate_output_utilization", calculate_output_utilization, "problem"_a, "config"_a,
             "vector_elements"_a = 1, "The share of the tiles' outputs that lie inside the problem.");
  module.def("round_elements_to_128B", round_elements_to_128B, "elements"_a, "bits"_a,
             "The fewest elements, from `elements` on, that fill whole 128-byte lines.");
  module.def("arithmetic_intensity", arithmetic_intensity, "m"_a, "n"_a, "k"_a, "bytes_per_element"_a,
             "Operations for each byte of A, B and D.");
  module.def("emulated_tf32_arithmetic_intensity", emulated_tf32_arithmetic_intensity, "m"_a, "n"_a, "k"_a,
             "bytes_per_element"_a, "The same where each TF32 product takes several of BF16.");
}

void bind_argsort(nb::module_& module) {
  record_t<argsort_result_t>(module, "argsort_result_t", "One entry of argsort_configs.")
      .add_field("index", &argsort_result_t::index, "Into the list; not config_t.index.")
      .add_field("latency", &argsort_result_t::latency);
  module.def(
      "argsort_configs",
      [](const problem_t& problem, const hardware_t& gpu, const configs_argument_t<config_t>& configs, model_t model,
         const profile_argument_t& profile) {
        return argsort_configs(problem, gpu, copy_configs(configs), model, get_profile(profile));
      },
      "problem"_a, "hardware"_a, "configs"_a, "model"_a = model_t::gemm, nb::kw_only(), make_profile_keyword(),
      "The order of rank_configs, without copies of the configs.");
}

}  // namespace

void bind_steps(nb::module_& module) {
  bind_arithmetic(module);
  bind_argsort(module);
  bind_kernel_step(module, "estimate_l2_hit", estimate_l2_hit<>,
                   "The share of the bytes requested from L2 that it serves.");
  bind_kernel_step(module, "estimate_mall_hit", estimate_mall_hit<>,
                   "The share of L2's misses that the last-level cache serves.");
  bind_kernel_step(module, "compute_cvt_overhead", compute_cvt_overhead<>,
                   "Cycles that one k step spends on converting operands.");
  bind_kernel_step(module, "compute_memory_latency", compute_memory_latency<>,
                   "The whole GEMM's cycles at the slowest level of the memory system.");
  bind_kernel_step(module, "compute_tile_latency", compute_tile_latency<>,
                   "Cycles that one workgroup stays on its CU.");
  module.def(
      "compute_l2_hit_rate_global",
      [](const problem_t& problem, const hardware_t& gpu, const config_t& config, std::size_t l2_bytes,
         const profile_argument_t& profile) {
        return compute_l2_hit_rate_global(problem, gpu, config, l2_bytes, get_profile(profile));
      },
      "problem"_a, "hardware"_a, "config"_a, "l2_bytes"_a, nb::kw_only(), make_profile_keyword(),
      "estimate_l2_hit with `l2_bytes` of L2 in each XCD.");
  module.def(
      "compute_cu_occupancy",
      [](const problem_t& problem, const hardware_t& gpu, const config_t& config, const profile_argument_t& profile) {
        const auto [workgroups, active_cus, rounds, split] =
            compute_cu_occupancy(problem, gpu, config, get_profile(profile));
        return std::tuple(workgroups, active_cus, rounds, split);
      },
      "problem"_a, "hardware"_a, "config"_a, nb::kw_only(), make_profile_keyword(),
      "The workgroups, the active CUs, the rounds on the busiest CU, and the split of k.");
  module.def(
      "compute_launch_parameters",
      [](const problem_t& problem, const hardware_t& gpu, const config_t& config, grid_selection_t mode,
         std::size_t max_cus) { return compute_launch_parameters(problem, gpu, config, mode, max_cus); },
      "problem"_a, "hardware"_a, "config"_a, "mode"_a, "max_cus"_a = 0,
      "The reduction, the grid, the active CUs, the timesteps and the split of k.");
  module.def(
      "compute_mem_bw_from_occupancy",
      [](const hardware_t& gpu, std::size_t active_cus, const profile_argument_t& profile) {
        return compute_mem_bw_from_occupancy(gpu, active_cus, get_profile(profile));
      },
      "hardware"_a, "active_cus"_a, nb::kw_only(), make_profile_keyword(),
      "The share of DRAM's peak rate that `active_cus` CUs can use.");
}

}  // namespace origami::python
