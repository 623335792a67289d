// The result of `origami calibrate`, as text and as JSON.
#pragma once

#include <span>
#include <string>

#include "origami/calibrate.hpp"

namespace origami::cli {

/// `files` are indexed by source_report_t::source.
void print_calibration(const calibration_t& calibration, std::span<const std::string> files, const std::string& output);
void print_calibration_json(const calibration_t& calibration, std::span<const std::string> files,
                            const std::string& output);

}  // namespace origami::cli
