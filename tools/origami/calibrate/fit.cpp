#include "calibrate/fit.hpp"

#include <nlopt.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <memory>
#include <new>
#include <span>

namespace origami::cli {
namespace {

void minimize_with_lbfgs(const objective_t& objective, std::span<double> x, unsigned max_evaluations) {
  constexpr unsigned history_length = 40;
  constexpr double loss_tolerance = 1e-6;
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimizer(
      nlopt_create(NLOPT_LD_LBFGS, static_cast<unsigned>(x.size())), nlopt_destroy);
  if (!optimizer) throw std::bad_alloc();
  const auto evaluate = [](unsigned size, const double* point, double* gradient, void* data) {
    return (*static_cast<const objective_t*>(data))({point, size}, {gradient, size});
  };
  nlopt_set_min_objective(optimizer.get(), evaluate, const_cast<objective_t*>(&objective));
  nlopt_set_maxeval(optimizer.get(), static_cast<int>(max_evaluations));
  nlopt_set_vector_storage(optimizer.get(), history_length);
  nlopt_set_ftol_abs(optimizer.get(), loss_tolerance);
  // A line search can fail at a corner of the loss. That is no error: the library keeps the best point.
  double loss = 0;
  if (nlopt_optimize(optimizer.get(), x.data(), &loss) == NLOPT_OUT_OF_MEMORY) throw std::bad_alloc();
}

}  // namespace

calibration_t fit_profile(const sample_set_t& samples, calibration_options_t options) {
  // In place on a terminal, and otherwise one line for each quarter.
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  const long step = is_terminal ? 1 : 25;
  options.progress = [is_terminal, step, shown_percent = 0L](double share) mutable {
    const long percent = std::lround(100 * share);
    if (percent / step == shown_percent / step) return;
    shown_percent = percent;
    std::fprintf(stderr, "fitting: %ld%%%c", percent, is_terminal && percent < 100 ? '\r' : '\n');
  };
  return calibrate(samples, options, minimize_with_lbfgs);
}

}  // namespace origami::cli
