// What the debug log holds. sharing/ has the cases that need other libraries and processes.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <complex>
#include <iomanip>
#include <sstream>
#include <utility>

#include "fixture.hpp"
#include "origami/select.hpp"

namespace {
namespace log_test {

using namespace origami;
using log_fixture::lines_t;
using log_fixture::temporary_log_t;

constexpr problem_t problem{.size = {4096, 2048, 1024},
                            .a_dtype = data_type_t::Half,
                            .b_dtype = data_type_t::Half,
                            .d_dtype = data_type_t::Half};
constexpr std::array tiles{config_t{.mt = {16, 16, 16}}, config_t{.mt = {128, 128, 32}},
                           config_t{.mt = {256, 256, 512}}};

void record(std::uint64_t number) {
  detail::log_record(std::to_array<detail::log_field_t>({{"M", number}, {"name", "x"}}));
}

/// A column of a CSV without quoted cells.
lines_t read_column(const lines_t& lines, const std::string& name) {
  const auto split = [](const std::string& line) {
    lines_t cells;
    std::istringstream text(line);
    for (std::string cell; std::getline(text, cell, ',');) cells.push_back(cell);
    return cells;
  };
  const lines_t header = split(lines.at(0));
  const auto index = static_cast<std::size_t>(std::find(header.begin(), header.end(), name) - header.begin());
  lines_t cells;
  for (std::size_t row = 1; row < lines.size(); ++row) cells.push_back(split(lines[row]).at(index));
  return cells;
}

lines_t extract_messages(lines_t lines) {
  for (std::string& line : lines) line.erase(0, line.find(" - ") + 3);
  return lines;
}

TEST_CASE_FIXTURE(temporary_log_t, "a CSV has a full row for every candidate, and the result is unchanged") {
  const prediction_result_t unlogged = select_config(problem, gpus::mi300x, tiles);
  log_to("log.csv");
  CHECK(Logger::instance().format() == LogFormat::CSV);
  CHECK(select_config(problem, gpus::mi300x, tiles).latency == unlogged.latency);
  const lines_t rows = read_lines("log.csv");
  CHECK(read_column(rows, "M") == lines_t(3, "4096"));
  CHECK(read_column(rows, "N") == lines_t(3, "2048"));
  CHECK(read_column(rows, "K") == lines_t(3, "1024"));
  CHECK(read_column(rows, "MT_M") == lines_t{"16", "128", "256"});
  CHECK(std::stod(read_column(rows, "total_latency").at(1)) == unlogged.latency);
  CHECK(std::stod(read_column(rows, "total_latency").at(2)) == DBL_MAX);
  for (const char* name : {"L_mem", "L_compute", "H_mem_l2_A"}) CHECK(std::stod(read_column(rows, name).at(0)) > 0);
}

TEST_CASE_FIXTURE(temporary_log_t, "every way to evaluate logs each candidate once") {
  const selector_t selector(problem, gpus::mi300x, tiles);
  log_to("log.csv");
  std::size_t seen = 1;
  const auto count_new_rows = [&](const auto& /*result*/) {
    const std::size_t before = std::exchange(seen, read_lines("log.csv").size());
    return seen - before;
  };
  CHECK(count_new_rows(rank_configs(problem, gpus::mi300x, tiles)) == 3);
  CHECK(count_new_rows(select_topk_configs(problem, gpus::mi300x, tiles, 1)) == 3);
  CHECK(count_new_rows(selector.select({64, 64, 64})) == 3);
  CHECK(count_new_rows(explain(problem, gpus::mi300x, tiles[0])) == 1);
  CHECK(count_new_rows(compute_total_latency(problem, gpus::mi300x, tiles[0])) == 1);
}

TEST_CASE_FIXTURE(temporary_log_t, "any other file gets lines of key and value") {
  log_to("log.txt");
  const int line = __LINE__ + 1;
  OLOG_DEBUG("tiles: " << 12);
  OLOG_ERROR("stop");
  static_cast<void>(select_config(problem, gpus::mi300x, tiles));
  const lines_t text = read_lines("log.txt");
  CHECK(text.at(0) == "[DEBUG] logger_test.cpp:" + std::to_string(line) + " - tiles: 12");
  CHECK(text.at(1).starts_with("[ERROR] "));
  CHECK(std::ranges::count(extract_messages(text), "K: 1024") == 3);
}

TEST_CASE_FIXTURE(temporary_log_t, "OLOG_DEBUG takes what an ostream takes") {
  log_to("log.txt");
  const char* null_text = nullptr;
  OLOG_DEBUG(0.25 << ' ' << std::string("text") << ' ' << true << ' ' << null_text);
  OLOG_DEBUG("z " << std::complex(1.0, 2.0) << ' ' << 3 << std::endl);  // NOLINT(performance-avoid-endl)
  OLOG_DEBUG(std::hex << 255 << ' ' << std::setprecision(2) << 3.14159);
  CHECK(extract_messages(read_lines("log.txt")) == lines_t{"0.25 text 1 (null)", "z (1,2) 3", "ff 3.1"});
}

TEST_CASE_FIXTURE(temporary_log_t, "without both variables nothing is evaluated or written") {
  log_to("log.txt", "0");
  int evaluations = 0;
  OLOG_DEBUG(++evaluations);
  setenv("ANALYTICAL_GEMM_DEBUG", "1", 1);
  unsetenv("ORIGAMI_LOG_FILE");
  Logger::instance().update_from_env();
  OLOG_DEBUG(++evaluations);
  CHECK(evaluations == 0);
  CHECK(std::filesystem::is_empty(get_path("")));
}

TEST_CASE_FIXTURE(temporary_log_t, "rows after a flush are appended, and follow the environment") {
  log_to("one.csv");
  record(1);
  Logger::instance().flush();
  record(2);
  log_to("two.CSV");
  record(3);
  log_to("one.csv");
  record(4);
  CHECK(read_lines("one.csv") == lines_t{"M,name", "1,x", "2,x", "4,x"});
  CHECK(read_lines("two.CSV") == lines_t{"M,name", "3,x"});
}

TEST_CASE_FIXTURE(temporary_log_t, "cells are quoted, counts are plain, and messages stay out of the CSV") {
  log_to("log.csv");
  detail::log_record(std::to_array<detail::log_field_t>({{"a", "say \"x\", y"}, {"b", 100000.0}, {"c", -0.1}}));
  OLOG_DEBUG("note");
  CHECK(read_lines("log.csv") == lines_t{"a,b,c", R"("say ""x"", y",100000,-0.1)"});
  CHECK(extract_messages(read_lines("log.csv.log")) == lines_t{"note"});
}

TEST_CASE_FIXTURE(temporary_log_t, "a log that a spreadsheet has saved is continued") {
  std::ofstream(get_path("log.csv")) << "\xEF\xBB\xBF\"M\",\"name\"\r\n1,x";
  log_to("log.csv");
  record(2);
  CHECK(read_lines("log.csv") == lines_t{"\xEF\xBB\xBF\"M\",\"name\"\r", "1,x", "2,x"});
}

TEST_CASE_FIXTURE(temporary_log_t, "a CSV with other columns is left as it was") {
  std::ofstream(get_path("data.csv")) << "M,time\n1,2\n";
  log_to("data.csv");
  record(3);
  CHECK(read_lines("data.csv") == lines_t{"M,time", "1,2"});
  CHECK(read_lines("data.2.csv") == lines_t{"M,name", "3,x"});
}

}  // namespace log_test
}  // namespace
