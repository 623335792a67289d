// GEMM selection on hipBLASLt's pools, beside AMD's Origami.
#include <array>
#include <cstdint>
#include <memory>

#include "../peer/amd_shim.hpp"
#include "cases.hpp"
#include "origami/dispatch.hpp"
#include "origami/launch.hpp"

namespace {

using namespace origami;
using speed::register_case;
using list_t = speed::list_t<problem_t>;

problem_t read_problem(std::istream& stream, data_type_t type) {
  const data_type_t output = get_default_output_type(type, type);
  problem_t problem{.a_transpose = transpose_t::T,
                    .a_dtype = type,
                    .b_dtype = type,
                    .c_dtype = output,
                    .d_dtype = output,
                    .mi_dtype = type};
  stream >> problem.size.m >> problem.size.n >> problem.size.k >> problem.batch;
  return problem;
}

config_t read_config(std::istream& stream) {
  config_t config{.workspace_size = SIZE_MAX, .workspace_size_per_elem_c = SIZE_MAX};
  stream >> config.mt.m >> config.mt.n >> config.mt.k >> config.mi.m >> config.mi.n >> config.mi.k >>
      config.workgroup_mapping >> config.cache_hints_a >> config.cache_hints_b >> config.occupancy;
  return config;
}

peer::dimensions_t to_dimensions(const dim3_t& size) { return {size.m, size.n, size.k}; }

void register_peer(const list_t& list) {
  std::vector<peer::kernel_t> kernels;
  for (const config_t& config : list.configs) {
    kernels.push_back({to_dimensions(config.mt), to_dimensions(config.mi), config.occupancy, config.workgroup_mapping,
                       config.cache_hints_a, config.cache_hints_b});
  }
  const hardware_t& gpu = list.gpu;
  const auto amd = std::make_shared<peer::amd_origami_t>(
      peer::gpu_t{std::string(gpu.isa.target.view()), gpu.N_CU, gpu.lds_capacity, gpu.L2_capacity,
                  static_cast<int>(gpu.compute_clock_ghz * 1e6)},
      peer::operands_t{std::string(name_of(list.problems[0].a_dtype)), std::string(name_of(list.problems[0].d_dtype))},
      kernels);
  register_case("amd_select", list, [amd](const problem_t& problem) {
    return amd->select_config(to_dimensions(problem.size), problem.batch);
  });
  register_case("amd_rank", list, [amd](const problem_t& problem) {
    return amd->rank_configs(to_dimensions(problem.size), problem.batch);
  });
}

void register_selections(const list_t& list) {
  register_case("select", list,
                [&](const problem_t& problem) { return select_config(problem, list.gpu, list.configs); });
  register_case("rank", list, [&](const problem_t& problem) { return rank_configs(problem, list.gpu, list.configs); });
  const selector_t selector(list.problems[0], list.gpu, list.configs);
  register_case("selector", list,
                [selector](const problem_t& problem) { return selector.select(problem.size, problem.batch); });
  register_case("selector_top", list, [selector](const problem_t& problem) {
    std::array<selection_t, 8> top{};
    return selector.select_topk(problem.size, problem.batch, top).back();
  });
}

constexpr auto dispatch_kernels = [] {
  std::array<config_t, 16> kernels;
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    kernels[index].mt = {32U << index / 4, 32U << index % 4, 64};
  }
  return kernels;
}();

/// The calls whose time does not depend on the length of the list.
void register_short_calls(const list_t& list) {
  register_case("single", list, [&](const problem_t& problem) {
    return select_config(problem, list.gpu, std::span(dispatch_kernels).last(1));
  });
  const dispatcher_t<dispatch_kernels> dispatcher(list.problems[0], list.gpu);
  register_case("dispatcher", list, [dispatcher](const problem_t& problem) {
    return dispatcher(problem.size, problem.batch, [](auto chosen) { return chosen.value.mt.mn(); });
  });
  std::vector<config_t> winners;
  for (const problem_t& problem : list.problems)
    winners.push_back(select_config(problem, list.gpu, list.configs).config);
  register_case("plan", list, [&list, winners](const problem_t& problem) {
    return plan_launch(problem, list.gpu, winners[static_cast<std::size_t>(&problem - list.problems.data())]);
  });
}

const std::vector<list_t> lists = speed::read_lists<problem_t>(read_problem, read_config);

[[maybe_unused]] const bool are_registered = [] {
  for (const list_t& list : lists) {
    register_selections(list);
    register_short_calls(list);
    register_peer(list);
  }
  return true;
}();

}  // namespace
