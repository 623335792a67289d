// MoE and attention selection on the kernels of the H200 sweeps.
#include "cases.hpp"
#include "origami/attention.hpp"
#include "origami/moe.hpp"

namespace {

using namespace origami;

moe_problem_t read_moe_problem(std::istream& stream, data_type_t type) {
  moe_problem_t problem{.a_type = type, .b_type = type};
  stream >> problem.tokens >> problem.experts >> problem.top_k >> problem.hidden >> problem.intermediate;
  return problem;
}

config_t read_moe_config(std::istream& stream) {
  config_t config{.family = family_t::triton};
  stream >> config.mt.m >> config.mt.n >> config.mt.k >> config.waves >> config.stages >> config.workgroup_mapping >>
      config.split_k;
  return config;
}

attention_problem_t read_attention_problem(std::istream& stream, data_type_t type) {
  attention_problem_t problem{.q_heads = 32, .kv_heads = 8, .head_dim = 128, .type = type};
  stream >> problem.batch >> problem.q_length >> problem.kv_length >> problem.causal;
  return problem;
}

attention_config_t read_attention_config(std::istream& stream) {
  attention_config_t config;
  stream >> config.block_m >> config.block_n >> config.waves >> config.stages >> config.kv_splits >>
      config.packed_heads;
  return config;
}

template <class Problem>
bool register_cases(const std::vector<speed::list_t<Problem>>& lists) {
  for (const speed::list_t<Problem>& list : lists) {
    speed::register_case("select", list,
                         [&](const Problem& problem) { return select_config(problem, list.gpu, list.configs); });
    const basic_selector_t selector(list.problems[0], list.gpu, list.configs);
    speed::register_case("selector", list, [selector](const Problem& problem) { return selector.select(problem); });
  }
  return true;
}

const auto moe_lists = speed::read_lists<moe_problem_t>(read_moe_problem, read_moe_config);
const auto attention_lists = speed::read_lists<attention_problem_t>(read_attention_problem, read_attention_config);
[[maybe_unused]] const bool are_registered = register_cases(moe_lists) && register_cases(attention_lists);

}  // namespace
