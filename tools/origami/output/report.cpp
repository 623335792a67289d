#include "output/report.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <print>
#include <string>
#include <utility>

#include "origami/ops/gemm/fields.hpp"
#include "output/contraction_report.hpp"
#include "output/kernel_table.hpp"

namespace origami::cli {
namespace {

template <class Number>
std::string format_count(Number count, std::string_view noun) {
  return std::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// "name value, " for each field that is set and that `is_shown`.
template <class Predicate>
std::string format_fields(const record_t& record, Predicate is_shown) {
  std::string list;
  for (const named_value_t& field : record) {
    if (!field.is_set() || !is_shown(field)) continue;
    if (field.kind == text::value_kind_t::boolean) {
      list += std::format(", {}", field.name);
    } else if (field.kind == text::value_kind_t::list) {
      list += std::format(", {} {}", std::ranges::count(field.text, ' ') + 1, field.name);
    } else {
      list += std::format(", {} {}", field.name, field.text);
    }
  }
  return list;
}

void print_problem(const report_t& report) {
  if (!report.gemm) {
    const std::string fields = format_fields(report.problem, [](const named_value_t&) { return true; });
    std::println("{:<7} {}, on {}", report.operation, fields.substr(2), report.gpu->name.view());
    return;
  }
  const problem_t& problem = report.gemm->problem;
  const std::string optional_fields = format_fields(report.problem, [&](const named_value_t& field) {
    return field.text == "warm" || detail::matches_alias(field.name, "mx_block beta bias max_cus") ||
           (field.name.starts_with("ld") && !report.contraction);
  });
  std::println("gemm    {}{}, {}{}, {} x {} -> {}{}, on {}", text::format_value(problem.size),
               problem.batch == 1 ? "" : std::format(", batch {}", problem.batch),
               text::format_value(problem.a_transpose), text::format_value(problem.b_transpose),
               name_of(problem.a_dtype), name_of(problem.b_dtype), name_of(problem.d_dtype), optional_fields,
               report.gpu->name.view());
}

void print_kernel(const report_t& report) {
  const estimate_t& estimate = report.estimate;
  std::string family;
  std::string stages;
  for (const named_value_t& field : report.config) {
    if (field.name == "family") family = field.text;
    if (field.name == "stages" && field.is_set()) stages = ", " + format_count(std::stoi(field.text), "stage");
  }
  const std::string other_fields = format_fields(report.config, [&](const named_value_t& field) {
    return !is_tile_field(field.name) && !field.name.starts_with("mi_") &&
           !detail::matches_alias(field.name, "family waves stages lds_bytes") &&
           !(report.gemm && detail::matches_alias(field.name, "split_k wgm workspace"));
  });
  std::println("tile    {}", format_tile(report.config));
  std::println("kernel  {}, {} {} instructions, {}{}{}", family,
               estimate.instruction == dim3_t{1, 1, 1} ? "vector" : text::format_value(estimate.instruction),
               name_of(estimate.instruction_dtype), format_count(estimate.waves, "wave"), stages, other_fields);
  std::println("fit     {} bytes of LDS, {} registers{}, {} a CU", estimate.lds_bytes, estimate.registers,
               estimate.spilled_registers > 0 ? std::format(" and {} spilled", estimate.spilled_registers) : "",
               format_count(estimate.occupancy, "workgroup"));
}

void print_launch_plan(const launch_plan_t& plan) {
  const std::string reduction = plan.reduction == reduction_t::none
                                    ? ""
                                    : std::format(", {} reduction in {} bytes of workspace",
                                                  get_reduction_name(plan.reduction), plan.workspace_bytes);
  std::println("launch  {}, {} for {}{}", name_of(plan.kind), format_count(plan.grid, "workgroup"),
               format_count(plan.tiles, "tile"), reduction);
  const std::string stagger = plan.stagger.staggerU == 0
                                  ? "no stagger"
                                  : std::format("staggerU {}, mapping {}, shift {}", plan.stagger.staggerU,
                                                plan.stagger.staggerUMapping, plan.stagger.staggerUStrideShift);
  std::println("order   wgm {}, wgmxcc {}, chunk {}, split {}; {}", plan.mapping.wgm, plan.mapping.wgmxcc,
               plan.mapping.wgmxccchunk, plan.mapping.wgmxccsplitk, stagger);
}

void print_summary(const report_t& report) {
  print_problem(report);
  print_kernel(report);
  if (report.gemm) {
    print_launch_plan(report.gemm->plan);
  } else {
    std::println("launch  {:.0f} workgroups", std::ceil(report.estimate.grid));
  }
  std::println("time    {:.1f} us, {}bottleneck: {}", report.get_microseconds(),
               report.gemm ? std::format("{:.1f} TFLOP/s, ", report.get_gemm_tflops()) : "",
               report.estimate.bottleneck());
}

void print_bar(const report_t& report, const term_t& term) {
  constexpr double full_width = 40;
  const double share = report.latency > 0 ? std::clamp(term.cycles / report.latency, 0.0, 1.0) : 0;
  const std::string bar(static_cast<std::size_t>(std::lround(share * full_width)), '#');
  std::println("  {:<18}{:10.1f} us{}{}", term.name, to_microseconds(*report.gpu, term.cycles), bar.empty() ? "" : "  ",
               bar);
}

void print_breakdown(const report_t& report) {
  const estimate_t& estimate = report.estimate;
  std::println("\nThe time is the sum of:");
  for (const term_t& phase : estimate.phases()) print_bar(report, phase);
  std::println("\nThe loop overlaps these, and takes at least the longest:");
  for (const term_t& limit : estimate.loop_limits()) print_bar(report, limit);
  std::print("\n{} of {}", format_count(std::ceil(estimate.rounds), "round"),
             format_count(std::ceil(estimate.steps), report.gemm ? "k step" : "iteration"));
  if (report.gemm) {
    std::print("; the L2 serves {:.0f}% of A and {:.0f}% of B", 100 * estimate.l2_hit_a, 100 * estimate.l2_hit_b);
  }
  if (estimate.dram_read_bytes > 0) std::print("; {:.1f} MB are read from DRAM", estimate.dram_read_bytes / 1e6);
  std::println(".");
  if (!report.details.empty()) std::println("");
  for (const named_value_t& field : report.details) {
    const bool is_real = field.kind == text::value_kind_t::real;
    std::println("  {:<18}{:>10}", field.name, is_real ? std::format("{:.6g}", std::stod(field.text)) : field.text);
  }
}

void print_ranking(const report_t& report) {
  std::vector<kernel_row_t> rows;
  rows.reserve(report.ranking.size());
  for (const auto& [config, latency] : report.ranking) {
    rows.push_back({&config, std::format("{:.1f}", to_microseconds(*report.gpu, latency))});
  }
  std::println("");
  print_kernel_table(rows, "us");
}

}  // namespace

std::string_view get_reduction_name(reduction_t reduction) {
  constexpr std::array names{"spinlock", "tree", "parallel", "atomic"};
  return reduction < reduction_t::count ? names[std::to_underlying(reduction)] : "none";
}

void print_report(const report_t& report, bool has_breakdown) {
  print_summary(report);
  if (report.contraction) print_contraction(report);
  if (has_breakdown) print_breakdown(report);
  if (!report.ranking.empty()) print_ranking(report);
}

}  // namespace origami::cli
