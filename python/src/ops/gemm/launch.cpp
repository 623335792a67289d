// The launch of a kernel: AMD's single-value calls, and whole plans.
#include "origami/launch.hpp"

#include "record.hpp"
#include "selection.hpp"

namespace origami::python {
namespace {

void bind_launch_types(nb::module_& module) {
  record_t<workgroup_mapping_t>(module, "workgroup_mapping_t", "The order in which workgroups take tiles.")
      .add_field("wgm", &workgroup_mapping_t::wgm,
                 "Tiles in a tile group. For a Triton kernel it is GROUP_M, and at least 1.")
      .add_field("wgmxcc", &workgroup_mapping_t::wgmxcc, "The XCDs to remap over; 1 for no remapping.")
      .add_field("wgmxccchunk", &workgroup_mapping_t::wgmxccchunk)
      .add_field("wgmxccsplitk", &workgroup_mapping_t::wgmxccsplitk);
  record_t<staggerU_t>(module, "staggerU_t", "Where workgroups begin the k loop; all zeros for no stagger.")
      .add_field("staggerUMapping", &staggerU_t::staggerUMapping)
      .add_field("staggerU", &staggerU_t::staggerU)
      .add_field("staggerUStrideShift", &staggerU_t::staggerUStrideShift);
  bind_enum<launch_kind_t>(module, "launch_kind_t", "How the grid relates to the tiles.",
                           std::array{"data_parallel", "split_k", "stream_k", "persistent"});
  record_t<launch_plan_t>(module, "launch_plan_t", "Everything that a host needs to launch one kernel.")
      .add_field("config", &launch_plan_t::config)
      .add_field("kind", &launch_plan_t::kind)
      .add_field("tiles", &launch_plan_t::tiles, "Of the whole batch.")
      .add_field("grid", &launch_plan_t::grid, "Workgroups to launch.")
      .add_field("split", &launch_plan_t::split, "Workgroups on each tile of a split_k launch; otherwise 1.")
      .add_field("reduction", &launch_plan_t::reduction, "None if no tile is shared.")
      .add_field("workspace_bytes", &launch_plan_t::workspace_bytes, "For partial tiles.")
      .add_field("mapping", &launch_plan_t::mapping)
      .add_field("stagger", &launch_plan_t::stagger)
      .add_field("latency", &launch_plan_t::latency, "Cycles at compute_clock_ghz.");
}

}  // namespace

void bind_launch(nb::module_& module) {
  bind_launch_types(module);
  module.def(
      "plan_launch",
      [](const problem_t& problem, const hardware_t& gpu, const config_t& config, const profile_argument_t& profile) {
        return plan_launch(problem, gpu, config, get_profile(profile));
      },
      "problem"_a, "hardware"_a, "config"_a, nb::kw_only(), make_profile_keyword(),
      "The launch of one kernel. It shares tiles only if the config has split_k or a workspace.");
  module.def(
      "plan_launch",
      [](const problem_t& problem, const hardware_t& gpu, const configs_argument_t<config_t>& configs,
         const profile_argument_t& profile) {
        return plan_launch(problem, gpu, copy_configs(configs), get_profile(profile));
      },
      "problem"_a, "hardware"_a, "configs"_a, nb::kw_only(), make_profile_keyword(),
      "The launch of the fastest kernel that can be launched.");
  module.def(
      "select_workgroup_mapping",
      [](const problem_t& problem, const hardware_t& gpu, const config_t& config, std::size_t grid,
         const profile_argument_t& profile) {
        return select_workgroup_mapping(problem, gpu, config, grid, get_profile(profile));
      },
      "problem"_a, "hardware"_a, "config"_a, "grid"_a, nb::kw_only(), make_profile_keyword(),
      "The mapping for a launch of `grid` workgroups.");
  module.def("select_staggerU", select_staggerU, "problem"_a, "hardware"_a, "config"_a, "grid"_a, "wgm"_a,
             "The stagger for a launch of `grid` workgroups with tile groups of `wgm`.");
  module.def(
      "select_grid_size",
      [](const problem_t& problem, const hardware_t& gpu, const config_t& config, grid_selection_t mode,
         std::size_t max_cus) { return streamk::select_grid_size(problem, gpu, config, mode, max_cus); },
      "problem"_a, "hardware"_a, "config"_a, "mode"_a, "max_cus"_a = 0,
      "The workgroups to launch, never 0. `max_cus` of 0 leaves the problem's own budget.");
  module.def("select_reduction", streamk::select_reduction<>, "problem"_a, "hardware"_a, "config"_a, "mode"_a,
             "Parallel where the grid is twice the tiles or a higher multiple and that is faster; else Tree.");
  module.def("select_hybrid_mode", streamk::select_hybrid_mode, "problem"_a, "hardware"_a, "config"_a, "max_cus"_a = 0,
             "Whether Stream-K workgroups should take their work from queues.");
  module.def("compute_number_of_output_tiles", streamk::compute_number_of_output_tiles, "mt_m"_a, "mt_n"_a, "m"_a,
             "n"_a, "batch"_a, "The tiles of the whole batch.");
}

}  // namespace origami::python
