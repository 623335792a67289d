#include <string>

#include "output/contraction_report.hpp"
#include "output/json.hpp"
#include "output/report.hpp"

namespace origami::cli {
namespace {

/// The config's fields, and its tile as an object.
json_t make_kernel_json(const record_t& config) {
  json_t kernel = to_json_object(config);
  for (const named_value_t& field : config) {
    if (is_tile_field(field.name)) kernel["tile"][std::string(1, field.name.back())] = to_json_value(field);
  }
  return kernel;
}

json_t make_launch_json(const launch_plan_t& plan) {
  return {{"kind", name_of(plan.kind)},
          {"tiles", plan.tiles},
          {"grid", plan.grid},
          {"split", plan.split},
          {"reduction", get_reduction_name(plan.reduction)},
          {"workspace_bytes", plan.workspace_bytes},
          {"wgm", plan.mapping.wgm},
          {"wgmxcc", plan.mapping.wgmxcc},
          {"wgmxccchunk", plan.mapping.wgmxccchunk},
          {"wgmxccsplitk", plan.mapping.wgmxccsplitk},
          {"staggerU", plan.stagger.staggerU},
          {"staggerUMapping", plan.stagger.staggerUMapping},
          {"staggerUStrideShift", plan.stagger.staggerUStrideShift}};
}

json_t make_summary_json(const report_t& report) {
  const estimate_t& estimate = report.estimate;
  json_t summary{{"operation", report.operation}, {"gpu", report.gpu->name.view()}};
  summary.update(to_json_object(report.problem));
  summary.update(make_kernel_json(report.config));
  summary["instruction"] = {
      {"m", estimate.instruction.m}, {"n", estimate.instruction.n}, {"k", estimate.instruction.k}};
  summary["instruction_type"] = name_of(estimate.instruction_dtype);
  summary["waves"] = estimate.waves;
  if (estimate.waves_m > 0) summary.update({{"waves_m", estimate.waves_m}, {"waves_n", estimate.waves_n}});
  summary["registers"] = estimate.registers;
  summary["spilled_registers"] = estimate.spilled_registers;
  summary["lds_bytes"] = estimate.lds_bytes;
  summary["occupancy"] = estimate.occupancy;
  summary["launch"] = report.gemm ? make_launch_json(report.gemm->plan) : json_t{{"grid", estimate.grid}};
  summary["predicted_us"] = report.get_microseconds();
  if (report.gemm) summary["tflops"] = report.get_gemm_tflops();
  summary["bottleneck"] = estimate.bottleneck();
  return summary;
}

void add_breakdown(json_t& answer, const report_t& report) {
  const estimate_t& estimate = report.estimate;
  const auto add_terms = [&](const char* key, const auto& terms) {
    for (const term_t& term : terms) answer[key][std::string(term.name)] = to_microseconds(*report.gpu, term.cycles);
  };
  add_terms("phases_us", estimate.phases());
  add_terms("loop_limits_us", estimate.loop_limits());
  answer["rounds"] = estimate.rounds;
  answer["k_steps"] = estimate.steps;
  answer["l2_hit_a"] = estimate.l2_hit_a;
  answer["l2_hit_b"] = estimate.l2_hit_b;
  answer["dram_read_bytes"] = estimate.dram_read_bytes;
  answer.update(to_json_object(report.details));
}

}  // namespace

void print_report_json(const report_t& report, bool has_breakdown) {
  json_t answer = make_summary_json(report);
  if (report.contraction) add_contraction(answer, report);
  if (has_breakdown) add_breakdown(answer, report);
  for (const auto& [config, latency] : report.ranking) {
    answer["ranking"].push_back(make_kernel_json(config));
    answer["ranking"].back()["predicted_us"] = to_microseconds(*report.gpu, latency);
  }
  print_json(answer);
}

}  // namespace origami::cli
