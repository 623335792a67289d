// What `select --einsum` adds to the report of its GEMM.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "output/report.hpp"

namespace origami::cli {

/// One letter for each mode.
std::string format_modes(const mode_list_t& modes);

void print_contraction(const report_t& report);

/// Adds the key "contraction", and adds the permutations to predicted_us.
void add_contraction(nlohmann::ordered_json& answer, const report_t& report);

}  // namespace origami::cli
