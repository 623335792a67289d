#include "output/calibration_report.hpp"

#include <print>

#include "output/json.hpp"

namespace origami::cli {
namespace {

const char* get_measure_name(const source_report_t& report) {
  return report.rows_are_winners ? "hit rate" : "efficiency";
}

json_t make_accuracy_json(const accuracy_t& accuracy) {
  return {{"pick", accuracy.pick}, {"error", accuracy.error ? json_t(*accuracy.error) : json_t()}};
}

}  // namespace

void print_calibration(const calibration_t& calibration, std::span<const std::string> files,
                       const std::string& output) {
  for (const source_report_t& report : calibration.reports) {
    std::println("{}, on {} {} problems:", files[report.source], report.problems,
                 report.is_held_out ? "held-out" : "fitted (none was held out)");
    std::println("  {:<10} {:.3f} -> {:.3f}", get_measure_name(report), report.before.pick, report.after.pick);
    if (!report.before.error || !report.after.error) continue;
    std::println("  {:<10} {:.1f}% -> {:.1f}%", "error", 100 * *report.before.error, 100 * *report.after.error);
  }
  std::string kept;
  for (const label_t& generation : calibration.kept_start)
    kept.append(kept.empty() ? "" : ", ").append(generation.view());
  std::println("wrote {}, {}", output,
               kept.empty() ? "fitted on all problems" : "with the starting constants for " + kept);
}

void print_calibration_json(const calibration_t& calibration, std::span<const std::string> files,
                            const std::string& output) {
  json_t answer{{"profile", output}, {"files", json_t::array()}, {"kept_start", json_t::array()}};
  for (const source_report_t& report : calibration.reports) {
    answer["files"].push_back({{"file", files[report.source]},
                               {"problems", report.problems},
                               {"held_out", report.is_held_out},
                               {"measure", get_measure_name(report)},
                               {"before", make_accuracy_json(report.before)},
                               {"after", make_accuracy_json(report.after)}});
  }
  for (const label_t& generation : calibration.kept_start) answer["kept_start"].push_back(generation.view());
  print_json(answer);
}

}  // namespace origami::cli
