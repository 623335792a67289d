// GPUs: the shipped ones, and the means to describe another.
#include "origami/hardware.hpp"

#include <nanobind/stl/filesystem.h>

#include "origami/gpu_io.hpp"
#include "record.hpp"

namespace origami::python {
namespace {

using architecture_t = hardware_t::architecture_t;
using type_choice_t = choice_t<data_type_t>;

template <class Record>
void add_label(record_t<Record>& record, const char* name, label_t Record::* member, const char* doc) {
  record.add_property(
      name, [member](const Record& self) { return (self.*member).view(); },
      [member](Record& self, std::string_view text) { self.*member = text; }, doc);
}

void bind_isa(nb::module_& module) {
  bind_enum<vendor_t>(module, "vendor_t", "The GPU's manufacturer.", std::array{"amd", "nvidia"});
  using instruction_t = matrix_instruction_t;
  record_t<instruction_t>(module, "matrix_instruction_t", "One dense matrix instruction.")
      .add_field("type", &instruction_t::type)
      .add_field("m", &instruction_t::m)
      .add_field("n", &instruction_t::n)
      .add_field("k", &instruction_t::k)
      .add_field("cycles", &instruction_t::cycles,
                 "Cycles for which each issuing wave occupies its SIMD's matrix unit.")
      .add_field("blocks", &instruction_t::blocks, "Independent products in one instruction.")
      .add_field("scale_block", &instruction_t::scale_block, "The smallest MX block that it scales; 0 for none.")
      .add_field("waves", &instruction_t::waves, "Waves that issue it together.")
      .add_field("is_asynchronous", &instruction_t::is_asynchronous);

  record_t<isa_t> isa(module, "isa_t", "What every product of one compiler target shares.");
  add_label(isa, "target", &isa_t::target, "Such as 'gfx942' or 'sm_90'.");
  add_label(isa, "generation", &isa_t::generation, "Such as 'cdna3' or 'hopper'. Profiles are kept by generation.");
  isa.add_field("vendor", &isa_t::vendor)
      .add_field("cus_per_wgp", &isa_t::cus_per_wgp)
      .add_field("tensor_memory_bytes", &isa_t::tensor_memory_bytes)
      .add_field("wave_size", &isa_t::wave_size)
      .add_field("simds_per_cu", &isa_t::simds_per_cu)
      .add_field("max_waves_per_simd", &isa_t::max_waves_per_simd)
      .add_field("max_workgroups_per_cu", &isa_t::max_workgroups_per_cu)
      .add_field("max_waves_per_workgroup", &isa_t::max_waves_per_workgroup)
      .add_field("registers_per_simd_lane", &isa_t::registers_per_simd_lane)
      .add_field("max_registers_per_wave", &isa_t::max_registers_per_wave)
      .add_field("register_granule", &isa_t::register_granule)
      .add_field("lds_bytes_per_cu", &isa_t::lds_bytes_per_cu)
      .add_field("lds_reserved_bytes", &isa_t::lds_reserved_bytes)
      .add_field("lds_bytes_per_cycle", &isa_t::lds_bytes_per_cycle)
      .add_field("l1_bytes", &isa_t::l1_bytes)
      .add_field("l1_bytes_per_cycle", &isa_t::l1_bytes_per_cycle)
      .add_field("cache_line_bytes", &isa_t::cache_line_bytes)
      .add_field("direct_to_lds_bytes", &isa_t::direct_to_lds_bytes)
      .add_field("vector_f32_flops", &isa_t::vector_f32_flops)
      .add_field("vector_f64_flops", &isa_t::vector_f64_flops)
      .add_property(
          "instructions", [](const isa_t& self) { return copy_to_tuple<instruction_t>(self.instructions); },
          [](isa_t& self, const std::vector<instruction_t>& instructions) {
            self.instructions = copy_to_bounded_list<instruction_list_t>(instructions);
          },
          "Copies: assign a new sequence to change them.");
}

void bind_hardware_type(nb::module_& module) {
  record_t<hardware_t> hardware(module, "hardware_t", "A GPU. Predictions use the current value of every attribute.",
                                [] { return hardware_t(gpu_description_t{}); });
  add_label(hardware, "name", &hardware_t::name, "Such as 'mi300x'.");
  hardware.add_field("arch", &hardware_t::arch, "None for a target without an enumerator.")
      .add_field("N_CU", &hardware_t::N_CU, "Compute units (SMs).")
      .add_field("NUM_XCD", &hardware_t::NUM_XCD, "Chiplets, to which workgroups are assigned round-robin.")
      .add_field("CU_per_L2", &hardware_t::CU_per_L2, "N_CU / NUM_XCD at construction.")
      .add_field("lds_capacity", &hardware_t::lds_capacity, "Bytes of LDS (shared memory) that one workgroup may use.")
      .add_field("rf_capacity", &hardware_t::rf_capacity, "Bytes of one CU's vector registers.")
      .add_field("l1_capacity", &hardware_t::l1_capacity, "Bytes of one CU's vector cache.")
      .add_field("L2_capacity", &hardware_t::L2_capacity, "Bytes of one XCD's share.")
      .add_field("llc_capacity", &hardware_t::llc_capacity, "Bytes of last-level cache; 0 for none.")
      .add_field("compute_clock_ghz", &hardware_t::compute_clock_ghz, "The peak clock. Latencies count its cycles.")
      .add_field("parallel_mi_cu", &hardware_t::parallel_mi_cu, "Matrix instructions that a CU runs at once.")
      .add_field("l2_bytes_per_cycle_per_xcd", &hardware_t::l2_bytes_per_cycle_per_xcd)
      .add_field("l2_is_shared", &hardware_t::l2_is_shared, "Whether every XCD sees the whole L2.")
      .add_field("dram_gb_per_s", &hardware_t::dram_gb_per_s)
      .add_field("power_watts", &hardware_t::power_watts, "The board's power limit; 0 if unknown.")
      .add_field("sustained_tflops", &hardware_t::sustained_tflops, "Of a large dense 16-bit GEMM; 0 if unknown.")
      .add_field("pci_chip_id", &hardware_t::pci_chip_id)
      .add_field("isa", &hardware_t::isa);
  nb::delattr(nb::type<hardware_t>(), "__repr__");  // The default lists every field.
  hardware.def("__repr__", [](const hardware_t& gpu) { return "<hardware_t " + gpu.summary() + ">"; })
      .def(
          "get_recommended_matrix_instruction",
          [](const hardware_t& gpu, const type_choice_t& type) {
            return gpu.get_recommended_matrix_instruction(parse_data_type(type));
          },
          "dtype"_a, "The shape with the highest throughput; all zeros if the type has none.")
      .def(
          "get_valid_matrix_instructions",
          [](const hardware_t& gpu, const type_choice_t& type) {
            return gpu.get_valid_matrix_instructions(parse_data_type(type));
          },
          "dtype"_a, "The shapes of the type's instructions.")
      .def(
          "peak_tflops",
          [](const hardware_t& gpu, const type_choice_t& type) { return gpu.peak_tflops(parse_data_type(type)); },
          "dtype"_a, "The dense matrix peak; 0 if the type has no instruction.")
      .def("describe_assumptions", &hardware_t::describe_assumptions,
           "The figures that were taken from another product; empty if there are none.")
      .def("has_MALL", &hardware_t::has_MALL)
      .def("has_native_TF32", &hardware_t::has_native_TF32)
      .def("summary", &hardware_t::summary, "The main figures, on one line.")
      .def("print", [](const hardware_t& gpu) { nb::print(gpu.summary().c_str()); }, "Prints the summary.");
}

std::vector<std::string_view> list_gpu_names() {
  std::vector<std::string_view> names;
  for (const hardware_t& gpu : gpus::all) names.push_back(gpu.name.view());
  return names;
}

hardware_t load_gpu_with_warnings(const std::filesystem::path& name_or_path, std::size_t cus) {
  try {
    const loaded_gpu_t loaded = load_gpu(name_or_path.string(), cus);
    for (const std::string& note : loaded.notes) warn(note);
    return loaded.gpu;
  } catch (const error& failure) {
    if (std::error_code ignored; std::filesystem::exists(name_or_path, ignored)) {
      raise_value_error("{}", detail::get_error_message(failure));
    }
    raise_value_error("{!r} is no GPU that Origami knows, nor a file that describes one; choose from {}",
                      name_or_path.string(), join_names(list_gpu_names()));
  }
}

void bind_lookup(nb::module_& module) {
  using std::size_t;
  module.def("gpu_names", list_gpu_names, "The names of the shipped GPUs.");
  module.def("find_gpu", load_gpu_with_warnings, "name"_a, "cus"_a = 0,
             "A product ('mi300x'), a target ('gfx942') or the path of a JSON description, with `cus` compute units if "
             "given. ValueError if it is unknown or invalid.");
  module.def(
      "gpu_to_json", [](const hardware_t& gpu) { return gpu_to_json(gpu).dump(2); }, "hardware"_a,
      "The JSON description that find_gpu reads from a file.");
  module.def("get_device_name", get_device_name, "hardware"_a,
             "The name that the driver reports; empty unless the GPU is a shipped product.");
  module.def("get_hardware_for_arch",
             nb::overload_cast<architecture_t, size_t, size_t, size_t, int>(&hardware_t::get_hardware_for_arch),
             "arch"_a, "N_CU"_a, "lds_capacity"_a, "L2_capacity"_a, "compute_clock_khz"_a,
             "The architecture's product with N_CU compute units, given these capacities and this clock.");
  module.def("get_hardware_for_arch",
             nb::overload_cast<architecture_t, size_t, size_t, size_t, size_t, int, std::optional<int>>(
                 &hardware_t::get_hardware_for_arch),
             "arch"_a, "N_CU"_a, "lds_capacity"_a, "rf_capacity"_a, "L2_capacity"_a, "compute_clock_khz"_a,
             "pci_chip_id"_a = nb::none());
}

}  // namespace

void bind_hardware(nb::module_& module) {
  bind_isa(module);
  bind_hardware_type(module);
  bind_lookup(module);
}

}  // namespace origami::python
