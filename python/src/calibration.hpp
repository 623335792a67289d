// Adds the measurements of any operation to a sample set.
#pragma once

#include <nanobind/stl/tuple.h>

#include <map>
#include <memory>
#include <tuple>

#include "origami/calibrate.hpp"
#include "record.hpp"
#include "selection.hpp"

namespace origami::python {

/// Owns the GPUs and lists that its samples refer to.
struct owning_sample_set_t {
  sample_set_t samples;
  std::vector<std::shared_ptr<const void>> storage;
};

template <class Bound>
void bind_measurements(nb::module_& module) {
  using Problem = problem_type_t<Bound>;
  using row_t = std::tuple<const hardware_t*, Bound, problem_config_t<Problem>, double, std::size_t>;
  const auto add_rows = [](owning_sample_set_t& self, const std::vector<row_t>& rows, std::size_t source,
                           bool rows_are_winners, bool fits_generic) {
    const auto gpu_copies = std::make_shared<std::map<const hardware_t*, hardware_t>>();
    self.storage.push_back(gpu_copies);
    std::vector<measurement_t<Problem>> measurements;
    measurements.reserve(rows.size());
    for (const auto& [gpu, problem, config, time_us, pool] : rows) {
      if (gpu == nullptr) raise_type_error("rows[{}][0] is None, not a hardware_t", measurements.size());
      if constexpr (!std::is_same_v<Bound, Problem>) self.storage.push_back(problem.list_storage);
      measurements.push_back({&gpu_copies->try_emplace(gpu, *gpu).first->second, problem, config, time_us, pool});
    }
    return self.samples.add(measurements, {source, rows_are_winners, fits_generic});
  };
  nb::borrow<nb::class_<owning_sample_set_t>>(module.attr("sample_set_t"))
      .def("add", add_rows, "rows"_a, nb::kw_only(), "source"_a = 0, "rows_are_winners"_a = false,
           "fits_generic"_a = false,
           "Adds rows (hardware, problem, config, time_us or 0, pool), and returns how many of them the model rejects. "
           "RuntimeError if it rejects all, or if the times are implausible.");
}

}  // namespace origami::python
