#include "operation/gemm.hpp"

#include <array>
#include <format>
#include <vector>

#include "output/contraction_report.hpp"

namespace origami::cli {

contraction_t make_contraction(const einsum_query_t& query, const problem_t& types, layout_t layout) {
  contraction_t contraction = einsum(*query.equation, query.extents, types.a_dtype, layout);
  contraction.b.dtype = types.b_dtype;
  contraction.d.dtype = types.d_dtype;
  contraction.mi_dtype = types.mi_dtype;
  contraction.num_cus = types.num_cus;

  const std::array tensors{&contraction.a, &contraction.b, &contraction.d};
  for (std::size_t tensor = 0; tensor < tensors.size(); ++tensor) {
    const std::vector<std::size_t>& strides = query.strides[tensor];
    mode_list_t& modes = tensors[tensor]->modes;
    if (strides.empty()) continue;
    if (strides.size() != modes.size()) {
      throw usage_error(std::format("{} needs one stride for each of the modes '{}', but has {}",
                                    einsum_query_t::stride_options[tensor], format_modes(modes), strides.size()));
    }
    for (std::size_t mode = 0; mode < strides.size(); ++mode) modes.items[mode].stride = strides[mode];
  }
  return contraction;
}

std::string get_gemm_set_name(const problem_t& problem) {
  std::string name(name_of(problem.a_dtype));
  const auto add_type = [&](std::string_view role, data_type_t type) {
    if (type != problem.a_dtype) name += std::format("_{}_{}", role, name_of(type));
  };
  add_type("by", problem.b_dtype);
  const bool is_b_wider = datatype_to_bits(problem.b_dtype) > datatype_to_bits(problem.a_dtype);
  add_type("as", detail::get_type_or(problem.mi_dtype, is_b_wider ? problem.b_dtype : problem.a_dtype));
  add_type("to", problem.d_dtype);
  if (problem.a_mx_block_size != 0) name += std::format("_mx{}", problem.a_mx_block_size);
  const auto get_letter = [](transpose_t transpose) { return transpose == transpose_t::T ? 't' : 'n'; };
  return std::format("{}_{}{}", name, get_letter(problem.a_transpose), get_letter(problem.b_transpose));
}

}  // namespace origami::cli
