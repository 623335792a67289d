// Grouped GEMM.
#include "ops/gemm/kernel_space.hpp"
#include "origami/moe.hpp"
#include "origami/ops/grouped_gemm/fields.hpp"

namespace origami::python {

void bind_grouped_gemm(nb::module_& module) {
  using bound_t = owning_problem_t<grouped_problem_t>;
  using fields = fields_t<grouped_problem_t>;
  record_t<bound_t>(module, "grouped_problem_t", "GEMMs of different sizes in one launch. Its kernels are config_t.")
      .add_fields(fields::problem);
  record_t<grouped_estimate_t, estimate_t>(module, "grouped_estimate_t",
                                           "What explain returns for a grouped_problem_t.")
      .add_fields(fields::estimate);
  bind_operation<bound_t>(module);
  bind_candidates<bound_t>(module);
  auto selector = bind_selector<bound_t>(module, "grouped_selector_t");
  add_select_methods<std::vector<dim3_t>>(selector, "sizes"_a);
}

}  // namespace origami::python
