// An optimizer for the tests that needs no library: Rprop, which adapts a step for each variable.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "origami/calibrate.hpp"

inline void run_rprop(const origami::objective_t& objective, std::span<double> x, unsigned max_evaluations) {
  std::vector<double> gradient(x.size());
  std::vector<double> steps(x.size(), 0.1);
  for (unsigned evaluation = 0; evaluation < max_evaluations; ++evaluation) {
    const std::vector<double> previous = gradient;
    objective(x, gradient);
    for (std::size_t index = 0; index < x.size(); ++index) {
      if (gradient[index] == 0) continue;
      steps[index] *= gradient[index] * previous[index] < 0 ? 0.5 : 1.2;
      x[index] -= std::copysign(steps[index], gradient[index]);
    }
  }
}
