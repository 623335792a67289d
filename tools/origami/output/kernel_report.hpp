// The result of `origami kernels`, as text, as JSON and as a C++ header.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "origami/hardware.hpp"
#include "output/record.hpp"

namespace origami::cli {

struct selected_kernel_t {
  record_t config;
  std::string initializer;
  std::size_t problem_count = 0;  ///< Those for which it is the fastest of its set.
};

struct kernel_selection_t {
  std::size_t problem_count = 0;
  std::size_t candidate_count = 0;
  std::vector<double> losses = {};  ///< With 1, 2... kernels.
  std::vector<selected_kernel_t> kernels = {};
};

struct kernel_report_t {
  std::string_view operation;
  const hardware_t* gpu;
  bool uses_config_t;  ///< Otherwise the config is <operation>_config_t, from origami/<operation>.hpp.
  std::map<std::string, kernel_selection_t> sets = {};
};

void print_kernel_sets(const kernel_report_t& report);
void print_kernel_sets_json(const kernel_report_t& report);

/// Throws unless `path` is absent, empty, or a header that write_kernel_header wrote.
void check_kernel_header_path(const std::string& path);

/// Defines each set as origami_kernels::<gpu>::<name>. A failed write leaves an existing file unchanged.
void write_kernel_header(const std::string& path, const kernel_report_t& report);

}  // namespace origami::cli
