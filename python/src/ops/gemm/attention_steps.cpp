// The steps of AMD's attention interface, which takes problem_t and config_t.
#include "origami/compat/attention_steps.hpp"

#include <nanobind/stl/tuple.h>

#include "bindings.hpp"

namespace origami::python {

void bind_attention_steps(nb::module_& module) {
  const auto bind_step = [&](const std::string& name, auto step) {
    module.def(("att_" + name).c_str(), step, ("origami::attention::" + name + ", with its C++ parameters.").c_str());
  };
  bind_step("compute_total_latency", attention::compute_total_latency<>);
  bind_step("check_lds_capacity", attention::check_lds_capacity<>);
  bind_step("compute_number_matrix_instructions", attention::compute_number_matrix_instructions);
  bind_step("compute_mt_compute_latency", attention::compute_mt_compute_latency<>);
  bind_step("compute_cu_occupancy", attention::compute_cu_occupancy<>);
  bind_step("compute_memory_latency", attention::compute_memory_latency<>);
  bind_step("compute_tile_latency", attention::compute_tile_latency<>);
  bind_step("compute_timestep_latency", attention::compute_timestep_latency<>);
  bind_step("estimate_l2_hit", attention::estimate_l2_hit<>);
  bind_step("compute_l2_hit_rate_global", attention::compute_l2_hit_rate_global<>);
  bind_step("estimate_mall_hit", attention::estimate_mall_hit<>);
  // These are the same for GEMM and attention.
  for (const std::string name :
       {"compute_mem_bw_from_occupancy", "calculate_work_utilization", "calculate_output_utilization",
        "arithmetic_intensity", "emulated_tf32_arithmetic_intensity", "round_elements_to_128B"}) {
    module.attr(("att_" + name).c_str()) = module.attr(name.c_str());
  }
}

}  // namespace origami::python
