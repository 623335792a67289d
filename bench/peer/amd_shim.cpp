// Compiled against AMD's headers by build_amd_origami.sh. It makes only calls that both libraries have.
#include "amd_shim.hpp"

#include <cstdint>
#include <origami/origami.hpp>

namespace peer {
namespace {

origami::dim3_t to_dim3(dimensions_t dimensions) { return {dimensions[0], dimensions[1], dimensions[2]}; }

origami::problem_t to_problem(const operands_t& operands) {
  origami::problem_t problem;
  problem.a_transpose = origami::transpose_t::T;
  problem.b_transpose = origami::transpose_t::N;
  problem.a_dtype = problem.b_dtype = problem.mi_dtype = origami::string_to_datatype(operands.input_type);
  problem.c_dtype = problem.d_dtype = origami::string_to_datatype(operands.output_type);
  return problem;
}

std::vector<origami::config_t> to_configs(const std::vector<kernel_t>& kernels) {
  std::vector<origami::config_t> configs;
  for (const kernel_t& kernel : kernels) {
    origami::config_t& config = configs.emplace_back();
    config.mt = to_dim3(kernel.tile);
    config.mi = to_dim3(kernel.instruction);
    config.occupancy = kernel.occupancy;
    config.workgroup_mapping = kernel.workgroup_mapping;
    config.cache_hints_a = kernel.cache_hints_a;
    config.cache_hints_b = kernel.cache_hints_b;
    config.workspace_size = config.workspace_size_per_elem_c = SIZE_MAX;
    config.index = configs.size() - 1;
  }
  return configs;
}

origami::hardware_t to_hardware(const gpu_t& gpu) {
  return origami::hardware_t::get_hardware_for_arch(origami::hardware_t::arch_name_to_enum(gpu.target), gpu.cus,
                                                    gpu.lds_bytes, gpu.l2_bytes_per_xcd, gpu.clock_khz);
}

origami::problem_t resize(origami::problem_t problem, dimensions_t size, std::size_t batch) {
  problem.size = to_dim3(size);
  problem.batch = batch;
  return problem;
}

}  // namespace

struct amd_origami_t::inputs_t {
  origami::hardware_t hardware;
  origami::problem_t problem;
  std::vector<origami::config_t> configs;
};

amd_origami_t::amd_origami_t(const gpu_t& gpu, const operands_t& operands, const std::vector<kernel_t>& kernels)
    : inputs_(new inputs_t{to_hardware(gpu), to_problem(operands), to_configs(kernels)}) {}

amd_origami_t::~amd_origami_t() = default;

std::size_t amd_origami_t::select_config(dimensions_t size, std::size_t batch) const {
  const auto& [hardware, problem, configs] = *inputs_;
  return origami::select_config(resize(problem, size, batch), hardware, configs).config.index;
}

std::size_t amd_origami_t::rank_configs(dimensions_t size, std::size_t batch) const {
  const auto& [hardware, problem, configs] = *inputs_;
  return origami::rank_configs(resize(problem, size, batch), hardware, configs).at(0).config.index;
}

}  // namespace peer
