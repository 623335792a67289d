// Tensor contractions.
#include "origami/contraction.hpp"

#include <nanobind/stl/map.h>

#include "record.hpp"
#include "selection.hpp"

namespace origami::python {
namespace {

template <class Record>
void add_modes(record_t<Record>& record, const char* name, mode_list_t Record::* member, const char* doc) {
  record.add_property(
      name, [member](const Record& self) { return copy_to_tuple<tensor_mode_t>(self.*member); },
      [member](Record& self, const std::vector<tensor_mode_t>& modes) {
        self.*member = copy_to_bounded_list<mode_list_t>(modes);
      },
      doc);
}

void bind_tensors(nb::module_& module) {
  nb::enum_<layout_t>(module, "layout_t", "Whether the first mode varies fastest, or the last, as in NumPy.")
      .value("column_major", layout_t::column_major)
      .value("row_major", layout_t::row_major);
  record_t<tensor_mode_t>(module, "tensor_mode_t", "One axis of a tensor.")
      .add_field("label", &tensor_mode_t::label, "A letter's code, or any number.")
      .add_field("extent", &tensor_mode_t::extent)
      .add_field("stride", &tensor_mode_t::stride, "In elements.");
  record_t<tensor_t> tensor(module, "tensor_t", "An element type and modes.");
  tensor.add_field("dtype", &tensor_t::dtype);
  add_modes(tensor, "modes", &tensor_t::modes, "Copies: assign a new sequence to change them.");
  record_t<contraction_t>(module, "contraction_t", "D = A x B, summed over the modes that D lacks.")
      .add_field("a", &contraction_t::a)
      .add_field("b", &contraction_t::b)
      .add_field("d", &contraction_t::d)
      .add_field("mi_dtype", &contraction_t::mi_dtype)
      .add_field("num_cus", &contraction_t::num_cus);
}

void bind_foldings(nb::module_& module) {
  record_t<folded_tensor_t>(module, "folded_tensor_t", "One tensor as a GEMM operand. Strides are in elements.")
      .add_field("needs_permutation", &folded_tensor_t::needs_permutation, "Whether the GEMM works on a copy.")
      .add_field("tensor", &folded_tensor_t::tensor, "The caller's tensor, or the copy.")
      .add_field("leading_dimension", &folded_tensor_t::leading_dimension)
      .add_field("batch_stride", &folded_tensor_t::batch_stride);
  record_t<folding_t> folding(module, "folding_t", "A contraction as one strided batched GEMM.");
  folding.add_field("problem", &folding_t::problem)
      .add_field("swaps_operands", &folding_t::swaps_operands, "Whether tensor B is the GEMM's A.")
      .add_field("a", &folding_t::a)
      .add_field("b", &folding_t::b)
      .add_field("d", &folding_t::d);
  add_modes(folding, "m_modes", &folding_t::m_modes, "Fastest first, like the other three.");
  add_modes(folding, "n_modes", &folding_t::n_modes, "");
  add_modes(folding, "k_modes", &folding_t::k_modes, "");
  add_modes(folding, "batch_modes", &folding_t::batch_modes, "");
  using result_t = contraction_result_t;
  record_t<result_t>(module, "contraction_result_t", "A folding and its kernel. Times are cycles.")
      .add_field("latency", &result_t::latency, "The GEMM and the permutations.")
      .add_field("config", &result_t::config)
      .add_field("folding", &result_t::folding)
      .add_field("gemm_latency", &result_t::gemm_latency)
      .add_field("a_permutation_latency", &result_t::a_permutation_latency)
      .add_field("b_permutation_latency", &result_t::b_permutation_latency)
      .add_field("d_permutation_latency", &result_t::d_permutation_latency);
}

}  // namespace

void bind_contraction(nb::module_& module) {
  bind_tensors(module);
  bind_foldings(module);
  module.def(
      "einsum",
      [](std::string_view equation, const std::map<char, std::size_t>& extents, const choice_t<data_type_t>& type,
         const choice_t<layout_t>& layout) {
        return einsum(equation, extents, parse_data_type(type), parse_choice<layout_t>(layout));
      },
      "equation"_a, "extents"_a, "dtype"_a, "layout"_a = layout_t::row_major,
      "Three packed tensors, from an equation such as 'kab,kc->abc' and the extent of each letter.");
  module.def(
      "make_tensor",
      [](const choice_t<data_type_t>& type, std::string_view labels, const std::vector<std::int64_t>& extents,
         const std::vector<std::int64_t>& strides) {
        return make_tensor(parse_data_type(type), labels, extents, strides);
      },
      "dtype"_a, "labels"_a, "extents"_a, "strides"_a, "A tensor with a letter, an extent and a stride for each mode.");
  module.def(
      "select_contraction",
      [](const contraction_t& contraction, const hardware_t& gpu, const configs_argument_t<config_t>& configs,
         const profile_argument_t& profile) {
        return select_contraction(contraction, gpu, copy_configs(configs), get_profile(profile));
      },
      "contraction"_a, "hardware"_a, "configs"_a, nb::kw_only(), make_profile_keyword(),
      "The folding into a GEMM, and the config, with the least total time.");
}

}  // namespace origami::python
