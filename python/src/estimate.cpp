// estimate_t, kernel_set_t and the debug log, which every operation shares.
#include "origami/kernel_set.hpp"
#include "origami/model.hpp"
#include "record.hpp"

namespace origami::python {
namespace {

template <std::size_t Size>
nb::typed<nb::dict, nb::str, float> get_cycles_by_name(const std::array<term_t, Size>& terms) {
  nb::dict cycles;
  for (const term_t& term : terms) cycles[nb::cast(term.name)] = term.cycles;
  return cycles;
}

void bind_estimate_type(nb::module_& module) {
  record_t<estimate_t>(module, "estimate_t", "A prediction with its reasons. Times are cycles at compute_clock_ghz.")
      .add_field("latency", &estimate_t::latency, "sys.float_info.max if the kernel is rejected.")
      .add_field("rejection", &estimate_t::rejection, "None if the kernel can run.")
      .add_field("instruction", &estimate_t::instruction, "(1, 1, 1) on the vector ALU.")
      .add_field("instruction_dtype", &estimate_t::instruction_dtype)
      .add_field("waves", &estimate_t::waves)
      .add_field("waves_m", &estimate_t::waves_m)
      .add_field("waves_n", &estimate_t::waves_n)
      .add_field("spilled_registers", &estimate_t::spilled_registers, "Of one lane.")
      .add_field("tile_k_limit", &estimate_t::tile_k_limit, "The limit that a rejected tile's k violates.")
      .add_field("registers", &estimate_t::registers, "Of one lane.")
      .add_field("lds_bytes", &estimate_t::lds_bytes, "Given, or estimated.")
      .add_field("least_lds_bytes", &estimate_t::least_lds_bytes, "What decides rejection.")
      .add_field("occupancy", &estimate_t::occupancy, "Workgroups that a CU can hold.")
      .add_field("reduction", &estimate_t::reduction)
      .add_field("tiles", &estimate_t::tiles)
      .add_field("grid", &estimate_t::grid)
      .add_field("split", &estimate_t::split)
      .add_field("workgroups_per_cu", &estimate_t::workgroups_per_cu)
      .add_field("rounds", &estimate_t::rounds)
      .add_field("steps", &estimate_t::steps)
      .add_field("l2_hit_a", &estimate_t::l2_hit_a)
      .add_field("l2_hit_b", &estimate_t::l2_hit_b)
      .add_field("l2_read_bytes", &estimate_t::l2_read_bytes)
      .add_field("l2_missed_bytes", &estimate_t::l2_missed_bytes)
      .add_field("dram_read_bytes", &estimate_t::dram_read_bytes)
      .add_field("matrix_cycles", &estimate_t::matrix_cycles)
      .add_field("lds_cycles", &estimate_t::lds_cycles)
      .add_field("load_cycles", &estimate_t::load_cycles)
      .add_field("serial_cycles", &estimate_t::serial_cycles)
      .add_field("load_latency_cycles", &estimate_t::load_latency_cycles)
      .add_field("l2_cycles", &estimate_t::l2_cycles)
      .add_field("llc_cycles", &estimate_t::llc_cycles)
      .add_field("dram_cycles", &estimate_t::dram_cycles)
      .add_field("power_cycles", &estimate_t::power_cycles)
      .add_field("launch_cycles", &estimate_t::launch_cycles)
      .add_field("loop_cycles", &estimate_t::loop_cycles)
      .add_field("prologue_epilogue_cycles", &estimate_t::prologue_epilogue_cycles)
      .add_field("reduction_cycles", &estimate_t::reduction_cycles)
      .def(
          "phases", [](const estimate_t& estimate) { return get_cycles_by_name(estimate.phases()); },
          "The cycles of each phase, which add up to the latency.")
      .def(
          "loop_limits", [](const estimate_t& estimate) { return get_cycles_by_name(estimate.loop_limits()); },
          "The loop time if each resource were the only bottleneck.")
      .def("memory_cycles", &estimate_t::memory_cycles, "The longest of the limits that memory sets.")
      .def("bottleneck", &estimate_t::bottleneck, "The longest phase or, if that is the loop, its longest limit.");
}

void bind_logger(nb::module_& module) {
  nb::class_<Logger>(module, "Logger",
                     "The debug log: on when ANALYTICAL_GEMM_DEBUG is 1 and ORIGAMI_LOG_FILE names a file.")
      .def_static("instance", &Logger::instance, nb::rv_policy::reference)
      .def("is_enabled", &Logger::is_enabled)
      .def("flush", &Logger::flush, "Closes the file, so that it can be moved. Later rows are appended.")
      .def("update_from_env", &Logger::update_from_env, "Flushes, and reads the two variables again.");
}

}  // namespace

void bind_estimate(nb::module_& module) {
  bind_estimate_type(module);
  bind_logger(module);
  record_t<kernel_set_t>(module, "kernel_set_t", "A few configs that serve a workload.")
      .add_property(
          "indices", [](const kernel_set_t& set) { return copy_to_tuple<std::size_t>(set.indices); },
          [](kernel_set_t& set, std::vector<std::size_t> indices) { set.indices = std::move(indices); },
          "Into the list of configs.")
      .add_field("loss", &kernel_set_t::loss, "The weighted mean slowdown against the whole list: 0.02 is 2%.");
  module.def("to_microseconds", to_microseconds, "hardware"_a, "cycles"_a, "Converts a latency to a time.");
}

}  // namespace origami::python
