// libFuzzer's entry into the parsers of measurements and profiles. Any input must be parsed or give an error.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <string>

#include "input/gpu_columns.hpp"
#include "input/number_columns.hpp"
#include "origami/model.hpp"
#include "origami/ops/gemm/fields.hpp"
#include "origami/profile_io.hpp"

namespace {

using namespace origami;

void read_measurements(const std::string& content) {
  std::istringstream input(content);
  const auto read = [&input](std::span<char> buffer) {
    return static_cast<std::size_t>(input.read(buffer.data(), std::ssize(buffer)).gcount());
  };
  const auto problem_fields = text::make_problem_fields<problem_t>();
  cli::table_reader_t table(read, "input", std::vector<field_info_t>(problem_fields.begin(), problem_fields.end()));
  const text::row_parser_t problems(table.get_header(), problem_fields, fields_t<problem_t>::default_problem);
  const text::row_parser_t configs(table.get_header(), text::make_config_fields<problem_t>(), config_t{});
  cli::gpu_columns_t gpus(table.get_header(), nullptr);
  cli::time_column_t times(table.get_header());
  while (table.read_row()) {
    times.parse_time(table);
    const problem_t problem = problems.parse(table.get_cells(), table.get_context());
    const config_t config = text::complete_config(configs.parse(table.get_cells(), table.get_context()), problem);
    if (!(explain(problem, gpus.parse_gpu(table), config).latency > 0)) std::abort();
  }
}

/// A parsed profile must survive being written in either form.
void check_round_trip(const std::vector<profile_entry_t>& profile) noexcept {
  if (detail::profile_from_json(detail::profile_to_json(profile)) != profile) std::abort();
  if (detail::profile_from_header(detail::profile_to_header(profile, "profile")) != profile) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string content(bytes, bytes + size);
  try {
    if (content.starts_with('{')) {
      check_round_trip(detail::profile_from_json(content));
    } else if (content.starts_with('/')) {
      check_round_trip(detail::profile_from_header(content));
    } else {
      read_measurements(content);
    }
  } catch (const std::runtime_error& failure) {
    if (*failure.what() == '\0') std::abort();
  }
  return 0;
}
