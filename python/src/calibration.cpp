// Calibration with a Python optimizer.
#include "calibration.hpp"

#include <nanobind/stl/function.h>

namespace origami::python {
namespace {

using point_t = std::vector<double>;
using python_objective_t = std::function<std::pair<double, point_t>(const point_t& x)>;
using python_optimizer_t = std::function<nb::object(python_objective_t objective, point_t x, unsigned max_evaluations)>;

optimizer_t adapt_optimizer(const python_optimizer_t& optimizer) {
  return [&optimizer](const objective_t& objective, std::span<double> start, unsigned max_evaluations) {
    // Python may keep the function after this call, when `objective` no longer exists.
    const auto current = std::make_shared<const objective_t*>(&objective);
    const auto evaluate = [weak_objective = std::weak_ptr(current)](const point_t& x) {
      const auto locked = weak_objective.lock();
      if (!locked) detail::throw_error("the objective was called after the optimizer returned");
      point_t gradient(x.size());
      const double loss = (**locked)(x, gradient);
      return std::pair(loss, std::move(gradient));
    };
    optimizer(evaluate, {start.begin(), start.end()}, max_evaluations);
  };
}

void bind_reports(nb::module_& module) {
  record_t<accuracy_t>(module, "accuracy_t", "How well a profile predicts some problems.")
      .add_field("pick", &accuracy_t::pick,
                 "For sweeps, the mean of the best time over the selected kernel's; for winners, the hit rate.")
      .add_field("error", &accuracy_t::error, "The median relative error; None if no kernel was timed.");
  record_t<source_report_t>(module, "source_report_t", "The accuracy on the rows of one `source`.")
      .add_field("source", &source_report_t::source)
      .add_field("problems", &source_report_t::problems)
      .add_field("is_held_out", &source_report_t::is_held_out, "False if there are too few problems to hold any out.")
      .add_field("rows_are_winners", &source_report_t::rows_are_winners)
      .add_field("before", &source_report_t::before)
      .add_field("after", &source_report_t::after, "Of the fit without the held-out problems.");
  nb::class_<calibration_t>(module, "calibration_t", "What calibrate returns.")
      .def_ro("profile", &calibration_t::profile, nb::rv_policy::copy)
      .def_ro("reports", &calibration_t::reports, nb::rv_policy::copy, "In the order of their sources.")
      .def_prop_ro(
          "kept_start",
          [](const calibration_t& self) {
            std::vector<std::string_view> generations;
            generations.reserve(self.kept_start.size());
            for (const label_t& generation : self.kept_start) generations.push_back(generation.view());
            return generations;
          },
          "The generations that keep their starting constants, because the fit had a higher held-out loss.");
}

}  // namespace

void bind_calibration(nb::module_& module) {
  bind_reports(module);
  nb::class_<owning_sample_set_t>(module, "sample_set_t", "The measurements that calibrate fits.").def(nb::init<>());
  module.def(
      "calibrate",
      [](const owning_sample_set_t& set, const python_optimizer_t& optimizer, const profile_argument_t& start,
         bool from_scratch, const std::optional<std::function<nb::object(double)>>& progress,
         unsigned max_evaluations) {
        const profile_t entries = get_profile(start);
        calibration_options_t options{.start = {entries.begin(), entries.end()},
                                      .from_scratch = from_scratch,
                                      .max_evaluations = max_evaluations};
        if (progress) options.progress = *progress;
        return calibrate(set.samples, options, adapt_optimizer(optimizer));
      },
      "samples"_a, "optimizer"_a, nb::kw_only(), "start"_a = nb::none(), "from_scratch"_a = false,
      "progress"_a = nb::none(), "max_evaluations"_a = calibration_options_t{}.max_evaluations,
      "Fits a profile. `optimizer(objective, x, max_evaluations)` minimizes `objective(x) -> (loss, gradient)`; the "
      "best point that it evaluates is kept. `progress` receives the completed fraction. `start` is a profile.");
}

}  // namespace origami::python
