// Mixture-of-experts layers.
#include "origami/moe.hpp"

#include "ops/gemm/kernel_space.hpp"
#include "origami/ops/grouped_gemm/fields.hpp"

namespace origami::python {

void bind_moe(nb::module_& module) {
  using bound_t = owning_problem_t<moe_problem_t>;
  using fields = fields_t<moe_problem_t>;
  bind_enum<moe_stage_t>(module, "moe_stage_t", "One projection, or the layer: both with one config.");
  record_t<bound_t>(module, "moe_problem_t", "The expert GEMMs of one layer on one GPU. Its kernels are config_t.")
      .add_fields(fields::problem);
  record_t<moe_estimate_t, estimate_t>(module, "moe_estimate_t", "What explain returns for a moe_problem_t.")
      .add_fields(fields::estimate);
  bind_operation<bound_t>(module);
  bind_pruning<bound_t>(module);
  bind_candidates<bound_t>(module);
  auto selector = bind_selector<bound_t>(module, "moe_selector_t");
  add_select_methods<std::size_t>(selector, "tokens"_a);
}

}  // namespace origami::python
