// Dense GEMM: selection, candidates and latency.
#include "operation.hpp"

#include <nanobind/ndarray.h>

#include <cstdint>

#include "ops/gemm/kernel_space.hpp"
#include "origami/composable_kernel.hpp"
#include "origami/ops/gemm/fields.hpp"

namespace origami::python {
namespace {

template <class Value>
using column_t = nb::ndarray<nb::numpy, Value, nb::ndim<1>, nb::c_contig>;

std::pair<column_t<std::int64_t>, column_t<double>> select_indices(const bound_selector_t<problem_t>& selector,
                                                                   nb::handle shapes) {
  const nb::module_ numpy = nb::module_::import_("numpy");
  const nb::object array = numpy.attr("asarray")(shapes);
  // "same_kind" rejects floating-point values instead of truncating them.
  const nb::object integers =
      array.attr("astype")("int64", "casting"_a = "same_kind", "order"_a = "C", "copy"_a = false);
  const auto table = nb::cast<nb::ndarray<const std::int64_t, nb::c_contig>>(integers);
  if (table.ndim() != 2 || (table.shape(1) != 3 && table.shape(1) != 4)) {
    raise_value_error("shapes must have rows of (m, n, k) or (m, n, k, batch), but its shape is {}",
                      array.attr("shape"));
  }
  const std::size_t row_count = table.shape(0);
  const std::size_t column_count = table.shape(1);
  const auto indices = nb::cast<column_t<std::int64_t>>(numpy.attr("empty")(row_count, "int64"));
  const auto latencies = nb::cast<column_t<double>>(numpy.attr("empty")(row_count, "float64"));
  {
    const nb::gil_scoped_release release;
    for (std::size_t row = 0; row < row_count; ++row) {
      const auto get_size = [&](std::size_t column) {
        const std::int64_t size = table.data()[row * column_count + column];
        if (size < 0) detail::throw_error("shapes[", row, ", ", column, "] is ", size, ", which is negative");
        return static_cast<std::size_t>(size);
      };
      const selection_t best =
          selector.select_index({get_size(0), get_size(1), get_size(2)}, column_count == 4 ? get_size(3) : 1);
      indices.data()[row] = static_cast<std::int64_t>(best.index);
      latencies.data()[row] = best.latency;
    }
  }
  return {indices, latencies};
}

void bind_gemm_selector(nb::module_& module) {
  auto selector = bind_selector<problem_t>(module, "selector_t");
  add_select_methods<dim3_t, std::size_t>(selector, "size"_a, "batch"_a = 1);
  selector.def("select_indices", select_indices, "shapes"_a,
               "select_index for each row (m, n, k) or (m, n, k, batch) of an array, with the GIL released.");
  module.attr("basic_selector_t") = selector;
}

void bind_latency(nb::module_& module) {
  module.def(
      "compute_total_latency",
      [](problem_t problem, const hardware_t& gpu, const config_t& config, std::size_t max_cus,
         const profile_argument_t& profile) {
        if (max_cus > 0) problem.num_cus = max_cus;
        return compute_total_latency(problem, gpu, config, get_profile(profile));
      },
      "problem"_a, "hardware"_a, "config"_a, "max_cus"_a = 0, nb::kw_only(), make_profile_keyword(),
      "Cycles for the whole batch, whether or not the tile fits LDS.");
  module.def("compute_perf_gflops", compute_perf_gflops, "hardware"_a, "problem"_a, "latency"_a,
             "2 m n k batch operations a second, in units of 10^9.");
  module.def("check_lds_capacity", check_lds_capacity, "hardware"_a, "mt"_a, "a_dtype"_a, "b_dtype"_a,
             "Whether one tile of A and one of B fit in LDS, with no padding and no further buffer.");
}

}  // namespace

void bind_gemm(nb::module_& module) {
  bind_prediction_result<config_t>(module, "prediction_result_t",
                                   [] { return prediction_result_t{0, default_config}; });
  bind_operation<problem_t, model_t>(module);
  bind_pruning<problem_t>(module);
  bind_candidates<problem_t>(module);
  bind_gemm_selector(module);
  bind_latency(module);
  module.def(
      "select_config_mnk",
      [](std::size_t m, std::size_t n, std::size_t k, const hardware_t& gpu,
         const configs_argument_t<config_t>& configs) {
        return select_config_mnk(m, n, k, gpu, copy_configs(configs), get_profile());
      },
      "M"_a, "N"_a, "K"_a, "hardware"_a, "configs"_a, "select_config for one FP16 GEMM with A = T and B = N.");
  module.def("parse_ck_type_string", parse_ck_type_string, "text"_a,
             "The config_t of a Composable Kernel instance, from its GetTypeString().");
}

}  // namespace origami::python
