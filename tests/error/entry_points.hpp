// Passes one set of inputs to every entry point. Each must throw origami::error or return a valid result.
#pragma once

#include <algorithm>
#include <array>
#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <source_location>
#include <stdexcept>
#include <string>
#include <vector>

#include "inputs.hpp"
#include "origami/origami.hpp"

namespace bad_input {

inline void require(bool condition, std::source_location location = std::source_location::current()) {
  if (!condition) throw std::logic_error("entry_points.hpp:" + std::to_string(location.line()) + " does not hold");
}

inline bool is_time(double cycles) { return cycles > 0 && cycles < DBL_MAX; }

class trial_t {
 public:
  /// Throws std::logic_error for an invalid result.
  explicit trial_t(const inputs_t& inputs)
      : inputs_(inputs),
        gpu_(inputs.hardware),
        configs_{inputs.config, {.mt = {32, 32, 32}, .target = inputs.config.target}},
        profile_{{{gpu_.isa.generation, get_family_traits(get_family(inputs.config)).profiled_as, inputs.constants}}} {
    gpu_.isa.instructions.push_back(inputs.instruction);
    try_hardware();
    try_model();
    try_selection();
    try_launch();
    try_candidates();
    try_contraction();
  }

  [[nodiscard]] const std::vector<std::string>& get_errors() const { return errors_; }

 private:
  template <class Call>
  void record_error(Call call) {
    try {
      call();
    } catch (const origami::error& error) {
      errors_.emplace_back(error.what());
    }
  }

  void try_hardware() {
    const origami::data_type_t type = problem_.a_dtype;
    const origami::dim3_t shape = gpu_.get_recommended_matrix_instruction(type);
    require(shape == origami::dim3_t{} || !gpu_.get_valid_matrix_instructions(type).empty());
    require(!gpu_.summary().empty());
    static_cast<void>(gpu_.peak_tflops(type));
    static_cast<void>(gpu_.get_mi_latency(config_.mi.m, config_.mi.n, config_.mi.k, type));
    if (const auto result = origami::find_gpu(inputs_.text, inputs_.count)) require(result->N_CU > 0);
    record_error([&] { require(hardware_from_report(inputs_.report).NUM_XCD > 0); });
  }

  void try_model() {
    static_cast<void>(check_lds_capacity(gpu_, config_.mt, problem_.a_dtype, problem_.b_dtype));
    record_error([&] {
      const origami::estimate_t result = explain(problem_, gpu_, config_, profile_);
      if (result.rejection != origami::rejection_t::none) return require(result.latency == DBL_MAX);
      require(is_time(result.latency) && result.latency == compute_total_latency(problem_, gpu_, config_, profile_));
      for (const origami::term_t& term : result.phases()) require(term.cycles >= 0 && term.cycles < DBL_MAX);
      for (const origami::term_t& term : result.loop_limits()) require(term.cycles >= 0 && term.cycles < DBL_MAX);
      require(compute_perf_gflops(gpu_, problem_, result.latency) >= 0);
    });
  }

  void try_selection() {
    record_error([&] {
      const std::vector ranking = rank_configs(problem_, gpu_, configs_, profile_);
      require(!ranking.empty() && ranking.front().latency <= ranking.back().latency);
      require(select_topk_configs(problem_, gpu_, configs_, inputs_.count, profile_).size() ==
              std::min(inputs_.count, ranking.size()));
      const origami::prediction_result_t best = select_config(problem_, gpu_, configs_, profile_);
      require(is_time(best.latency) && best.latency == ranking.front().latency);
      const origami::selector_t selector(problem_, gpu_, configs_, profile_);
      require(selector.select(problem_.size, problem_.batch).latency == best.latency);
    });
    record_error([&] {
      const std::array workload{origami::weighted_problem_t{problem_}};
      require(kernel_sets(workload, gpu_, configs_, inputs_.count, profile_).back().loss == 0);
    });
  }

  void try_launch() {
    using namespace origami::streamk;
    const auto is_grid = [](std::size_t grid) { return grid > 0 && grid <= UINT32_MAX; };
    record_error([&] {
      const origami::launch_plan_t plan = plan_launch(problem_, gpu_, configs_, profile_);
      require(is_grid(plan.grid) && is_time(plan.latency));
    });
    record_error([&] {
      const origami::launch_plan_t plan = plan_launch(problem_, gpu_, config_, profile_);
      require(is_grid(plan.grid) && is_time(plan.latency) && plan.split > 0);
    });
    record_error([&] { require(is_grid(select_grid_size(problem_, gpu_, config_, config_.grid_selection))); });
    record_error(
        [&] { require(is_grid(select_grid_size(problem_, gpu_, config_, config_.grid_selection, inputs_.count))); });
    record_error(
        [&] { require(select_reduction(problem_, gpu_, config_, config_.grid_selection) < reduction_t::count); });
    record_error([&] { require(select_hybrid_mode(problem_, gpu_, config_, inputs_.count) < hybrid_mode_t::count); });
    // The ranges are those that TensileLite packs into a kernel's arguments.
    record_error([&] {
      const origami::workgroup_mapping_t mapping = select_workgroup_mapping(problem_, gpu_, config_, inputs_.count);
      require(mapping.wgmxcc >= 1 && mapping.wgmxcc <= 15 && mapping.wgmxccchunk <= 255);
      require(mapping.wgm == config_.workgroup_mapping || (mapping.wgm >= -511 && mapping.wgm <= 511));
    });
    record_error([&] {
      const auto stagger = select_staggerU(problem_, gpu_, config_, inputs_.count, config_.workgroup_mapping);
      require(stagger.staggerU <= 64 && stagger.staggerUStrideShift <= 31 && stagger.staggerUMapping <= 4);
    });
  }

  void try_candidates() {
    record_error([&] {
      const auto dimension = static_cast<int>(inputs_.extent);
      // Candidates are generated for an aligned problem of the same types.
      origami::problem_t aligned = problem_;
      aligned.size = {4096, 4096, 4096};
      aligned.lda = aligned.ldb = aligned.ldd = 0;
      for_each_candidate(problem_, gpu_, {.m = {dimension}, .n = {64}, .base = config_},
                         [&](const origami::config_t& each) {
                           require(explain(aligned, gpu_, each).rejection == origami::rejection_t::none);
                         });
    });
  }

  void try_contraction() {
    record_error([&] {
      const origami::dim3_t& size = problem_.size;
      origami::contraction_t contraction = origami::einsum(
          inputs_.text, {{'a', size.m}, {'b', inputs_.extent}, {'c', size.n}, {'k', size.k}}, problem_.a_dtype);
      if (!contraction.a.modes.empty()) contraction.a.modes.items[0].stride = inputs_.stride;
      contraction.num_cus = problem_.num_cus;
      contraction.mi_dtype = problem_.mi_dtype;
      require(is_time(select_contraction(contraction, gpu_, configs_, profile_).latency));
    });
  }

  using reduction_t = origami::reduction_t;
  using hybrid_mode_t = origami::hybrid_mode_t;

  const inputs_t& inputs_;
  const origami::problem_t& problem_ = inputs_.problem;
  const origami::config_t& config_ = inputs_.config;
  origami::hardware_t gpu_;
  std::array<origami::config_t, 2> configs_;
  std::array<origami::profile_entry_t, 1> profile_;
  std::vector<std::string> errors_;
};

}  // namespace bad_input
