// Runs the library's calibration with NLopt's L-BFGS, and shows its progress on standard error.
#pragma once

#include "origami/calibrate.hpp"

namespace origami::cli {

calibration_t fit_profile(const sample_set_t& samples, calibration_options_t options);

}  // namespace origami::cli
