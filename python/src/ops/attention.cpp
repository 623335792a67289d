// Forward attention.
#include "origami/attention.hpp"

#include "operation.hpp"
#include "origami/ops/attention/fields.hpp"

namespace origami::python {
namespace {

void bind_attention_types(nb::module_& module) {
  using fields = fields_t<attention_problem_t>;
  using lengths_t = std::pair<std::size_t, std::size_t>;
  record_t<attention_problem_t>(module, "attention_problem_t", "softmax(Q K^T) V, for sequences of equal length.")
      .add_fields(fields::problem);
  record_t<attention_config_t>(module, "attention_config_t", "One attention kernel. Only the tile is required.")
      .add_fields(fields::config);
  record_t<attention_estimate_t, estimate_t>(module, "attention_estimate_t", "What explain returns for attention.")
      .add_fields(fields::estimate);
  record_t<attention_size_t>(module, "attention_size_t", "A tuple (q_length, kv_length) converts to it.")
      .add_field("q_length", &attention_size_t::q_length)
      .add_field("kv_length", &attention_size_t::kv_length)
      .def(
          "__init__",
          [](attention_size_t* self, lengths_t lengths) { new (self) attention_size_t{lengths.first, lengths.second}; },
          "lengths"_a);
  nb::implicitly_convertible<lengths_t, attention_size_t>();
  bind_prediction_result<attention_config_t>(module, "attention_prediction_result_t",
                                             [] { return basic_prediction_result_t<attention_config_t>{}; });
}

void bind_attention_candidates(nb::module_& module) {
  using list_t = const choices_argument_t&;
  module.def(
      "candidates",
      [](const attention_problem_t& problem, const hardware_t& gpu, list_t block_m, list_t block_n, list_t waves,
         list_t stages, list_t kv_splits, list_t packed_heads, const std::optional<attention_config_t>& base) {
        return list_candidates(problem, gpu,
                               attention_space_t{.block_m = copy_choices("block_m", block_m),
                                                 .block_n = copy_choices("block_n", block_n),
                                                 .waves = copy_choices("waves", waves),
                                                 .stages = copy_choices("stages", stages),
                                                 .kv_splits = copy_choices("kv_splits", kv_splits),
                                                 .packed_heads = copy_choices("packed_heads", packed_heads),
                                                 .base = base.value_or(attention_config_t{})});
      },
      "problem"_a, "hardware"_a, nb::kw_only(), make_choices_keyword("block_m"), make_choices_keyword("block_n"),
      make_choices_keyword("waves"), make_choices_keyword("stages"), make_choices_keyword("kv_splits"),
      make_choices_keyword("packed_heads"), "base"_a = nb::none(),
      "Every combination of the choices that can run. An omitted list has a default.");
}

}  // namespace

void bind_attention(nb::module_& module) {
  bind_attention_types(module);
  bind_operation<attention_problem_t>(module);
  bind_pruning<attention_problem_t>(module);
  bind_attention_candidates(module);
  auto selector = bind_selector<attention_problem_t>(module, "attention_selector_t");
  add_select_methods<attention_size_t, std::size_t>(selector, "size"_a, "batch"_a = 1);
}

}  // namespace origami::python
