#include "bindings.hpp"

// NOLINTNEXTLINE(performance-unnecessary-value-param): nanobind's macro declares the parameter.
NB_MODULE(origami, module) {
  using namespace origami::python;
  nanobind::set_leak_warnings(false);  // A caller's cache may hold a config until exit.
  module.doc() = "Origami's C++ library. The package `origami` has all of it but the bare enumerators.";
  module.attr("_version") = ORIGAMI_VERSION;
  bind_enums(module);
  bind_gemm_types(module);
  bind_hardware(module);
  bind_device(module);
  bind_profiles(module);
  bind_estimate(module);
  bind_config_reader(module);
  bind_row_parser(module);
  bind_calibration(module);
  bind_gemm(module);
  bind_launch(module);
  bind_steps(module);
  bind_attention_steps(module);
  bind_contraction(module);
  bind_triton_choice(module);
  bind_grouped_gemm(module);
  bind_moe(module);
  bind_attention(module);

  nb::list public_names;
  for (const nb::handle name : module.attr("__dict__")) {
    if (nb::str(name).c_str()[0] != '_') public_names.append(name);
  }
  module.attr("__all__") = public_names;
  export_enumerators(module);
}
