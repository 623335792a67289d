// `candidates` for the operations whose kernels are config_t.
#pragma once

#include "operation.hpp"

namespace origami::python {

template <class Bound>
void bind_candidates(nb::module_& module) {
  using list_t = const choices_argument_t&;
  module.def(
      "candidates",
      [](const Bound& problem, const hardware_t& gpu, list_t m, list_t n, list_t k, list_t waves, list_t stages,
         list_t split_k, const std::optional<config_t>& base) {
        return list_candidates<problem_type_t<Bound>>(problem, gpu,
                                                      kernel_space_t{.m = copy_choices("m", m),
                                                                     .n = copy_choices("n", n),
                                                                     .k = copy_choices("k", k),
                                                                     .waves = copy_choices("waves", waves),
                                                                     .stages = copy_choices("stages", stages),
                                                                     .split_k = copy_choices("split_k", split_k),
                                                                     .base = base.value_or(default_config)});
      },
      "problem"_a, "hardware"_a, nb::kw_only(), make_choices_keyword("m"), make_choices_keyword("n"),
      make_choices_keyword("k"), make_choices_keyword("waves"), make_choices_keyword("stages"),
      make_choices_keyword("split_k"), "base"_a = nb::none(),
      "Every combination of the choices that can run. An omitted list has a default. `base` supplies every other "
      "field, and is a Triton kernel by default.");
}

}  // namespace origami::python
