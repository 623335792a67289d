// Lowers the number of loss evaluations as a fit's samples grow, so that its time grows no faster than its rows.
#pragma once

#include <algorithm>
#include <cmath>

#include "origami/calibrate/objective.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// With a constant limit the time is superlinear: a small fit converges before it, and a larger pool gives each winner
/// more rivals. So it falls with the fourth root of the timed problems' samples, or with the square root of the untimed
/// winners' samples, since their loss converges sooner.
inline unsigned compute_evaluation_limit(group_span_t groups, unsigned max_evaluations) {
  constexpr double threshold = 100;  // Up to this many samples, the limit is `max_evaluations`.
  double timed_count = 0;
  double untimed_count = 0;
  for (const sample_group_t* group : groups) {
    (group->best_ns > 0 ? timed_count : untimed_count) += static_cast<double>(group->samples.size());
  }
  const double divisor = std::max({1.0, std::pow(timed_count / threshold, 0.25), std::sqrt(untimed_count / threshold)});
  return static_cast<unsigned>(std::ceil(max_evaluations / divisor));
}

}  // namespace origami::inline ORIGAMI_ABI::detail
