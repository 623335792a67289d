// dim3_t, problem_t and config_t.
#include <nanobind/stl/tuple.h>

#include "origami/ops/gemm/fields.hpp"
#include "record.hpp"

namespace origami::python {
namespace {

using extents_t = std::tuple<std::size_t, std::size_t, std::size_t>;

void bind_dim3(nb::module_& module) {
  const auto get_extents = [](const dim3_t& dim) { return extents_t{dim.m, dim.n, dim.k}; };
  const auto construct = [](dim3_t* self, const extents_t& extents) {
    new (self) dim3_t{std::get<0>(extents), std::get<1>(extents), std::get<2>(extents)};
  };
  nb::class_<dim3_t>(module, "dim3_t", "Three dimensions. A tuple (m, n, k) converts to it.")
      .def(nb::init<std::size_t, std::size_t, std::size_t>(), "m"_a, "n"_a, "k"_a)
      .def("__init__", construct, "extents"_a)
      .def_rw("m", &dim3_t::m)
      .def_rw("n", &dim3_t::n)
      .def_rw("k", &dim3_t::k)
      .def("mn", &dim3_t::mn)
      .def("mk", &dim3_t::mk)
      .def("nk", &dim3_t::nk)
      .def("mnk", &dim3_t::mnk)
      .def("__eq__", &dim3_t::operator==, nb::is_operator(), nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [get_extents](const dim3_t& dim) { return nb::hash(nb::cast(get_extents(dim))); })
      .def("__iter__",
           [get_extents](const dim3_t& dim) {
             return nb::typed<nb::iterator, int>(nb::iter(nb::cast(get_extents(dim))));
           })
      .def("__repr__", [](const dim3_t& dim) { return nb::str("dim3_t({}, {}, {})").format(dim.m, dim.n, dim.k); })
      .def("__getstate__", get_extents)
      .def("__setstate__", construct);
  nb::implicitly_convertible<extents_t, dim3_t>();
}

/// Only a Tensile kernel has these parameters, so they replace Python's default target.
tensile_params_t& make_tensile(config_t& config) {
  if (!config.has_tensile_params() && config.target == default_config.target && config.family != family_t::triton) {
    config.target = target_t::tensilelite;
  }
  return config.tensile();
}

void bind_config(nb::module_& module) {
  record_t<tensile_params_t>(module, "tensile_params_t", "Parameters that only Tensile's kernels have.")
      .add_fields(tensile_fields)
      .def("hash", &tensile_params_t::hash);
  record_t<config_t>(module, "config_t", "One GEMM kernel, by default with a row-major output. Only `mt` is required.",
                     [] { return default_config; })
      // Before `target`, so that unpickling restores the target last.
      .add_property(
          "backend", [](config_t& self) { return self.has_tensile_params() ? &self.tensile() : nullptr; },
          [](config_t& self, const std::optional<tensile_params_t>& params) {
            if (params) {
              make_tensile(self) = *params;
            } else {
              self.backend = {};
            }
          },
          "Tensile's parameters, or None. Setting them changes the default target to tensilelite.")
      .add_fields(fields_t<problem_t>::config)
      .def("tensile", make_tensile, nb::rv_policy::reference_internal,
           "A live view of `backend`, which is created if it is None.")
      .def("has_tensile_params", &config_t::has_tensile_params)
      .def(
          "set_tensile_params", [](config_t& self, const tensile_params_t& params) { make_tensile(self) = params; },
          "params"_a)
      .def("is_valid", &config_t::is_valid, "Whether tile, instruction and occupancy are all given.");
}

}  // namespace

void bind_gemm_types(nb::module_& module) {
  bind_dim3(module);
  record_t<problem_t>(module, "problem_t", "D[m, n] = A[m, k] B[k, n], `batch` times.")
      .add_fields(fields_t<problem_t>::problem);
  bind_config(module);
}

}  // namespace origami::python
