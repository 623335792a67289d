#include "output/contraction_report.hpp"

#include <array>
#include <format>
#include <print>
#include <utility>

#include "output/json.hpp"

namespace origami::cli {
namespace {

struct tensor_report_t {
  const char* name;
  const folded_tensor_t& folded;
  double permutation_latency;
};

std::array<tensor_report_t, 3> get_tensor_reports(const contraction_result_t& result) {
  return {{{"A", result.folding.a, result.a_permutation_latency},
           {"B", result.folding.b, result.b_permutation_latency},
           {"D", result.folding.d, result.d_permutation_latency}}};
}

std::array<std::pair<const char*, std::string>, 4> get_folded_modes(const folding_t& folding) {
  return {{{"m", format_modes(folding.m_modes)},
           {"n", format_modes(folding.n_modes)},
           {"k", format_modes(folding.k_modes)},
           {"batch", format_modes(folding.batch_modes)}}};
}

/// The permutations, and the GEMM as it was planned.
double compute_total_us(const report_t& report) {
  return to_microseconds(*report.gpu,
                         report.latency + (report.contraction->latency - report.contraction->gemm_latency));
}

}  // namespace

std::string format_modes(const mode_list_t& modes) {
  std::string letters;
  for (const tensor_mode_t& mode : modes) letters += static_cast<char>(mode.label);
  return letters;
}

void print_contraction(const report_t& report) {
  const folding_t& folding = report.contraction->folding;
  std::string dimensions;
  for (const auto& [dimension, letters] : get_folded_modes(folding)) {
    dimensions += std::format("{}{} = {}", dimensions.empty() ? "" : ", ", dimension, letters.empty() ? "-" : letters);
  }
  std::println("\nmodes   {}{}", dimensions, folding.swaps_operands ? "; B comes first" : "");
  for (const auto& [name, folded, latency] : get_tensor_reports(*report.contraction)) {
    const std::string storage =
        folded.needs_permutation
            ? std::format("needs a permutation (copy {}, {} bytes, {:.1f} us)", format_modes(folded.tensor.modes),
                          folded.copy_bytes(), to_microseconds(*report.gpu, latency))
            : "in place";
    const std::string batch = folding.problem.batch > 1 ? std::format(", batch stride {}", folded.batch_stride) : "";
    std::println("{:<8}{}, leading dimension {}{}", name, storage, folded.leading_dimension, batch);
  }
  std::println("total   {:.1f} us", compute_total_us(report));
}

void add_contraction(json_t& answer, const report_t& report) {
  const folding_t& folding = report.contraction->folding;
  json_t details{{"gemm_us", report.get_microseconds()}, {"swaps_operands", folding.swaps_operands}};
  for (const auto& [dimension, letters] : get_folded_modes(folding)) details["modes"][dimension] = letters;
  for (const auto& [name, folded, latency] : get_tensor_reports(*report.contraction)) {
    details["tensors"][name] = {{"needs_permutation", folded.needs_permutation},
                                {"permutation_us", to_microseconds(*report.gpu, latency)},
                                {"copy_bytes", folded.copy_bytes()},
                                {"modes", format_modes(folded.tensor.modes)},
                                {"leading_dimension", folded.leading_dimension},
                                {"batch_stride", folded.batch_stride}};
  }
  answer["predicted_us"] = compute_total_us(report);
  answer["contraction"] = details;
}

}  // namespace origami::cli
