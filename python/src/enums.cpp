// The enumerations, and the functions that name their values.
#include <array>

#include "bindings.hpp"
#include "origami/hardware/architecture.hpp"
#include "origami/model/rejection.hpp"
#include "origami/ops/gemm/fields.hpp"
#include "origami/select/kernel_search.hpp"

namespace origami::python {
namespace {

void bind_data_types(nb::module_& module) {
  nb::enum_<data_type_t> types(module, "data_type_t", "An element type. A name or a torch dtype converts to it.");
  for (int number = 0; number < data_type_count; ++number) {
    types.value(datatype_to_string(int_to_data_type(number)).c_str(), int_to_data_type(number));
  }
  types.def_prop_ro("short_name", [](data_type_t type) { return name_of(type); }, "Such as 'bf16'.");

  module.def(
      "string_to_datatype", [](const choice_t<data_type_t>& name) { return parse_data_type(name); }, "name"_a,
      "The type of a name such as 'bf16' or 'torch.float32'; ValueError for an unknown name.");
  module.def(
      "datatype_to_bits",
      [](const std::optional<choice_t<data_type_t>>& type) {
        return datatype_to_bits(type ? parse_data_type(*type) : data_type_t::None);
      },
      "dtype"_a.none(), "Bits in one element; -1 for None.");
  module.def("datatype_to_string", datatype_to_string, "dtype"_a, "The enumerator's name, such as 'BFloat16'.");
  module.def("int_to_data_type", int_to_data_type, "number"_a, "The type with that number; ValueError if none has.");
}

}  // namespace

nb::object find_enumerator(nb::handle enumeration, nb::handle name) {
  const auto text = nb::isinstance<nb::str>(name) ? std::optional(nb::cast<std::string_view>(name)) : std::nullopt;
  nb::list names;
  for (const nb::handle enumerator : enumeration) {
    const nb::object candidate = enumerator.attr("name");
    if (text && detail::matches_name(*text, nb::cast<std::string_view>(candidate))) return nb::borrow(enumerator);
    names.append(candidate);
  }
  constexpr const char* message = "{!r} is no {}; choose from {}";
  if (!text) raise_type_error(message, name, enumeration.attr("__name__"), join_names(names));
  raise_value_error(message, name, enumeration.attr("__name__"), join_names(names));
}

data_type_t parse_data_type(nb::handle dtype) {
  if (data_type_t type{}; nb::try_cast(dtype, type, /*convert=*/false)) return type;
  const nb::str name(dtype);
  if (const data_type_t type = string_to_datatype(name.c_str()); type != data_type_t::None) return type;
  nb::list names;
  for (int number = 0; number < data_type_count; ++number) names.append(name_of(int_to_data_type(number)));
  constexpr const char* message = "{!r} is no data_type_t; choose from {}";
  if (PyNumber_Check(dtype.ptr()) != 0) raise_type_error(message, dtype, join_names(names));
  raise_value_error(message, dtype, join_names(names));
}

void bind_enums(nb::module_& module) {
  bind_data_types(module);
  bind_enum<detail::architecture_t>(module, "architecture_t", "An AMD compiler target.", detail::architecture_names);
  bind_enum<transpose_t>(module, "transpose_t", "As in BLAS: k is the contiguous axis of A when T, and of B when N.");
  bind_enum<cache_state_t>(module, "cache_state_t", "Whether the previous launch left the operands in the caches.");
  bind_enum<family_t>(module, "family_t", "A kernel's author, which selects the constants and the legality rules.");
  bind_enum<rejection_t>(module, "rejection_t", "Why a kernel cannot run.")
      .def_prop_ro("reason", [](rejection_t rejection) { return name_of(rejection); }, "The cause, as a sentence.");

  bind_enum<grid_selection_t>(module, "grid_selection_t", "How select_grid_size sizes a launch.",
                              std::array{"number_of_cus", "min_resources", "energy_aware", "reduction_cost_aware",
                                         "data_parallel", "analytical", "k_split_aware"});
  bind_enum<model_t>(module, "model_t", "How AMD's interface reads a problem_t.", std::array{"gemm", "attention"});
  bind_enum<reduction_t>(module, "reduction_t", "How partial tiles are summed.",
                         std::array{"Spinlock", "Tree", "Parallel", "Atomic"});
  bind_enum<prediction_modes_t>(module, "prediction_modes_t", "Both modes give the same prediction.",
                                std::array{"estimation", "simulation"});
  bind_enum<hybrid_mode_t>(module, "hybrid_mode_t", "Whether Stream-K work is assigned by index, or taken from queues.",
                           std::array{"static_", "dynamic"})
      .value("none", hybrid_mode_t::none);
  bind_enum<target_t>(module, "target_t",
                      "Who launches a kernel. Triton's output is row-major, the others' column-major.");
  bind_enum<split_bound_t>(module, "split_bound_t", "When a kernel receives its split_k.",
                           std::array{"at_compile_time", "at_launch"});

  module.def("int_to_reduction_t", int_to_reduction_t, "number"_a,
             "The reduction with that number; ValueError if none has.");
  module.def("hybrid_mode_to_string", hybrid_mode_to_string, "mode"_a, "'static', 'dynamic' or 'none'.");
}

void export_enumerators(nb::module_& module) {
  for (const char* name : {"architecture_t", "data_type_t", "transpose_t", "grid_selection_t", "model_t", "reduction_t",
                           "prediction_modes_t", "hybrid_mode_t"}) {
    for (const nb::handle enumerator : module.attr(name)) module.attr(enumerator.attr("name")) = enumerator;
  }
}

}  // namespace origami::python
