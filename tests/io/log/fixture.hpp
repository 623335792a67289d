// A temporary directory, and the environment that turns the debug log on.
#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "origami/logger.hpp"

namespace log_fixture {

using lines_t = std::vector<std::string>;

class temporary_log_t {
 public:
  temporary_log_t() { REQUIRE(mkdtemp(directory_.data()) != nullptr); }
  temporary_log_t(const temporary_log_t&) = delete;
  temporary_log_t& operator=(const temporary_log_t&) = delete;

  ~temporary_log_t() {
    unsetenv("ANALYTICAL_GEMM_DEBUG");
    unsetenv("ORIGAMI_LOG_FILE");
    origami::Logger::instance().update_from_env();
    std::filesystem::remove_all(directory_);
  }

  [[nodiscard]] std::string get_path(const std::string& name) const { return directory_ + "/" + name; }

  void log_to(const std::string& name, const char* debug = "1") const {
    setenv("ANALYTICAL_GEMM_DEBUG", debug, 1);
    setenv("ORIGAMI_LOG_FILE", get_path(name).c_str(), 1);
    origami::Logger::instance().update_from_env();
  }

  [[nodiscard]] lines_t read_lines(const std::string& name) const {
    lines_t lines;
    std::ifstream file(get_path(name));
    for (std::string line; std::getline(file, line);) lines.push_back(line);
    return lines;
  }

 private:
  std::string directory_ = std::filesystem::temp_directory_path() / "origami-log-XXXXXX";
};

}  // namespace log_fixture
